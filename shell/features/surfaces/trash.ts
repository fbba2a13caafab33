import type { TrashView } from "../../../server/features/surfaces/trash-services.ts";
import { Button, IconButton } from "../../controls/button.ts";
import { Actions, confirmDialog, openDialog } from "../../controls/dialog.ts";
import { Time } from "../../controls/format.ts";
import { RemoteList } from "../../controls/remote-view.ts";
import { ListRow } from "../../controls/views.ts";
import { when } from "../../kernel/dom.ts";
import { api } from "../../link/api.ts";
import { remote } from "../../link/remote.ts";
import { restoreFromTrash } from "./actions.ts";
import { iconOf } from "./store.ts";

const PATH = "/api/surface-trash";

async function erase(what: string, path: string): Promise<void> {
  const text = "Code, data and files go for good. This cannot be undone.";
  if (await confirmDialog({ title: `Erase ${what}?`, text, action: "Erase", danger: true })) await api.delete(path);
}

function Row({ key, name, icon, deletedAt }: TrashView): HTMLElement {
  return ListRow({
    icon: iconOf({ icon }),
    title: name,
    detail: ["Deleted ", Time(deletedAt)],
    actions: [
      Button({ label: "Restore", small: true, onClick: () => restoreFromTrash(key) }),
      IconButton({ label: `Erase ${name}`, icon: "trash", small: true, onClick: () => erase(name, `${PATH}/${key}`) }),
    ],
  });
}

export async function showTrash(): Promise<void> {
  await openDialog({ title: "Deleted apps" }, () => {
    const trash = remote(async (signal) => (await api.get<{ trash: TrashView[] }>(PATH, { signal })).trash, {
      reloadOn: ["surface", "surface_erased"],
    });
    return [
      RemoteList(trash, {
        key: ({ key }) => key,
        row: Row,
        empty: { icon: "trash", title: "The trash is empty", text: "Deleted apps wait here with their data." },
      }),
      when(
        () => Boolean(trash.value()?.length),
        () =>
          Actions(Button({ label: "Empty the trash", variant: "danger", onClick: () => erase("all of them", PATH) })),
      ),
    ];
  });
}
