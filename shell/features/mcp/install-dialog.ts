// An install has two steps: fill in, then agree to the exact command.
import type { InstallRequest } from "../../../server/features/mcp/market/install.ts";
import type { CatalogServer, Field, InstallPreview } from "../../../server/features/mcp/views.ts";
import { Button } from "../../controls/button.ts";
import { Actions, CancelOr, openDialog } from "../../controls/dialog.ts";
import { Form, TextArea, TextField } from "../../controls/fields.ts";
import { plural } from "../../controls/format.ts";
import { NEW_TAB } from "../../controls/new-tab.ts";
import { toast } from "../../controls/toast.ts";
import { Notice } from "../../controls/views.ts";
import { type Child, h, when } from "../../kernel/dom.ts";
import { onDispose, state } from "../../kernel/reactive.ts";
import { schemaForm } from "../services/schema-form.ts";
import { install, preview } from "./store.ts";

interface FirstStep {
  fields: Child;
  request: () => InstallRequest;
}

const EXAMPLE = JSON.stringify(
  { mcpServers: { name: { command: "npx", args: ["-y", "some-server@1.0.0"] } } },
  null,
  2,
);

/** Resolves with whether it was installed. */
export function catalogDialog({
  id,
  title,
  description,
  version,
  website,
  fields,
  name: usual,
}: CatalogServer): Promise<boolean> {
  return installDialog(`Install ${title}`, () => {
    const name = state(usual);
    const form = schemaForm({
      properties: Object.fromEntries(fields.map((field) => [field.name, propertyOf(field)])),
      required: fields.filter(({ required }) => required).map((field) => field.name),
    });
    const link = website && h("a", { href: website, ...NEW_TAB }, new URL(website).host);
    return {
      fields: [
        h("p", { className: "muted" }, description, " ", link),
        form.fields,
        TextField({ label: "Name in BOR", value: name, required: true, maxLength: 64 }),
      ],
      request: () => ({
        id,
        version: version || undefined,
        name: name.get().trim(),
        values: form.value() as Record<string, string>,
      }),
    };
  });
}

function propertyOf({ description, secret, choices, default: fallback }: Field): object {
  return { type: "string", description, enum: choices, default: fallback, format: secret ? "password" : undefined };
}

export function pasteDialog(): Promise<boolean> {
  return installDialog("Add servers from JSON", () => {
    const text = state("");
    const hint = "From a server's README, or from another client's settings.";
    return {
      fields: TextArea({
        label: "JSON",
        hint,
        value: text,
        rows: 11,
        required: true,
        spellcheck: false,
        placeholder: EXAMPLE,
      }),
      request: () => ({ text: text.get() }),
    };
  });
}

async function installDialog(title: string, firstStep: () => FirstStep): Promise<boolean> {
  const isInstalled = await openDialog<boolean>({ title }, (close) => {
    const { fields, request } = firstStep();
    const shown = state<InstallPreview>();
    const first = Form(
      { onSubmit: async () => shown.set(await preview(request())) },
      fields,
      CancelOr("Continue", close),
    );
    return [
      h("div", { hidden: () => shown.get() !== undefined }, first),
      when(shown.get, (plan) =>
        Consent({ request: request(), plan, back: () => shown.set(undefined), done: () => close(true) }),
      ),
    ];
  });
  return isInstalled === true;
}

function Consent(props: { request: InstallRequest; plan: InstallPreview; back: () => void; done: () => void }): Child {
  const { request, plan, back, done } = props;
  // Leaving the step calls the install off.
  const stop = new AbortController();
  onDispose(() => stop.abort());
  async function submit(): Promise<void> {
    for (const { name, state: standing, tools } of (await install(request, plan, stop.signal)).servers) {
      toast(
        standing === "needs_sign_in"
          ? `Added ${name}. Sign in under MCP to use it.`
          : `Installed ${name}, with ${plural(tools.length, "tool")}.`,
      );
    }
    done();
  }
  const backButton = Button({ label: "Back", onClick: back });
  queueMicrotask(() => backButton.focus());
  return Form(
    { onSubmit: submit },
    plan.servers.map(({ name, runs }) =>
      h("div", { className: "field" }, h("strong", {}, name), h("code", { className: "mcp-command mcp-exact" }, runs)),
    ),
    Notice(
      { tone: "warning" },
      "A program runs with your rights, outside the sandbox, and a URL gets what is sent to its tools. Install only what you trust.",
    ),
    Actions(backButton, Button({ label: "Install", variant: "primary", submit: true })),
  );
}
