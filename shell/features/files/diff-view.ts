import { diffHunks, type DiffLine, type Hunk } from "../../../common/diff.ts";
import { isObject } from "../../../common/json-value.ts";
import { plural } from "../../controls/format.ts";
import { type Child, each, h, when } from "../../kernel/dom.ts";
import { state } from "../../kernel/reactive.ts";
import "./diff.css";

type Line = DiffLine & { key: string; gutter: string; startsHunk: boolean };

const TAGS = { same: "span", added: "ins", removed: "del" } as const;
const SIGNS = { same: " ", added: "+", removed: "−" };
const LINES_AT_FIRST = 60;

export function DiffView(hunks: readonly Hunk[], { isNumbered = true }: { isNumbered?: boolean } = {}): HTMLElement {
  const lines = hunks.flatMap((hunk, index) => linesOf(hunk, index, isNumbered));
  const limit = state(LINES_AT_FIRST);
  return h(
    "div",
    { className: "diff", tabIndex: 0, role: "group", ariaLabel: "Changes", style: { "--lines": String(lines.length) } },
    each(
      () => lines.slice(0, limit.get()),
      ({ key }) => key,
      ({ kind, text, gutter, startsHunk }) =>
        h(TAGS[kind], { className: startsHunk ? "diff-hunk" : undefined, dataset: { gutter } }, text),
    ),
    when(
      () => lines.length > limit.get(),
      () =>
        h(
          "button",
          { type: "button", className: "link", onclick: () => limit.set(Infinity) },
          `Show ${plural(lines.length - LINES_AT_FIRST, "more line")}`,
        ),
    ),
  );
}

function linesOf({ beforeLine, afterLine, lines }: Hunk, order: number, isNumbered: boolean): Line[] {
  let [before, after] = [beforeLine, afterLine];
  return lines.map((line, index) => {
    const number = line.kind === "removed" ? before : after;
    if (line.kind !== "added") before++;
    if (line.kind !== "removed") after++;
    const gutter = `${isNumbered ? number : ""} ${SIGNS[line.kind]}`;
    return { ...line, key: `${order} ${index}`, gutter, startsHunk: order > 0 && index === 0 };
  });
}

/** A tool's `edits` as they were asked for, which is all there is to show while they are written, or when they fail. */
export function EditsView(edits: unknown): Child {
  const linesIn = (text: unknown): string =>
    typeof text === "string" && text !== "" ? text.replace(/\n?$/, "\n") : "";
  const asked = Array.isArray(edits) ? edits.filter(isObject) : [];
  const hunks = asked.flatMap(({ search, replace }) => diffHunks(linesIn(search), linesIn(replace)));
  return hunks.length > 0 && DiffView(hunks, { isNumbered: false });
}
