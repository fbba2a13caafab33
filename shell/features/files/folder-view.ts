import { formatBytes } from "../../../common/format-bytes.ts";
import type { FileEntry, Listing } from "../../../server/features/files/types.ts";
import { Button } from "../../controls/button.ts";
import { SearchField } from "../../controls/fields.ts";
import { pickFiles } from "../../controls/files.ts";
import { plural, Time } from "../../controls/format.ts";
import { Icon, type IconName } from "../../controls/icon.ts";
import { MenuButton, openMenu } from "../../controls/menu.ts";
import { RemoteView } from "../../controls/remote-view.ts";
import { Empty } from "../../controls/views.ts";
import { VirtualList } from "../../controls/virtual-list.ts";
import { matching } from "../../controls/words.ts";
import { type Child, h, when } from "../../kernel/dom.ts";
import { derived, state } from "../../kernel/reactive.ts";
import { inFolder } from "../../link/paths.ts";
import { askToCreate, askToMove, askToRename, download, sendFiles, trash } from "./actions.ts";
import { dropsInto, ROW_TYPE } from "./drops.ts";
import { type PreviewKind, previewKindOf } from "./preview-kind.ts";
import { listingOf, type Spot } from "./store.ts";

const ROW_HEIGHT_PX = 40;

const ICONS: Record<PreviewKind, IconName> = {
  image: "image",
  audio: "play",
  video: "play",
  pdf: "book",
  document: "file-text",
  table: "chart",
  markdown: "file-text",
  text: "file",
};

export function FolderView({ path, trail, go }: { path: string; trail: Child; go: (spot: Spot) => void }): Child {
  const listing = listingOf(path);
  const filter = state("");
  const isWritable = (): boolean => listing.value()?.writable === true;
  const pick = async (): Promise<void> =>
    sendFiles((await pickFiles()).map((file) => ({ path: inFolder(path, file.name), file })));
  const Controls = (): Child => [
    MenuButton({
      label: "New",
      icon: "plus",
      items: () => [
        { label: "New folder", icon: "folder", run: () => askToCreate("folder", path) },
        { label: "New file", icon: "file", run: () => askToCreate("file", path) },
      ],
    }),
    Button({ label: "Upload", icon: "upload", small: true, onClick: pick }),
  ];
  return [
    h(
      "div",
      { className: "toolbar" },
      trail,
      SearchField({ label: "Filter", value: filter }),
      when(isWritable, Controls),
    ),
    dropsInto(
      path,
      h(
        "div",
        { className: "files-body" },
        RemoteView(listing, (value) => Entries({ listing: value, filter: filter.get, go })),
      ),
    ),
  ];
}

function Entries({
  listing,
  filter,
  go,
}: {
  listing: () => Listing;
  filter: () => string;
  go: (spot: Spot) => void;
}): Child {
  const shown = derived(() => matching(listing().entries, filter(), ({ name }) => name));
  const count = (): string =>
    `${listing().truncated ? "The first " : ""}${plural(shown().length, "item")}${listing().writable ? "" : ", read-only"}`;
  return when(
    () => shown().length > 0,
    () => [
      VirtualList({
        label: "Files",
        items: shown,
        key: (entry) => entry.path,
        rowHeightPx: ROW_HEIGHT_PX,
        row: (entry) => Row(entry, { isWritable: () => listing().writable, go }),
      }),
      h("p", { className: "files-foot hint" }, count),
    ],
    () => () =>
      listing().entries.length > 0
        ? Empty({ icon: "search", title: "No name matches" })
        : Empty({ icon: "folder", title: "Nothing here yet", text: "Drop files here, or ask for one in a chat." }),
  );
}

function Row(
  entry: FileEntry,
  { isWritable, go }: { isWritable: () => boolean; go: (spot: Spot) => void },
): HTMLElement {
  const { name, path, type, size, modifiedAt } = entry;
  const items = (): Parameters<typeof openMenu>[1] => [
    type === "file" && { label: "Download", icon: "download", run: () => download(path) },
    isWritable() && { label: "Rename", icon: "edit", run: () => askToRename(path) },
    isWritable() && { label: "Move", icon: "folder", run: () => askToMove(path) },
    isWritable() && { label: "Move to trash", icon: "trash", danger: true, run: () => trash(path) },
  ];
  const hasMenu = (): boolean => type === "file" || isWritable();
  const row = h(
    "li",
    {
      className: "file-row",
      dataset: { type },
      draggable: isWritable,
      ondragstart: (event) => event.dataTransfer?.setData(ROW_TYPE, path),
      oncontextmenu(event) {
        if (!hasMenu()) return;
        event.preventDefault();
        openMenu(event, items());
      },
    },
    h(
      "button",
      {
        type: "button",
        className: "row grow",
        title: name,
        onclick: () => go({ type: type === "folder" ? type : "file", path }),
      },
      Icon(type === "file" ? ICONS[previewKindOf(path)] : type === "folder" ? "folder" : "link"),
      h("span", { className: "truncate" }, name),
    ),
    h("span", { className: "file-size hint" }, type === "file" && formatBytes(size)),
    h("span", { className: "file-time hint truncate" }, Time(modifiedAt)),
    when(hasMenu, () => MenuButton({ label: `Actions for ${name}`, items })),
  );
  return type === "folder" ? dropsInto(path, row) : row;
}
