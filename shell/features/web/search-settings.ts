import { Button } from "../../controls/button.ts";
import { Actions } from "../../controls/dialog.ts";
import { Form, Select, TextArea, TextField } from "../../controls/fields.ts";
import { plural } from "../../controls/format.ts";
import { RemoteView } from "../../controls/remote-view.ts";
import { SettingsForm } from "../../controls/settings-form.ts";
import { toast } from "../../controls/toast.ts";
import { Section } from "../../controls/views.ts";
import { entriesIn } from "../../controls/words.ts";
import { type Child, when } from "../../kernel/dom.ts";
import { state, untracked } from "../../kernel/reactive.ts";
import { type ConfigView, config, patchConfig } from "../../link/config.ts";
import { searchWeb } from "./store.ts";

const PROVIDERS = [
  { value: "wikipedia", label: "Wikipedia only (no key)" },
  { value: "brave", label: "Brave Search", keyName: "BRAVE_API_KEY" },
  { value: "tavily", label: "Tavily", keyName: "TAVILY_API_KEY" },
  { value: "searxng", label: "SearXNG (your own server)" },
  { value: "model", label: "The model provider's own search" },
];

export function SearchSettings(): Child {
  return RemoteView(config, (saved) => [
    Section({ title: "Search", text: "The model and apps search through this provider." }, ProviderForm(saved)),
    Section(
      {
        title: "Private addresses",
        text: "Fetches and the browser reach public addresses only, and those listed here.",
      },
      PrivateForm(untracked(saved).web?.allowPrivate ?? []),
    ),
  ]);
}

function ProviderForm(saved: () => ConfigView): HTMLElement {
  const current = () => saved().web?.search ?? {};
  const provider = state(untracked(current).provider ?? "wikipedia");
  const [baseUrl, key] = [state(untracked(current).baseUrl ?? ""), state("")];
  const isUnchanged = (): boolean => provider.get() === (current().provider ?? "wikipedia");
  const keyName = (): string | undefined =>
    (isUnchanged() && current().apiKeyEnv) || PROVIDERS.find(({ value }) => value === provider.get())?.keyName;

  async function save(): Promise<void> {
    const name = keyName();
    // One provider's address and key must not pass to the next.
    const search = {
      provider: provider.get(),
      ...(!isUnchanged() && { baseUrl: null, apiKeyEnv: null }),
      ...(provider.get() === "searxng" && { baseUrl: baseUrl.get().trim() }),
    };
    await patchConfig({ web: { search }, ...(name && key.get() && { secrets: { [name]: key.get().trim() } }) });
    key.set("");
    toast("Saved.");
  }

  async function test(): Promise<void> {
    const { results } = await searchWeb("solar system");
    toast(`The search works: ${plural(results.length, "result")}.`);
  }

  const choose = (value: string): void => {
    provider.set(value);
    key.set("");
  };
  return Form(
    { onSubmit: save },
    Select({ label: "Provider", value: { get: provider.get, set: choose }, options: PROVIDERS }),
    when(
      () => provider.get() === "searxng",
      () =>
        TextField({
          label: "Address",
          type: "url",
          value: baseUrl,
          required: true,
          placeholder: "http://127.0.0.1:8888",
        }),
    ),
    when(keyName, (name) =>
      TextField({
        label: "API key",
        type: "password",
        autocomplete: "new-password",
        value: key,
        placeholder: () => (saved().secrets[name] ? "Stored. Enter a key to replace it." : ""),
        hint: `Or set ${name} in the environment.`,
      }),
    ),
    Actions(
      Button({ label: "Try a search", disabled: () => !isUnchanged(), onClick: test }),
      Button({ label: "Save", variant: "primary", submit: true }),
    ),
  );
}

function PrivateForm(saved: readonly string[]): HTMLElement {
  const lines = state(saved.join("\n"));
  return SettingsForm(
    () => ({ web: { allowPrivate: entriesIn(lines.get()) } }),
    TextArea({ label: "One host:port on each line", value: lines, rows: 3, placeholder: "127.0.0.1:3000" }),
  );
}
