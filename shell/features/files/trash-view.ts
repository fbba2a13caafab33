import type { TrashItem } from "../../../server/features/files/types.ts";
import { Button, IconButton } from "../../controls/button.ts";
import { confirmDialog } from "../../controls/dialog.ts";
import { Time } from "../../controls/format.ts";
import { RemoteList } from "../../controls/remote-view.ts";
import { toast } from "../../controls/toast.ts";
import { ListRow } from "../../controls/views.ts";
import { type Child, h } from "../../kernel/dom.ts";
import { erase, restore, trashItems } from "./store.ts";

export function TrashView(trail: Child): Child {
  const items = trashItems();
  const empty = Button({
    label: "Empty the trash",
    small: true,
    disabled: () => !items.value()?.length,
    onClick: () => eraseForGood("everything in the trash"),
  });
  const list = RemoteList(items, {
    key: (item) => item.id,
    row: Row,
    empty: { icon: "trash", title: "The trash is empty", text: "Deleted files stay here for 30 days." },
  });
  return [
    h("div", { className: "toolbar" }, trail, empty),
    h("div", { className: "files-body" }, h("div", { className: "page" }, list)),
  ];
}

function Row({ id, path, type, deletedAt }: TrashItem): HTMLElement {
  return ListRow({
    icon: type === "folder" ? "folder" : "file",
    title: path,
    detail: ["Deleted ", Time(deletedAt)],
    actions: [
      Button({ label: "Restore", small: true, onClick: async () => toast(`Restored ${(await restore(id)).path}`) }),
      IconButton({
        label: `Delete ${path} for good`,
        icon: "trash",
        small: true,
        onClick: () => eraseForGood(path, id),
      }),
    ],
  });
}

async function eraseForGood(what: string, id?: string): Promise<void> {
  const question = {
    title: `Delete ${what} for good?`,
    text: "This cannot be undone.",
    action: "Delete",
    danger: true,
  };
  if (await confirmDialog(question)) await erase(id);
}
