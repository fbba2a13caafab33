import { highlighterFor, type OpenSpan, type Token } from "../../common/highlight.ts";
import { h, type Live, read } from "../kernel/dom.ts";
import { inSteps, type Steps } from "../kernel/pace.ts";
import { CopyButton } from "./button.ts";

export interface CodeProps {
  /** When it only grows, as in a stream, only the new lines are drawn. */
  text: Live<string>;
  /** A fence's label or a file's extension. `diff` colours lines by their first character. */
  language?: string;
  /** Shown in a bar with a copy button. Without one there is no bar. */
  title?: string;
  /** Bounds the height, and keeps the newest line in view until the reader scrolls away. */
  follow?: boolean;
  /** Breaks long lines, where they would scroll. */
  wrap?: boolean;
}

/** Lines are grouped, so that the browser lays out only the last group again and skips those out of view. */
const LINES_PER_GROUP = 50;
const NEAR_END_PX = 24;

const TokenView = ({ text, kind }: Token): Node | string =>
  kind ? h("span", { className: `token-${kind}` }, text) : text;

export function CodeBlock({ text, language = "", title, follow, wrap }: CodeProps): HTMLElement {
  const code = h("code");
  const pre = h("pre", { tabIndex: 0 }, code);
  const draw = lineDrawer(code, language);
  let isAtEnd = true;
  let hasGrown = false;
  if (follow) pre.onscroll = () => (isAtEnd = pre.scrollHeight - pre.scrollTop - pre.clientHeight < NEAR_END_PX);
  inSteps(
    () => read(text),
    function* (whole) {
      yield* draw(whole);
      if (follow && hasGrown) requestAnimationFrame(() => isAtEnd && pre.scrollTo({ top: pre.scrollHeight }));
      hasGrown = true;
    },
  );
  return h(
    "div",
    { className: ["code", follow && "follow", wrap && "wrapped"].filter(Boolean).join(" ") },
    title !== undefined &&
      h("div", { className: "code-bar" }, h("span", { className: "truncate" }, title), CopyButton(text, "Copy code")),
    pre,
  );
}

function lineDrawer(code: HTMLElement, language: string): (text: string) => Steps {
  const highlight = highlighterFor(language);
  const lastLine = h("span");
  let drawn = "";
  let open: OpenSpan | undefined;
  let group = code;
  let count = 0;
  return function* (text) {
    if (!text.startsWith(drawn)) {
      code.replaceChildren();
      [drawn, open, count] = ["", undefined, 0];
    }
    lastLine.remove();
    const lines = text.slice(drawn.length).split("\n");
    const unfinished = lines.pop() ?? "";
    for (const line of lines) {
      if (count++ % LINES_PER_GROUP === 0) group = code.appendChild(h("span", { className: "code-lines" }));
      const result = highlight(line, open);
      open = result.open;
      group.append(...result.tokens.map(TokenView), "\n");
      yield;
    }
    drawn = text.slice(0, text.length - unfinished.length);
    lastLine.replaceChildren(...highlight(unfinished, open).tokens.map(TokenView));
    code.append(lastLine);
  };
}
