import { ApprovalCard } from "../controls/approval-card.ts";
import { Button, IconButton } from "../controls/button.ts";
import { MenuButton } from "../controls/menu.ts";
import { RemoteView } from "../controls/views.ts";
import { Banners } from "../frame/banners.ts";
import { pageTitle, TopBar } from "../frame/top-bar.ts";
import { each, h, when } from "../kernel/dom.ts";
import { derived, effect, state } from "../kernel/reactive.ts";
import { openApprovals } from "../link/approvals.ts";
import { onEvent } from "../link/events.ts";
import { openChat, soughtMessage } from "../navigation.ts";
import { chatMenu } from "./chat-menu.ts";
import { Checklist } from "./checklist.ts";
import { Composer } from "./composer.ts";
import { followingScroller, type Scroller } from "./scroller.ts";
import { Session } from "./session.ts";
import { recentChats } from "./store.ts";
import type { Turn } from "./turn.ts";
import { TurnRange } from "./turn-range.ts";
import { TurnView } from "./turn-view.ts";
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
    if (event.deleted) openChat();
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

function Transcript(session: Session): Scroller {
  const range = new TurnRange(() => session.turns.get().length);
  const approvals = () => openApprovals().filter(({ chatId }) => chatId === session.chatId);
  const More = (label: string, onClick: () => void) => () => Button({ label, variant: "ghost", onClick });
  const soughtId = state<string>();

  function Shown(turn: Turn): HTMLElement {
    const view = TurnView(turn, session);
    effect(() => {
      if (soughtId.get() !== turn.id) return;
      soughtId.set(undefined);
      queueMicrotask(() => scroller.show(view));
    });
    return view;
  }

  const scroller = followingScroller(range, [
    when(range.hasEarlier, More("Show earlier messages", range.showEarlier)),
    each(
      () => range.of(session.turns.get()),
      ({ id }) => id,
      Shown,
    ),
    when(range.hasLater, More("Show later messages", range.showLater)),
    RemoteView(session.header, () => undefined),
    each(
      approvals,
      ({ id }) => id,
      (approval) => ApprovalCard(approval),
    ),
  ]);
  effect(() => {
    const index = session.turnIndexOf(soughtMessage.get());
    if (index === -1) return;
    soughtMessage.set(undefined);
    soughtId.set(session.turns.get()[index]?.id);
    range.openAt(index);
  });
  return scroller;
}
