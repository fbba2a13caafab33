import type { Deed, Episode } from "../../../server/features/activity/timeline.ts";
import type { ChangeView } from "../../../server/features/activity/turn-diff.ts";
import { Button, IconButton } from "../../controls/button.ts";
import { formatUsd, plural, Time } from "../../controls/format.ts";
import { RemoteView } from "../../controls/remote-view.ts";
import { Badge, Glyph } from "../../controls/views.ts";
import { type Child, h, when } from "../../kernel/dom.ts";
import { state } from "../../kernel/reactive.ts";
import { openChat } from "../../navigation.ts";
import { DiffView } from "../files/diff-view.ts";
import { changesOf } from "./store.ts";
import { offerUndo } from "./undo-dialog.ts";

const DEEDS_AT_FIRST = 6;

function iconOf({ chatId, turnId, caller }: Episode): string {
  if (chatId) return "chat";
  if (turnId) return turnId.startsWith("undo") ? "undo" : "clock";
  return caller === "owner" ? "user" : "apps";
}

export function EpisodeView(episode: Episode): HTMLElement {
  const { title, at, turnId, chatId, costUsd, hasChanges, deeds } = episode;
  const showsChanges = state(false);
  const showsAll = state(deeds.length <= DEEDS_AT_FIRST);
  return h(
    "li",
    { className: "episode" },
    Glyph(iconOf(episode)),
    h(
      "div",
      { className: "row wrap" },
      h(
        "div",
        { className: "episode-title" },
        h("strong", { className: "truncate" }, title),
        h("span", { className: "hint" }, Time(at), costUsd !== undefined && ` · ${formatUsd(costUsd)}`),
      ),
      chatId && IconButton({ label: "Open the chat", icon: "external", small: true, onClick: () => openChat(chatId) }),
      hasChanges &&
        h(
          "div",
          { className: "row" },
          Button({
            label: "Changes",
            small: true,
            pressed: showsChanges.get,
            onClick: () => showsChanges.update((shown) => !shown),
          }),
          Button({ label: "Undo", icon: "undo", small: true, onClick: () => offerUndo({ id: turnId }) }),
        ),
    ),
    deeds.length > 0 &&
      h("ul", { className: "deeds" }, () => deeds.slice(0, showsAll.get() ? undefined : DEEDS_AT_FIRST).map(DeedView)),
    when(
      () => !showsAll.get(),
      () =>
        Button({
          label: `${deeds.length - DEEDS_AT_FIRST} more`,
          variant: "ghost",
          small: true,
          onClick: () => showsAll.set(true),
        }),
    ),
    when(() => showsChanges.get() && turnId, Changes),
  );
}

function DeedView({ label, detail, isRefusal, count }: Deed): HTMLElement {
  return h(
    "li",
    {},
    isRefusal && Badge("Refused", "warning"),
    h("span", {}, label),
    detail && h("code", {}, detail),
    count > 1 && Badge(`${count}×`),
  );
}

function Changes(turnId: string): Child {
  return RemoteView(changesOf(turnId), (turn) =>
    h("div", { className: "stack" }, () => [
      turn().changes.length === 0 && h("p", { className: "hint" }, "No file or data was changed."),
      turn().changes.map(ChangeCard),
      turn().omitted > 0 && h("p", { className: "hint" }, `${plural(turn().omitted, "more item")} changed.`),
    ]),
  );
}

function ChangeCard({ summary, action, undone, hunks }: ChangeView): HTMLElement {
  const title = `${summary}: ${action}${undone ? ", undone" : ""}`;
  return h("div", {}, h("p", { className: "hint" }, title), hunks && DiffView(hunks));
}
