import type { SecretInfo } from "../../../server/features/web/views.ts";
import { Button, IconButton } from "../../controls/button.ts";
import { CancelOr, confirmDialog, openDialog } from "../../controls/dialog.ts";
import { Form, TextField } from "../../controls/fields.ts";
import { RemoteList } from "../../controls/remote-view.ts";
import { ListRow, Section } from "../../controls/views.ts";
import type { Child } from "../../kernel/dom.ts";
import { state } from "../../kernel/reactive.ts";
import { deleteSecret, saveSecret, secrets } from "./store.ts";

/** With a `name` it fills that secret in. The host stays in view, since it is all that the value is trusted to. */
function SecretForm({ name = "", host = "" }: Partial<SecretInfo>, close: () => void): HTMLElement {
  const fields = { name: state(name), value: state(""), host: state(host) };
  async function save(): Promise<void> {
    await saveSecret(fields.name.get(), { value: fields.value.get(), host: fields.host.get() });
    close();
  }
  return Form(
    { onSubmit: save },
    !name &&
      TextField({
        label: "Name",
        value: fields.name,
        required: true,
        pattern: "[A-Za-z_]\\w{0,63}",
        placeholder: "WEATHER_KEY",
        hint: "Letters, digits and _.",
      }),
    TextField({
      label: name ? `Value of ${name}` : "Value",
      type: "password",
      autocomplete: "new-password",
      value: fields.value,
      required: true,
    }),
    TextField({
      label: "Host",
      value: fields.host,
      placeholder: "api.example.com",
      hint: "Fetches send it to this host alone. Leave it empty for a secret that only commands use.",
    }),
    CancelOr("Save secret", close),
  );
}

export function addSecret(known: Partial<SecretInfo> = {}): void {
  void openDialog({ title: known.name ?? "Add a secret" }, (close) => SecretForm(known, close));
}

async function confirmDelete(name: string): Promise<void> {
  const text = "Apps, jobs and commands that use it will fail until you enter it again.";
  if (await confirmDialog({ title: `Delete ${name}?`, text, action: "Delete", danger: true })) await deleteSecret(name);
}

export function SecretSettings(): Child {
  const Row = (secret: SecretInfo): HTMLElement =>
    ListRow({
      icon: "key",
      title: secret.name,
      detail: secret.host ? `For ${secret.host}` : "For commands that you approve",
      actions: [
        IconButton({ label: `Replace ${secret.name}`, icon: "edit", onClick: () => addSecret(secret) }),
        IconButton({ label: `Delete ${secret.name}`, icon: "trash", onClick: () => confirmDelete(secret.name) }),
      ],
    });
  return Section(
    {
      title: "Keys for apps, fetches and commands",
      text: "The model and apps use a secret by its name, and never see its value.",
      actions: Button({ label: "Add a secret", icon: "plus", onClick: () => addSecret() }),
    },
    RemoteList(secrets, {
      key: ({ name }) => name,
      row: Row,
      empty: { icon: "key", title: "No secrets", text: "Add an API key here, and never paste one into a chat." },
    }),
  );
}
