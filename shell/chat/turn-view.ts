import { Button, CopyButton, IconButton } from "../controls/button.ts";
import { formatCount, formatDuration, formatUsd } from "../controls/format.ts";
import { Icon } from "../controls/icon.ts";
import { Markdown } from "../controls/markdown.ts";
import { Banner } from "../controls/views.ts";
import { offered } from "../feature.ts";
import { describeMood, moodOf } from "../frame/mood.ts";
import { Orb } from "../frame/orb.ts";
import { type Child, each, h, when } from "../kernel/dom.ts";
import { derived } from "../kernel/reactive.ts";
import { openApp } from "../windows/store.ts";
import { regenerate, startTurn } from "./actions.ts";
import { Fold } from "./fold.ts";
import { SaidView } from "./said-view.ts";
import type { Session } from "./session.ts";
import { cast, chatPath } from "./store.ts";
import { ToolView } from "./tool-view.ts";
import type { Ending, Part, Prose, Turn } from "./turn.ts";

export function TurnView(turn: Turn, session: Session): HTMLElement {
  const isLast = derived(() => session.turns.get().at(-1) === turn);

  function PartView(part: Part): HTMLElement {
    if (part.type === "call") return ToolView(part);
    if (part.type === "message") {
      const said = SaidView(part, { chatId: turn.chatId, mayEdit: () => part.key === 0 && !session.isRunning() });
      return part.key === 0
        ? h("div", {}, said, h("h2", { className: "visually-hidden" }, "The reply"), Speaker(part.actor))
        : said;
    }
    // A message that steers the turn cuts the text in two, and no more comes to the first half.
    const isStreaming = derived(() => turn.isRunning.get() && turn.parts.get().at(-1) === part);
    return part.type === "text" ? Markdown(part.text.get, { isStreaming }) : Reasoning(part, isStreaming);
  }

  return h(
    "article",
    { className: "turn", dataset: { last: () => (isLast() ? "" : undefined) } },
    each(turn.parts.get, ({ key }) => key, PartView),
    when(turn.isRunning.get, () => Progress(turn)),
    when(turn.ending.get, (ending) => [() => EndingNote(ending, turn.chatId, isLast()), Footer(turn, ending, isLast)]),
  );
}

/** Names who answers, unless it is the main actor. */
function Speaker(name: string): Child {
  const other = (): string | undefined =>
    cast.value()?.actors.find((actor) => actor.name === name && !actor.isMain)?.displayName;
  return when(other, (displayName) => h("p", { className: "speaker" }, Icon("user"), displayName));
}

function Reasoning({ text }: Prose, isBusy: () => boolean): HTMLElement {
  const lastWords = (): string =>
    text
      .get()
      .slice(-300)
      .trimEnd()
      .split(/\n|(?<=[.!?]) /)
      .at(-1) ?? "";
  return Fold(
    {
      isBusy,
      line: [
        Icon("sparkle"),
        h("span", { className: "truncate" }, () => (isBusy() ? `Thinking: ${lastWords()}` : "Reasoning")),
      ],
    },
    () => h("div", { className: "reasoning" }, Markdown(text.get, { isStreaming: isBusy })),
  );
}

function Progress(turn: Turn): HTMLElement {
  const mood = derived(() => moodOf(turn.chatId));
  const words = (): string => {
    const retry = turn.retry.get();
    if (retry) return `${retry.reason} Trying again${retry.delayMs > 0 ? ` in ${formatDuration(retry.delayMs)}` : ""}.`;
    if (mood() === "idle") return "";
    return mood() === "thinking" && turn.activePart()?.type === "text" ? "Writing" : describeMood(mood());
  };
  return h("p", { className: "progress" }, Orb(mood), words);
}

function EndingNote({ reason, error, interrupted, cutShort }: Ending, chatId: string, isLast: boolean): Child {
  const Continue = (label: string): Child =>
    isLast && Button({ label, small: true, onClick: () => startTurn(chatPath(chatId, "continue"), {}) });
  const ToSettings = (label: string, section: string): Child =>
    isLast && Button({ label, small: true, onClick: () => openApp("settings", section) });
  if (interrupted)
    return Banner(
      "warning",
      "This turn was interrupted when BOR stopped. What it had finished is kept.",
      Continue("Continue"),
    );
  if (cutShort) return Banner("plain", "The reply reached the model's length limit.", Continue("Continue"));
  if (reason === "stopped") return h("p", { className: "hint" }, "Stopped");
  if (!error) return undefined;
  if (reason === "budget")
    return Banner("warning", error.message, ToSettings("Change the budget", "budgets"), Continue("Continue"));
  if (reason === "step_limit") return Banner("warning", error.message, Continue("Continue"));
  // Continuing, unlike regenerating, repeats none of the turn's finished calls.
  return Banner("danger", error.message, Continue("Try again"), ToSettings("Model settings", "models"));
}

function Footer(turn: Turn, { usage }: Ending, isLast: () => boolean): HTMLElement {
  const { inputTokens, outputTokens, costUsd } = usage;
  const finished = { chatId: turn.chatId, turnId: turn.id, calls: turn.calls().map((call) => call.view()) };
  const isOwn = turn.parts.get().some((part) => part.type === "message" && !part.from);
  return h(
    "div",
    { className: "turn-tools" },
    turn.reply() && CopyButton(() => turn.reply(), "Copy reply"),
    when(
      () => isOwn && isLast(),
      () => IconButton({ label: "Regenerate", icon: "refresh", small: true, onClick: () => regenerate(turn.chatId) }),
    ),
    offered((feature) => feature.turnActions).map((actions) => actions(finished)),
    inputTokens + outputTokens > 0 &&
      h(
        "span",
        { className: "hint usage", title: `${inputTokens} tokens in, ${outputTokens} out` },
        `${formatCount(inputTokens + outputTokens)} tokens · ${formatUsd(costUsd)}`,
      ),
  );
}
