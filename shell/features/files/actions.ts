// What the owner can do to files, with the dialogs that go with it.
import { Button } from "../../controls/button.ts";
import { Actions, openDialog, promptDialog } from "../../controls/dialog.ts";
import { Toggle } from "../../controls/fields.ts";
import { saveFile } from "../../controls/files.ts";
import { plural } from "../../controls/format.ts";
import { toast } from "../../controls/toast.ts";
import { h } from "../../kernel/dom.ts";
import { state } from "../../kernel/reactive.ts";
import { inFolder, nameOf, parentOf } from "../../link/paths.ts";
import { fileUrl, makeFolder, moveInto, moveToTrash, rename, restore, saveText } from "./store.ts";
import { type Choice, type Outgoing, uploadAll } from "./uploads.ts";

export async function download(path: string): Promise<void> {
  saveFile(await fileUrl(path, true), nameOf(path));
}

export function askToRename(path: string): Promise<unknown> {
  const onSubmit = (name: string): Promise<unknown> => rename(path, name);
  return promptDialog({ title: "Rename", label: "Name", value: nameOf(path), action: "Rename", onSubmit });
}

export function askToMove(path: string): Promise<unknown> {
  return promptDialog({
    title: `Move ${nameOf(path)}`,
    label: "To the folder (a dot is BOR Home)",
    value: parentOf(path) || ".",
    action: "Move",
    onSubmit: (folder) => moveInto(path, folder),
  });
}

export function askToCreate(kind: "folder" | "file", folder: string): Promise<unknown> {
  const create = (path: string): Promise<unknown> => (kind === "folder" ? makeFolder(path) : saveText(path, "", {}));
  const onSubmit = (name: string): Promise<unknown> => create(inFolder(folder, name));
  return promptDialog({ title: `New ${kind}`, label: "Name", action: "Create", onSubmit });
}

export async function trash(path: string): Promise<void> {
  const { trashId } = await moveToTrash(path);
  toast(`Moved ${nameOf(path)} to the trash`, { action: { label: "Undo", run: () => restore(trashId) } });
}

export async function sendFiles(files: readonly Outgoing[]): Promise<void> {
  const [first, ...others] = await uploadAll({ files, ask: askAboutTakenName });
  if (first) throw new Error(others.length > 0 ? `${first} ${plural(others.length, "more file")} failed.` : first);
}

async function askAboutTakenName(path: string, hasMore: boolean): Promise<{ choice: Choice; forAll: boolean }> {
  const forAll = state(false);
  const choice = await openDialog<Choice>({ title: `${nameOf(path)} is already here` }, (close) => [
    h("p", { className: "muted" }, "Replacing it cannot be undone."),
    hasMore && Toggle({ label: "Do the same for the others", value: forAll }),
    Actions(
      Button({ label: "Skip", onClick: () => close("skip") }),
      Button({ label: "Replace", variant: "danger", onClick: () => close("overwrite") }),
      Button({ label: "Keep both", variant: "primary", onClick: () => close("unique") }),
    ),
  ]);
  return { choice: choice ?? "skip", forAll: forAll.get() };
}
