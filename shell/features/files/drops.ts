// Dragging: files and folders from the desktop are uploaded, and rows are moved.
import { attempt } from "../../controls/toast.ts";
import { listen } from "../../kernel/dom.ts";
import { inFolder, parentOf } from "../../link/paths.ts";
import { sendFiles } from "./actions.ts";
import { moveInto } from "./store.ts";
import type { Outgoing } from "./uploads.ts";

export const ROW_TYPE = "application/x-bor-path";

/** Makes an element stand for a folder. The innermost one under the pointer takes the drop. */
export function dropsInto<E extends HTMLElement>(folder: string, element: E): E {
  const claim = (event: DragEvent): boolean => {
    if (!event.dataTransfer?.types.some((type) => type === "Files" || type === ROW_TYPE)) return false;
    event.preventDefault();
    event.stopPropagation();
    return true;
  };
  listen<DragEvent>(element, "dragover", (event) => claim(event) && element.toggleAttribute("data-dropping", true));
  listen(element, "dragleave", () => element.removeAttribute("data-dropping"));
  listen<DragEvent>(element, "drop", (event) => {
    element.removeAttribute("data-dropping");
    const { dataTransfer } = event;
    if (dataTransfer && claim(event)) void attempt(() => receive(dataTransfer, folder));
  });
  return element;
}

async function receive(transfer: DataTransfer, folder: string): Promise<unknown> {
  const path = transfer.getData(ROW_TYPE);
  if (path) return path === folder || parentOf(path) === folder ? undefined : await moveInto(path, folder);
  // The items can be read only until this handler first waits.
  const dropped = Array.from(transfer.items, (item) => item.webkitGetAsEntry() ?? item.getAsFile());
  return await sendFiles((await Promise.all(dropped.map((item) => filesIn(item, folder)))).flat());
}

async function filesIn(item: FileSystemEntry | File | null, folder: string): Promise<Outgoing[]> {
  if (!item) return [];
  const path = inFolder(folder, item.name);
  if (item instanceof File) return [{ path, file: item }];
  if (item.isFile) {
    return [
      { path, file: await new Promise((resolve, reject) => (item as FileSystemFileEntry).file(resolve, reject)) },
    ];
  }
  const reader = (item as FileSystemDirectoryEntry).createReader();
  const files: Outgoing[][] = [];
  for (;;) {
    const entries = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (entries.length === 0) return files.flat();
    for (const entry of entries) files.push(await filesIn(entry, path));
  }
}
