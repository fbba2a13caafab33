// Connects a provider in two steps. Nothing is stored until a real request has passed and a model is chosen.
import type { CheckView, ProviderView } from "../../../server/features/models/views.ts";
import { Button } from "../../controls/button.ts";
import { Actions } from "../../controls/dialog.ts";
import { Form, Radio, Select, TextField } from "../../controls/fields.ts";
import { NEW_TAB } from "../../controls/new-tab.ts";
import { RemoteView } from "../../controls/remote-view.ts";
import { Notice } from "../../controls/views.ts";
import { type Child, h, uniqueId, when } from "../../kernel/dom.ts";
import { type State, state, untracked } from "../../kernel/reactive.ts";
import { status } from "../../link/config.ts";
import { describeModel, withoutProvider } from "./labels.ts";
import { checkProvider, type Draft, providers, saveProvider } from "./store.ts";
import "./models.css";

interface Checked {
  draft: Draft;
  /** Absent when the owner passed over a check that failed. */
  found?: CheckView;
}

const OTHER: ProviderView = { name: "", label: "Other", kind: "custom", enabled: false };
const PROTOCOLS = [
  { value: "openai-chat", label: "OpenAI Chat Completions" },
  { value: "openai-responses", label: "OpenAI Responses" },
  { value: "anthropic", label: "Anthropic Messages" },
  { value: "gemini", label: "Gemini" },
  { value: "ollama", label: "Ollama" },
];

export function ConnectModel({ onConnected, name }: { onConnected: () => void; name?: string }): Child {
  return RemoteView(providers, (live) => {
    const known = untracked(live);
    const chosen = state(known.find((provider) => provider.name === name) ?? known[0] ?? OTHER);
    const checked = state<Checked>();
    return [
      // Hidden and not removed, so that Back finds what was typed.
      h(
        "div",
        { className: "stack", hidden: () => checked.get() !== undefined },
        !name && ProviderChoice([...known, OTHER], chosen),
        when(chosen.get, (provider) => AccessForm(provider, known, checked.set)),
      ),
      when(checked.get, (result) => ModelForm(result, onConnected, () => checked.set(undefined))),
    ];
  });
}

function ProviderChoice(all: readonly ProviderView[], chosen: State<ProviderView>): HTMLElement {
  const name = uniqueId();
  const Choice = (provider: ProviderView): HTMLElement =>
    h(
      "label",
      {},
      Radio(
        name,
        () => chosen.get() === provider,
        () => chosen.set(provider),
      ),
      h("span", { className: "truncate" }, provider.label),
    );
  return h("div", { className: "provider-choice", role: "radiogroup", ariaLabel: "Provider" }, all.map(Choice));
}

function AccessForm(
  provider: ProviderView,
  known: readonly ProviderView[],
  onChecked: (checked: Checked) => void,
): Child {
  const { kind, label } = provider;
  const [apiKey, baseUrl] = [state(""), state(provider.baseUrl ?? "")];
  const protocol = state(provider.protocol ?? "openai-chat");
  const hasFailed = state(false);
  const draft = (): Draft => ({
    provider: { ...provider, name: provider.name || unusedName(known) },
    apiKey: apiKey.get().trim(),
    baseUrl: baseUrl.get().trim(),
    protocol: protocol.get(),
  });
  async function check(): Promise<void> {
    try {
      onChecked({ draft: draft(), found: await checkProvider(draft()) });
    } catch (error) {
      hasFailed.set(true);
      throw error;
    }
  }
  return Form(
    { onSubmit: check },
    kind !== "cloud" &&
      TextField({
        label: "Address",
        value: baseUrl,
        type: "url",
        required: true,
        placeholder: "https://example.com/v1",
        hint: kind === "local" && `Start ${label} first. It needs no key, and works offline.`,
      }),
    kind === "custom" && Select({ label: "Protocol", value: protocol, options: PROTOCOLS }),
    kind !== "local" && KeyField(provider, apiKey),
    Actions(
      when(
        () => kind === "custom" && hasFailed.get(),
        () =>
          Button({ label: "Go on without a check", variant: "ghost", onClick: () => onChecked({ draft: draft() }) }),
      ),
      Button({ label: "Connect", variant: "primary", submit: true }),
    ),
  );
}

function KeyField({ key, kind, label, keyUrl, apiKeyEnv }: ProviderView, value: State<string>): Child {
  if (key === "environment") return Notice({}, `The key comes from ${apiKeyEnv} in the environment.`);
  return TextField({
    label: "API key",
    value,
    type: "password",
    required: kind === "cloud" && !key,
    placeholder: key ? "Leave empty to keep the stored key" : kind === "custom" ? "If it needs one" : undefined,
    hint: [
      "BOR stores it, and sends it to this provider alone. ",
      keyUrl && h("a", { href: keyUrl, ...NEW_TAB }, `Get a key from ${label}`),
    ],
  });
}

function ModelForm({ draft, found }: Checked, onConnected: () => void, onBack: () => void): HTMLElement {
  const { name, label } = draft.provider;
  const models = found?.models ?? [];
  const current = untracked(status.value)?.model;
  const model = state(models.find((one) => one.model === current)?.model ?? found?.suggested ?? "");
  const options = models.map((one) => ({ value: one.model, label: withoutProvider(one.model) }));
  const hint = (): string => models.flatMap((one) => (one.model === model.get() ? describeModel(one) : [])).join();
  const onSubmit = (): Promise<void> =>
    saveProvider(draft, models.length > 0 ? model.get() : `${name}/${model.get().trim()}`).then(onConnected);
  const field =
    models.length > 0
      ? Select({ label: "Model", value: model, options, hint })
      : TextField({ label: "Model", value: model, required: true, hint: "Its name, as the provider spells it." });
  queueMicrotask(() => field.querySelector<HTMLElement>("select, input")?.focus());
  const who = label === OTHER.label ? "The provider" : label;
  return Form(
    { onSubmit },
    found &&
      (models.length > 0
        ? Notice({ tone: "success" }, `${who} answered. Choose a model; you can change it at any time.`)
        : Notice({ tone: "warning" }, `${who} answered, but lists no model. Download one there, or name one here.`)),
    field,
    Actions(
      Button({ label: "Back", variant: "ghost", onClick: onBack }),
      Button({ label: "Use this model", variant: "primary", submit: true }),
    ),
  );
}

function unusedName(known: readonly ProviderView[]): string {
  for (let number = 1; ; number++) {
    const name = number === 1 ? "custom" : `custom${number}`;
    if (!known.some((provider) => provider.name === name)) return name;
  }
}
