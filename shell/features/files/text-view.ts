// Text, Markdown and CSV. Only a whole UTF-8 file can be edited, so a save never loses a byte.
import { formatBytes } from "../../../common/format-bytes.ts";
import { Button } from "../../controls/button.ts";
import { CodeBlock } from "../../controls/code.ts";
import { Select } from "../../controls/fields.ts";
import { Markdown } from "../../controls/markdown.ts";
import { RemoteView } from "../../controls/remote-view.ts";
import { Empty, Notice } from "../../controls/views.ts";
import { type Child, h, when } from "../../kernel/dom.ts";
import { derived, state } from "../../kernel/reactive.ts";
import { extensionOf, parentOf } from "../../link/paths.ts";
import { draftOf, editable, startDraft } from "./drafts.ts";
import { Editor, EditorButtons } from "./editor.ts";
import { previewKindOf } from "./preview-kind.ts";
import { type FileStart, MAX_TEXT_BYTES, startOf } from "./store.ts";
import { TableView } from "./table-view.ts";

const ENCODINGS = Object.entries({
  "utf-8": "UTF-8",
  "windows-1252": "Western (Windows-1252)",
  "utf-16le": "UTF-16 (Excel's Unicode text)",
  "utf-16be": "UTF-16, big-endian",
  "windows-1250": "Central European (Windows-1250)",
  "windows-1251": "Cyrillic (Windows-1251)",
  macintosh: "Western (old Mac)",
  shift_jis: "Japanese (Shift JIS)",
  gb18030: "Chinese (GB 18030)",
  big5: "Chinese (Big5)",
  "euc-kr": "Korean (EUC-KR)",
}).map(([value, label]) => ({ value, label }));

/** Past this, colours and Markdown would take too long to draw. */
const MAX_STYLED_LENGTH = 200_000;

export function TextView({ path, Toolbar }: { path: string; Toolbar: (controls: Child) => Child }): Child {
  const file = startOf(path);
  const encoding = state("utf-8");
  const text = derived(() => decode(file.value(), encoding.get()));
  const canEdit = (): boolean => text() !== undefined && encoding.get() === "utf-8" && file.value()?.isWhole === true;
  const edit = (): void => startDraft(path, text() ?? "", file.value()?.version ?? "");
  const EditButtons = (): Child => {
    const draft = draftOf(path);
    if (draft) return EditorButtons(path, draft);
    return canEdit() && Button({ label: "Edit", icon: "edit", small: true, onClick: edit });
  };
  const Picker = (): Child => Select({ label: "Show as", value: encoding, options: ENCODINGS });
  const Preview = (start: () => FileStart): Child => [
    when(
      () => encoding.get() !== "utf-8" && text() !== undefined,
      () =>
        h("div", { className: "file-note" }, Picker(), h("p", { className: "hint" }, "Only UTF-8 can be edited here.")),
    ),
    when(
      () => !start().isWhole && text() !== undefined,
      () => Notice({}, `This is the first ${formatBytes(MAX_TEXT_BYTES)}. Download the file to see the rest.`),
    ),
    () => {
      const content = text();
      if (content !== undefined) return Content(path, editable(content));
      const why = "Download it, or if it is text in another encoding, choose that.";
      return Empty({
        icon: "file",
        title: `This is not ${encoding.get().toUpperCase()} text`,
        text: why,
        action: Picker(),
      });
    },
  ];
  const draft = derived(() => draftOf(path));
  const Body = (): Child => {
    const open = draft();
    return open ? Editor(path, open) : RemoteView(file, Preview);
  };
  return [Toolbar(EditButtons), h("div", { className: "files-body", tabIndex: 0 }, Body)];
}

function decode(start: FileStart | undefined, encoding: string): string | undefined {
  try {
    const decoder = new TextDecoder(encoding, { fatal: true, ignoreBOM: true });
    const text = start && decoder.decode(start.bytes, { stream: !start.isWhole });
    return text?.includes("\0") ? undefined : text;
  } catch {
    return undefined; // The view says so, and offers other encodings.
  }
}

function Content(path: string, text: string): Child {
  const kind = previewKindOf(path);
  const isSmall = text.length <= MAX_STYLED_LENGTH;
  if (text === "") return Empty({ icon: "file", title: "This file is empty" });
  if (kind === "table") return TableView(text, extensionOf(path) === "tsv" ? "\t" : undefined);
  if (kind === "markdown" && isSmall)
    return h("div", { className: "page" }, Markdown(text, { folder: parentOf(path) }));
  return CodeBlock({ text, language: isSmall ? extensionOf(path) : undefined });
}
