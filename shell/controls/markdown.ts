// Draws Markdown in steps, as many in a frame as it has room for. Only the nodes that changed are touched.
import { isRelative } from "../../common/markdown/links.ts";
import type { MarkdownNode } from "../../common/markdown/nodes.ts";
import { MarkdownStream } from "../../common/markdown/parse.ts";
import { TAGS } from "../../common/markdown/tags.ts";
import { h, type Live, read } from "../kernel/dom.ts";
import { inSteps, spend, spendOnText, type Steps } from "../kernel/pace.ts";
import { childScope, derived, state } from "../kernel/reactive.ts";
import { sameData } from "../kernel/same-data.ts";
import { homePathOf } from "../link/paths.ts";
import { openApp } from "../windows/store.ts";
import { CodeBlock } from "./code.ts";
import { NEW_TAB } from "./new-tab.ts";
import { Picture } from "./picture.ts";
import "./markdown.css";

/** A node with its DOM. */
interface Drawn {
  node: MarkdownNode;
  dom: ChildNode;
  /** Where its children go. */
  inner?: Element;
  children: Drawn[];
  setText?: (text: string) => void;
}

type View = Pick<Drawn, "dom" | "inner" | "setText">;

/** Where nodes are drawn, and those that are there. */
interface Target {
  parent: Element;
  drawn: Drawn[];
  draw: (node: MarkdownNode) => View;
}

export interface MarkdownOptions {
  /** While it holds, the text may only grow. */
  isStreaming?: () => boolean;
  /** The folder that relative links and images start from. By default, BOR Home. */
  folder?: string;
}

const CHARACTERS_PER_STEP = 4000;
/** In elements: a node that changes is laid out again, whole. */
const COST_OF_A_CHANGE = 3;
const HEADINGS = ["h2", "h3", "h4", "h5", "h6"] as const;

export function Markdown(text: Live<string>, { isStreaming, folder = "" }: MarkdownOptions = {}): HTMLElement {
  const root = h("div", { className: "markdown" });
  const scope = childScope();
  const target: Target = { parent: root, drawn: [], draw: (node) => scope.run(() => viewOf(node, folder)) };
  const latest = derived(() => ({ whole: read(text), isOver: !isStreaming?.() }), sameData);
  let stream = new MarkdownStream();
  let taken = 0;

  function* show({ whole, isOver }: ReturnType<typeof latest>): Steps {
    while (taken < whole.length) {
      const piece = whole.slice(taken, taken + CHARACTERS_PER_STEP);
      stream.push(piece);
      taken += piece.length;
      yield spendOnText(piece);
    }
    if (!isOver) return yield* patch(target, stream.preview());
    for (const line of stream.finish()) yield spendOnText(line);
    const nodes = stream.end();
    [stream, taken] = [new MarkdownStream(), 0];
    yield* patch(target, nodes);
  }

  inSteps(latest, show);
  return root;
}

function* patch({ parent, drawn, draw }: Target, nodes: readonly MarkdownNode[]): Steps {
  for (const [index, node] of nodes.entries()) {
    const old = drawn[index];
    if (old && sameData(old.node, node)) {
      old.node = node;
      continue;
    }
    const view = old && sameData(shapeOf(old.node), shapeOf(node)) ? old : { ...draw(node), node, children: [] };
    view.node = node;
    drawn[index] = view;
    if (!old) parent.append(view.dom);
    else if (view !== old) old.dom.replaceWith(view.dom);
    if (node.type === "list") view.inner?.classList.toggle("loose", node.loose);
    if ("text" in node) view.setText?.(node.text);
    if ("children" in node && view.inner)
      yield* patch({ parent: view.inner, drawn: view.children, draw }, node.children);
    yield spend(view === old ? COST_OF_A_CHANGE : 0);
  }
  for (const gone of drawn.splice(nodes.length)) gone.dom.remove();
}

/** What cannot change without drawing the node anew. */
const shapeOf = (node: MarkdownNode): object => ({ ...node, children: undefined, text: undefined, loose: undefined });

const holding = (element: Element): View => ({ dom: element, inner: element });

function viewOf(node: MarkdownNode, folder: string): View {
  switch (node.type) {
    case "text":
    case "code": {
      const content = new Text();
      // Appending keeps a selection that the reader has made.
      const setText = (text: string): void => {
        const kept = text.startsWith(content.data) ? content.length : 0;
        content.replaceData(kept, content.length, text.slice(kept));
        spendOnText(text.slice(kept));
      };
      return { dom: node.type === "code" ? h("code", {}, content) : content, setText };
    }
    case "codeBlock": {
      const code = state(node.text);
      return { dom: CodeBlock({ text: code.get, language: node.language, title: node.language }), setText: code.set };
    }
    case "heading":
      return holding(h(HEADINGS[node.level - 1] ?? "h6"));
    case "list":
      return holding(node.start === undefined ? h("ul") : h("ol", { start: node.start }));
    case "item": {
      const { checked } = node;
      return holding(
        h(
          "li",
          {},
          checked !== undefined &&
            h("input", { type: "checkbox", disabled: true, checked, ariaLabel: checked ? "Done" : "To do" }),
        ),
      );
    }
    case "table": {
      const inner = h("tbody");
      return { dom: h("div", { className: "table-scroll", tabIndex: 0 }, h("table", {}, inner)), inner };
    }
    case "cell":
      return holding(h(node.header ? "th" : "td", { style: { "text-align": node.align } }));
    case "link":
      return holding(Link(node, folder));
    case "image":
      return { dom: Picture({ ...node, folder }) };
    default:
      return holding(h(TAGS[node.type]));
  }
}

/** A relative target names a file. It is never a link into the shell's own origin. */
function Link({ href, title }: { href: string; title?: string }, folder: string): HTMLElement {
  if (!isRelative(href)) return h("a", { href, title: title ?? href, ...NEW_TAB });
  const path = homePathOf(href, folder);
  return path
    ? h("button", { type: "button", className: "link", title: path, onclick: () => openApp("files", path) })
    : h("span");
}
