import type { GrantedFolder } from "../../../server/features/files/types.ts";
import { Button } from "../../controls/button.ts";
import { Actions } from "../../controls/dialog.ts";
import { Form, TextField, Toggle } from "../../controls/fields.ts";
import { RemoteList } from "../../controls/remote-view.ts";
import { ListRow, Section } from "../../controls/views.ts";
import { type Child, h } from "../../kernel/dom.ts";
import { state } from "../../kernel/reactive.ts";
import { openApp } from "../../windows/store.ts";
import { grantedFolders, grantFolder, revokeFolder } from "./store.ts";

export function FoldersView(): Child {
  const [path, writable] = [state(""), state(false)];
  async function grant(): Promise<void> {
    await grantFolder({ path: path.get().trim(), writable: writable.get() });
    path.set("");
  }
  return [
    Section(
      { title: "Granted folders", text: "The file tools and commands reach these, as well as BOR Home." },
      RemoteList(grantedFolders, {
        key: (folder) => folder.path,
        row: Row,
        empty: () => h("p", { className: "muted" }, "None yet. Everything outside BOR Home is out of reach."),
      }),
    ),
    Section(
      { title: "Grant a folder" },
      Form(
        { onSubmit: grant },
        TextField({
          label: "Folder",
          value: path,
          required: true,
          placeholder: "~/Documents/taxes",
          hint: "Its full path on the machine where BOR runs.",
        }),
        Toggle({ label: "Allow changes", value: writable }),
        Actions(Button({ label: "Grant", variant: "primary", submit: true })),
      ),
    ),
  ];
}

function Row({ path, writable }: GrantedFolder): HTMLElement {
  return ListRow({
    icon: "folder",
    title: path,
    detail: writable ? "Can be read and changed" : "Read-only",
    onOpen: () => openApp("files", path),
    actions: Button({ label: "Take back", small: true, onClick: () => revokeFolder(path) }),
  });
}
