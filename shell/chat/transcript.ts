import { ApprovalCard } from "../controls/approval-card.ts";
import { Button } from "../controls/button.ts";
import { RemoteView } from "../controls/remote-view.ts";
import { each, when } from "../kernel/dom.ts";
import { effect, state, untracked } from "../kernel/reactive.ts";
import { openApprovals } from "../link/approvals.ts";
import { soughtMessage } from "../navigation.ts";
import { followingScroller, type Scroller } from "./scroller.ts";
import { Session } from "./session.ts";
import type { Turn } from "./turn.ts";
import { TurnRange } from "./turn-range.ts";
import { TurnView } from "./turn-view.ts";

export function Transcript(session: Session): Scroller {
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
  // A turn that this page saw live learns the ids of its messages only from the stored chat.
  effect(() => {
    const id = soughtMessage.get();
    if (id && untracked(() => session.header.value() && session.turnIndexOf(id) === -1)) session.header.reload();
  });
  effect(() => {
    const index = session.turnIndexOf(soughtMessage.get());
    if (index === -1) return;
    soughtMessage.set(undefined);
    soughtId.set(session.turns.get()[index]?.id);
    range.openAt(index);
  });
  return scroller;
}
