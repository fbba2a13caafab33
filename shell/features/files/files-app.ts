import { Button, IconButton } from "../../controls/button.ts";
import { MenuButton } from "../../controls/menu.ts";
import { attempt } from "../../controls/toast.ts";
import type { WindowHandle } from "../../feature.ts";
import { type Child, h, when } from "../../kernel/dom.ts";
import { effect, state } from "../../kernel/reactive.ts";
import { nameOf, parentOf } from "../../link/paths.ts";
import { openApp } from "../../windows/store.ts";
import { dropsInto } from "./drops.ts";
import { FileView } from "./file-view.ts";
import { FolderView } from "./folder-view.ts";
import { grantedFolders, isFolder, type Spot } from "./store.ts";
import { TrashView } from "./trash-view.ts";
import { uploadProgress } from "./uploads.ts";
import "./files.css";

const HOME: Spot = { type: "folder", path: "" };

export function FilesApp({ argument }: WindowHandle): Child {
  const spot = state(HOME);
  effect(() => {
    const path = argument();
    if (path) void attempt(async () => spot.set({ type: (await isFolder(path)) ? "folder" : "file", path }));
  });
  let hasJustMoved = false;
  /** One click opens, so the second of a double click would land on whatever has just appeared. */
  function dropSecondClick(event: MouseEvent): void {
    const isInTrail = event.target instanceof Element && event.target.closest(".files-trail");
    hasJustMoved &&= event.detail > 1 && !isInTrail;
    if (!hasJustMoved) return;
    event.preventDefault();
    event.stopPropagation();
  }
  function go(next: Spot): void {
    hasJustMoved = true;
    spot.set(next);
    // Cleared, so that a reload does not return to a path that may be gone by then.
    if (argument()) openApp("files", "");
  }
  const View = ({ type, path }: Spot): Child => {
    const trail = Trail({ type, path }, go);
    if (type === "trash") return TrashView(trail);
    return type === "folder" ? FolderView({ path, trail, go }) : FileView({ path, trail });
  };
  const app = h("div", { className: "files" }, when(spot.get, View), UploadBar());
  for (const type of ["mousedown", "click"] as const) app.addEventListener(type, dropSecondClick, { capture: true });
  return app;
}

/** The folders from the top down to a path. The top is BOR Home or a granted folder. */
function foldersTo(path: string): string[] {
  const isTop = path === "" || grantedFolders.value()?.some((folder) => folder.path === path);
  return isTop ? [path] : [...foldersTo(parentOf(path)), path];
}

function Trail({ type, path }: Spot, go: (spot: Spot) => void): HTMLElement {
  const open = (folder: string): void => go({ type: "folder", path: folder });
  const steps = (): string[] => (type === "trash" ? [] : foldersTo(path).slice(0, -1));
  const Step = (folder: string): Child => [
    dropsInto(
      folder,
      h("button", { type: "button", className: "truncate", onclick: () => open(folder) }, titleOf(folder)),
    ),
    h("span", { className: "muted", ariaHidden: "true" }, "/"),
  ];
  const places = MenuButton({
    label: "Places",
    icon: "sidebar",
    items: () => [
      { label: "BOR Home", icon: "home", run: () => go(HOME) },
      ...(grantedFolders.value() ?? []).map((folder) => ({
        label: folder.path,
        icon: "folder" as const,
        run: () => open(folder.path),
      })),
      { label: "Trash", icon: "trash", run: () => go({ type: "trash", path: "" }) },
      { label: "Grant a folder…", icon: "plus", run: () => openApp("settings", "folders") },
    ],
  });
  // Read now, so that the list has arrived by the time the menu opens.
  grantedFolders.get();
  return h(
    "nav",
    { className: "files-trail row grow", ariaLabel: "Folder" },
    places,
    IconButton({
      label: "Up",
      icon: "arrow-up",
      small: true,
      disabled: type === "folder" && path === "",
      onClick: () => open(steps().at(-1) ?? ""),
    }),
    () => steps().slice(-2).map(Step),
    h("strong", { className: "truncate", title: path }, type === "trash" ? "Trash" : titleOf(path)),
  );
}

const titleOf = (path: string): string => nameOf(path) || "BOR Home";

function UploadBar(): Child {
  return when(
    () => uploadProgress.get() !== undefined,
    () =>
      h(
        "div",
        { className: "files-foot row" },
        h("span", { className: "truncate grow" }, () => `Uploading ${uploadProgress.get()?.label}`),
        h("progress", { ariaLabel: "Upload", value: () => uploadProgress.get()?.fraction ?? 0 }),
        Button({ label: "Cancel", small: true, onClick: () => uploadProgress.get()?.cancel() }),
      ),
  );
}
