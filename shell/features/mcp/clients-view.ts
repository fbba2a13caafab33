import type { TokenInfo } from "../../../server/http/credentials.ts";
import { Button } from "../../controls/button.ts";
import { CodeBlock } from "../../controls/code.ts";
import { Actions, CancelOr, confirmDialog, openDialog } from "../../controls/dialog.ts";
import { Form, TextField, Toggle } from "../../controls/fields.ts";
import { Time } from "../../controls/format.ts";
import { RemoteList } from "../../controls/remote-view.ts";
import { ListRow, Section } from "../../controls/views.ts";
import { entriesIn } from "../../controls/words.ts";
import { type Child, h, when } from "../../kernel/dom.ts";
import { state } from "../../kernel/reactive.ts";
import { loadTokens, revokeToken } from "../../link/tokens.ts";
import { issueToken } from "./store.ts";

const SCOPES = [
  { scope: "bos://memory/", label: "Memory", hint: "Remember, recall, and search your chats", isUsual: true },
  { scope: "bos://surfaces/", label: "App data", hint: "Read and change the data of your apps", isUsual: true },
  { scope: "bos://inbox/", label: "Inbox", hint: "Send and read notifications", isUsual: true },
  { scope: "bos://brain/", label: "Events", hint: "Publish events, which can trigger jobs" },
  { scope: "bos://files/", label: "Files", hint: "Read and change the files of BOR Home" },
];

const settingsFor = (bor: object): string => JSON.stringify({ mcpServers: { bor } }, null, 2);

export function ClientsView(): Child {
  return [
    Section(
      {
        title: "Other clients",
        text: "An editor or another assistant can use BOR as an MCP server.",
        actions: Button({ label: "New token", icon: "plus", onClick: tokenDialog }),
      },
      RemoteList(loadTokens("clients"), {
        key: ({ id }) => id,
        row: ClientRow,
        empty: { icon: "key", title: "No client has a token", text: "Make one for a client that connects by URL." },
      }),
    ),
    Section(
      {
        title: "On this machine",
        text: "A client that starts this command gets a token by itself, which then shows above.",
      },
      CodeBlock({
        title: "For the client's settings",
        language: "json",
        text: settingsFor({ command: "bor", args: ["mcp", "serve"] }),
      }),
    ),
  ];
}

function ClientRow({ id, label, createdAt, scopes = [] }: TokenInfo): HTMLElement {
  const names = scopes.flatMap((held) =>
    held.startsWith("bos://system/") ? [] : (SCOPES.find(({ scope }) => scope === held)?.label ?? held),
  );
  const question = {
    title: `Revoke the token of ${label}?`,
    text: "It stops working at once.",
    action: "Revoke",
    danger: true,
  };
  return ListRow({
    icon: "key",
    title: label,
    detail: [`${names.join(", ") || "Discovery only"} · `, Time(createdAt)],
    actions: Button({
      label: "Revoke",
      small: true,
      onClick: async () => (await confirmDialog(question)) && revokeToken(id),
    }),
  });
}

function tokenDialog(): void {
  const label = state("");
  const more = state("");
  const issued = state<{ token: string; url: string }>();
  const toggles = SCOPES.map((offered) => ({ ...offered, value: state(offered.isUsual === true) }));
  async function submit(): Promise<void> {
    const chosen = toggles.filter(({ value }) => value.get()).map(({ scope }) => scope);
    issued.set(await issueToken(label.get().trim(), [...chosen, ...(entriesIn(more.get()) ?? [])]));
  }
  void openDialog({ title: "A token for a client" }, (close) =>
    when(
      issued.get,
      ({ token, url }) => [
        h("p", { className: "muted" }, "Copy this into the client's settings. The token is shown only now."),
        CodeBlock({
          title: "Settings",
          language: "json",
          text: settingsFor({ type: "http", url, headers: { Authorization: `Bearer ${token}` } }),
        }),
        Actions(Button({ label: "Done", variant: "primary", onClick: () => close() })),
      ],
      () =>
        Form(
          { onSubmit: submit },
          TextField({ label: "The client's name", value: label, required: true }),
          toggles.map((toggle) => Toggle(toggle)),
          TextField({
            label: "More (optional)",
            hint: "URI prefixes of your own services, such as bos://weather/",
            value: more,
          }),
          CancelOr("Make the token", close),
        ),
    ),
  );
}
