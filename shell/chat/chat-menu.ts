import { confirmDialog, promptDialog } from "../controls/dialog.ts";
import { saveFile } from "../controls/files.ts";
import type { MenuItem } from "../controls/menu.ts";
import { saveDraft, saveDraftFiles } from "./drafts.ts";
import { chatAsMarkdown, deleteChat, renameChat } from "./store.ts";

export async function exportChat(chatId: string): Promise<void> {
  const { fileName, markdown } = await chatAsMarkdown(chatId);
  saveFile(new Blob([markdown], { type: "text/markdown" }), fileName);
}

async function confirmDelete(chatId: string, title: string): Promise<void> {
  const text = `“${title}” will be gone for good. The apps and files that it made stay.`;
  if (!(await confirmDialog({ title: "Delete this chat?", text, action: "Delete", danger: true }))) return;
  await deleteChat(chatId);
  saveDraft(chatId, "");
  saveDraftFiles(chatId, []);
}

export function askForTitle(chatId: string, title?: string): Promise<unknown> {
  const onSubmit = (text: string): Promise<unknown> => renameChat(chatId, text);
  return promptDialog({ title: "Rename this chat", label: "Title", value: title, action: "Rename", onSubmit });
}

export function chatMenu(chatId: string, title: string): MenuItem[] {
  return [
    { label: "Rename", icon: "edit", run: () => askForTitle(chatId, title) },
    { label: "Export as Markdown", icon: "download", run: () => exportChat(chatId) },
    { label: "Delete", icon: "trash", danger: true, run: () => confirmDelete(chatId, title) },
  ];
}
