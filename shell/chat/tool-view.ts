import { CodeBlock } from "../controls/code.ts";
import { formatValue } from "../controls/format.ts";
import { Icon } from "../controls/icon.ts";
import { Lazy } from "../controls/remote-view.ts";
import { Spinner } from "../controls/views.ts";
import { offered, type ToolCall, type ToolCard } from "../feature.ts";
import { type Child, h, paced, when } from "../kernel/dom.ts";
import { derived } from "../kernel/reactive.ts";
import { Fold } from "./fold.ts";
import type { Call } from "./turn.ts";

const MAX_SHOWN_CHARACTERS = 20_000;

/** An exact name wins over a prefix. */
function cardFor(name: string): ToolCard | undefined {
  const cards = offered((feature) => feature.toolCards);
  const isPrefix = (tool: string): boolean => tool.endsWith("*") && name.startsWith(tool.slice(0, -1));
  return cards.find(({ tools }) => tools.includes(name)) ?? cards.find(({ tools }) => tools.some(isPrefix));
}

function plainTitle(name: string): string {
  const words = name
    .replace(/^bos:\/\/[^/]*\//, "")
    .replaceAll("/", ": ")
    .replace(/[_-]/g, " ");
  return words.charAt(0).toUpperCase() + words.slice(1);
}

export function ToolView(part: Call): HTMLElement {
  const Named = (name: string): Child => {
    const call = part.view();
    const card = cardFor(name);
    const isBusy = derived(() => call.status() === "running");
    const outcome = card?.outcome;
    return [
      Fold(
        {
          line: [
            Icon(card?.icon ?? "bolt"),
            h("span", { className: "truncate" }, () => card?.title(call) ?? plainTitle(name)),
            when(call.status, (status) => StatusMark(status, call)),
          ],
          isBusy,
          opensItself: () => card?.body !== undefined && isBusy(),
        },
        () => (card?.body ? Lazy(card.body, (view) => view(call)) : PlainBody(call)),
      ),
      when(call.error, ({ message }) => h("p", { className: "tool-error clamped" }, message)),
      outcome &&
        when(
          () => call.status() === "done",
          () =>
            h(
              "div",
              { className: "tool-outcome" },
              Lazy(outcome, (view) => paced(() => view(call))),
            ),
        ),
    ];
  };
  return h(
    "div",
    { className: "tool", dataset: { status: () => part.status() } },
    when(() => part.name(), Named),
  );
}

function StatusMark(status: ReturnType<ToolCall["status"]>, call: ToolCall): Child {
  if (status === "running") return Spinner("Running");
  const code = call.error()?.code ?? "cancelled";
  const word = code === "cancelled" ? "stopped" : code === "denied" ? "denied" : "failed";
  return status === "failed" && h("span", { className: "tool-failed" }, word);
}

function PlainBody(call: ToolCall): Child {
  const shown = (value: unknown): string => formatValue(value, MAX_SHOWN_CHARACTERS);
  return [
    CodeBlock({ title: "Input", language: "json", follow: true, wrap: true, text: () => shown(call.input()) }),
    when(
      () => call.output() !== "",
      () => CodeBlock({ title: "Output", follow: true, wrap: true, text: call.output }),
    ),
    when(
      () => call.result() !== undefined,
      () => CodeBlock({ title: "Result", language: "json", follow: true, wrap: true, text: shown(call.result()) }),
    ),
  ];
}
