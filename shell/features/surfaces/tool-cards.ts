import type { Exploration } from "../../../server/features/surfaces/trial/trials.ts";
import type { Built } from "../../../server/features/surfaces/workshop.ts";
import { Button } from "../../controls/button.ts";
import { CodeBlock } from "../../controls/code.ts";
import { Glyph, Notice } from "../../controls/views.ts";
import type { ToolCall } from "../../feature.ts";
import { type Child, h, when } from "../../kernel/dom.ts";
import { EditsView } from "../files/diff-view.ts";
import { ShortcutCard } from "./shortcut-card.ts";
import { iconOf, library, openSurface, surfaceNamed } from "./store.ts";

export function CodeBeingWritten(call: ToolCall): Child {
  return [
    when(
      () => call.text("html") !== "",
      () => CodeBlock({ title: "index.html", language: "html", follow: true, text: () => call.text("html") }),
    ),
    () => EditsView(call.input().edits),
    when(
      () => call.text("doc") !== "",
      () => CodeBlock({ title: "surface.md", language: "md", follow: true, text: () => call.text("doc") }),
    ),
  ];
}

export function SurfaceOutcome(call: ToolCall): Child {
  const { id = "", name, trial } = (call.result() ?? {}) as Partial<Built>;
  const Gone = (): Child => () => library.value() && h("p", { className: "hint" }, `${name ?? id} is no longer here.`);
  return when(
    () => surfaceNamed(id)?.kind,
    (kind) => (kind === "shortcut" ? ShortcutCard(id) : AppRow(id, trial)),
    Gone,
  );
}

function AppRow(id: string, trial: Built["trial"]): HTMLElement {
  const remarks = { passed: "Tried in a browser: it starts cleanly", untried: "Not tried in a browser" };
  return h(
    "div",
    { className: "card row app-row" },
    () => Glyph(iconOf(surfaceNamed(id) ?? {})),
    h(
      "span",
      { className: "grow" },
      h("strong", {}, () => surfaceNamed(id)?.name),
      trial && h("span", { className: "hint" }, remarks[trial]),
    ),
    Button({ label: "Open", small: true, onClick: () => openSurface(id) }),
  );
}

export function TrialBody(call: ToolCall): Child {
  return () => {
    const { problems = [], screenshot } = (call.result() ?? {}) as Partial<Exploration>;
    const src = screenshot && `data:image/jpeg;base64,${screenshot.base64}`;
    return h(
      "div",
      { className: "stack" },
      problems.map((problem) => Notice({ tone: "warning" }, problem)),
      src && h("img", { className: "trial-shot", src, alt: "The app at the end of its trial" }),
    );
  };
}
