import { IconButton } from "../controls/button.ts";
import { MenuButton } from "../controls/menu.ts";
import { Banners } from "../frame/banners.ts";
import { pageTitle, TopBar } from "../frame/top-bar.ts";
import { h, when } from "../kernel/dom.ts";
import { derived, effect } from "../kernel/reactive.ts";
import { onEvent } from "../link/events.ts";
import { leaveChat } from "../navigation.ts";
import { chatMenu } from "./chat-menu.ts";
import { Checklist } from "./checklist.ts";
import { Composer } from "./composer.ts";
import { Session } from "./session.ts";
import { recentChats } from "./store.ts";
import { Transcript } from "./transcript.ts";
import "./chat.css";

export function ChatPage(chatId: string): HTMLElement {
  const session = new Session(chatId);
  const isRunning = derived(() => session.isRunning());
  const listedTitle = derived(() => recentChats.value()?.find(({ id }) => id === chatId)?.title);
  const title = derived(() => listedTitle() || session.header.value()?.title || "Chat");
  const transcript = Transcript(session);
  effect(() => pageTitle.set(title()));
  onEvent("chat", (event) => {
    if (event.chatId !== chatId) return;
    if (event.deleted) leaveChat();
    else if (session.header.get().status === "failed" || (!listedTitle() && !event.running)) session.header.reload();
  });

  const page = h("div", { className: "chat" });
  page.append(
    TopBar(
      h("h1", { className: "truncate" }, title),
      MenuButton({ label: "Chat menu", icon: "chevron-down", items: () => chatMenu(chatId, title()) }),
    ),
    transcript.element,
    h(
      "div",
      { className: "chat-foot" },
      when(transcript.isAway, () =>
        h(
          "span",
          { className: "to-end" },
          IconButton({
            label: "Go to the latest",
            icon: "arrow-down",
            variant: undefined,
            onClick: transcript.toEnd,
          }),
        ),
      ),
      Banners(),
      Checklist(session.checklist.get, isRunning),
      Composer({
        chatId,
        dropArea: page,
        isRunning,
        onSend: transcript.toEnd,
        lastTurnId: () => session.turns.get().findLast((turn) => turn.ending.get())?.id,
      }),
    ),
  );
  return page;
}
