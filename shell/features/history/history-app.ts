import type { ChatRow } from "../../../server/features/chats/views.ts";
import { chatMenu } from "../../chat/chat-menu.ts";
import { listChats, searchChats } from "../../chat/store.ts";
import { SearchField, Toggle } from "../../controls/fields.ts";
import { Time } from "../../controls/format.ts";
import { MenuButton } from "../../controls/menu.ts";
import { RemoteView } from "../../controls/remote-view.ts";
import { Empty, List, ListRow } from "../../controls/views.ts";
import { VirtualList } from "../../controls/virtual-list.ts";
import { matching } from "../../controls/words.ts";
import type { WindowHandle } from "../../feature.ts";
import { type Child, h, when } from "../../kernel/dom.ts";
import { derived, effect, state } from "../../kernel/reactive.ts";
import { remote } from "../../link/remote.ts";
import { openChat } from "../../navigation.ts";
import "./history.css";

const ROW_HEIGHT_PX = 62;
const MAX_TITLE_MATCHES = 20;

interface Entry {
  chatId: string;
  title: string;
  at: string;
  messageId?: string;
  excerpt?: string;
}

const entryOf = ({ id, title, updatedAt }: ChatRow): Entry => ({ chatId: id, title, at: updatedAt });
const keyOf = ({ chatId, messageId }: Entry): string => `${chatId} ${messageId}`;

export function HistoryApp({ argument, close }: WindowHandle): Child {
  const typed = state("");
  effect(() => typed.set(argument() ?? ""));
  const query = derived(() => typed.get().trim());
  const showsHidden = state(false);
  const chats = remote(async (signal) => (await listChats(signal, { hidden: showsHidden.get() })).map(entryOf), {
    reloadOn: ["chat"],
  });

  const Row = ({ chatId, messageId, title, at, excerpt }: Entry): HTMLElement =>
    ListRow({
      title: h("span", { className: "row" }, h("span", { className: "truncate" }, title)),
      detail: [Time(at), excerpt && ` · ${excerpt}`],
      actions: MenuButton({ label: `Menu of ${title}`, items: () => chatMenu(chatId, title) }),
      onOpen() {
        openChat(chatId, messageId);
        close();
      },
    });

  function Results(): Child {
    const hits = remote((signal) => searchChats(query(), signal), { reloadOn: ["chat"] });
    const byTitle = (): Entry[] =>
      matching(chats.value() ?? [], query(), ({ title }) => title).slice(0, MAX_TITLE_MATCHES);
    return RemoteView(hits, (found) =>
      List(
        (): Entry[] => [
          ...byTitle().filter((chat) => !found().some(({ chatId }) => chatId === chat.chatId)),
          ...found(),
        ],
        {
          key: keyOf,
          row: Row,
          empty: {
            icon: "search",
            title: "Nothing found",
            text: "No title or message has those words. Try fewer, or others.",
          },
        },
      ),
    );
  }

  const All = (): Child =>
    RemoteView(chats, (items) =>
      when(
        () => items().length > 0,
        () => VirtualList({ label: "Chats", items, key: keyOf, rowHeightPx: ROW_HEIGHT_PX, row: Row }),
        () =>
          Empty({
            icon: "chat",
            title: "No chats yet",
            text: "Every chat is kept here, from any device or channel, and all of it can be searched.",
          }),
      ),
    );

  return [
    h(
      "div",
      { className: "toolbar" },
      SearchField({ label: "Search chats", value: typed }),
      Toggle({ label: "Jobs and subagents", value: showsHidden }),
    ),
    h(
      "div",
      { className: "history" },
      when(() => query() !== "", Results, All),
    ),
  ];
}
