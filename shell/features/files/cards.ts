// The file tools in the chat. A very large result is not kept for the history, so each view does without one.
import { formatBytes } from "../../../common/format-bytes.ts";
import type { Found, Listing, Reading, Written } from "../../../server/features/files/types.ts";
import { Button } from "../../controls/button.ts";
import { CodeBlock } from "../../controls/code.ts";
import { Picture } from "../../controls/picture.ts";
import type { ToolCall } from "../../feature.ts";
import { type Child, h, when } from "../../kernel/dom.ts";
import { extensionOf, nameOf } from "../../link/paths.ts";
import { openApp } from "../../windows/store.ts";
import { DiffView, EditsView } from "./diff-view.ts";

const Lines = (lines: readonly string[]): Child => CodeBlock({ text: lines.join("\n"), follow: true });

export function ReadBody(call: ToolCall): Child {
  return when(
    () => call.result() as Reading | undefined,
    (reading) => {
      if (reading.kind === "text")
        return CodeBlock({ text: reading.content, language: extensionOf(reading.path), follow: true });
      if (reading.kind === "image") return Picture({ src: encodeURIComponent(reading.path), alt: reading.path });
      return h("p", { className: "hint" }, `It is ${reading.description}.`);
    },
  );
}

export function WriteBody(call: ToolCall): Child {
  const Code = (language: string): Child => CodeBlock({ text: () => call.text("content"), language, follow: true });
  return when(() => extensionOf(call.text("path")) || "text", Code);
}

export function EditBody(call: ToolCall): Child {
  return () => EditsView(call.input().edits);
}

export function ChangeOutcome(call: ToolCall): Child {
  return when(
    () => call.result() as Written | undefined,
    ({ path, size, diff, note }) =>
      h(
        "div",
        { className: "stack" },
        diff && diff.hunks.length > 0 && DiffView(diff.hunks),
        h(
          "div",
          { className: "row wrap" },
          Button({ label: `Open ${nameOf(path)}`, icon: "file", small: true, onClick: () => openApp("files", path) }),
          h(
            "span",
            { className: "hint" },
            diff ? `+${diff.added} −${diff.removed}` : formatBytes(size),
            note && ` · ${note}`,
          ),
        ),
      ),
  );
}

export function ListBody(call: ToolCall): Child {
  return when(
    () => call.result() as Listing | undefined,
    ({ entries }) =>
      Lines(entries.length > 0 ? entries.map(({ path, type }) => (type === "folder" ? `${path}/` : path)) : ["Empty."]),
  );
}

export function SearchBody(call: ToolCall): Child {
  return when(
    () => call.result() as Found | undefined,
    ({ matches, notes }) =>
      Lines([
        ...(matches.length > 0 ? matches.map(({ path, line, text }) => `${path}:${line}: ${text}`) : ["No matches."]),
        ...notes,
      ]),
  );
}
