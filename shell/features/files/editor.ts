import { Button } from "../../controls/button.ts";
import { confirmDialog } from "../../controls/dialog.ts";
import { attempt } from "../../controls/toast.ts";
import { type Child, h } from "../../kernel/dom.ts";
import { type Draft, dropDraft, hasUnsavedEdits, isChanged, saveDraft } from "./drafts.ts";
import { isConflict } from "./store.ts";

function warnBeforeLeaving(event: Event): void {
  if (hasUnsavedEdits()) event.preventDefault();
}

/** What the toolbar holds while the editor is open. */
export function EditorButtons(path: string, draft: Draft): Child {
  return [
    Button({ label: "Cancel", small: true, onClick: () => discard(path, draft) }),
    Button({ label: "Save", variant: "primary", small: true, onClick: () => save(path, draft) }),
  ];
}

export function Editor(path: string, draft: Draft): Child {
  addEventListener("beforeunload", warnBeforeLeaving);
  const area: HTMLTextAreaElement = h("textarea", {
    className: "file-editor",
    ariaLabel: "File content",
    spellcheck: false,
    value: draft.text.get,
    oninput: () => draft.text.set(area.value),
    onkeydown(event) {
      if (event.key !== "s" || !(event.metaKey || event.ctrlKey)) return;
      event.preventDefault();
      void attempt(() => save(path, draft));
    },
  });
  area.setSelectionRange(0, 0);
  queueMicrotask(() => area.focus());
  return area;
}

async function save(path: string, draft: Draft): Promise<void> {
  try {
    await saveDraft(path, draft);
  } catch (error) {
    if (!isConflict(error)) throw error;
    const text = "Something else changed it while you were editing. Saving replaces those changes with yours.";
    const isSure = await confirmDialog({ title: "This file has changed", text, action: "Save anyway", danger: true });
    if (isSure) await saveDraft(path, draft, true);
  }
}

async function discard(path: string, draft: Draft): Promise<void> {
  const question = { title: "Discard your changes?", action: "Discard", danger: true };
  if (!isChanged(draft) || (await confirmDialog(question))) dropDraft(path);
}
