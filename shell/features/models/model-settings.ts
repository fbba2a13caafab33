import type { ProviderView } from "../../../server/features/models/views.ts";
import { Button, IconButton } from "../../controls/button.ts";
import { confirmDialog, openDialog, promptDialog } from "../../controls/dialog.ts";
import { Segmented } from "../../controls/fields.ts";
import { RemoteView } from "../../controls/remote-view.ts";
import { List, ListRow, Section } from "../../controls/views.ts";
import { type Child, h, when } from "../../kernel/dom.ts";
import { derived } from "../../kernel/reactive.ts";
import { config, patchConfig, status } from "../../link/config.ts";
import { ConnectModel } from "./connect-model.ts";
import { editModelDetails } from "./model-details.ts";
import { chooseModelFor, pickModel } from "./model-picker.ts";
import { providers, removeProvider } from "./store.ts";

const EFFORTS = ["Default", "Off", "Low", "Medium", "High"].map((label, index) => ({
  label,
  value: index === 0 ? "" : label.toLowerCase(),
}));
const KEY_PLACES = { environment: "key from the environment", stored: "key stored" };

export function ModelSettings(): Child {
  return RemoteView(providers, (all) => {
    const enabled = derived(() => all().filter((provider) => provider.enabled));
    return when(
      () => enabled().length > 0,
      () => [DefaultModel(), Providers(enabled), Effort(), Fallbacks(), ImageModel()],
      () => Section({ title: "Connect a model" }, ConnectModel({ onConnected: providers.reload })),
    );
  });
}

function DefaultModel(): HTMLElement {
  return Section({
    title: "Default model",
    text: () => status.value()?.model ?? "None is chosen.",
    actions: [
      when(
        () => status.value()?.model,
        (model) => Button({ label: "Details", variant: "ghost", onClick: () => editModelDetails(model) }),
      ),
      Button({ label: "Change", onClick: () => chooseModelFor(undefined) }),
    ],
  });
}

function openConnect(provider?: ProviderView): void {
  void openDialog({ title: provider?.label ?? "Add a provider" }, (close) =>
    ConnectModel({ name: provider?.name, onConnected: close }),
  );
}

function Providers(enabled: () => ProviderView[]): HTMLElement {
  async function remove(provider: ProviderView): Promise<void> {
    const text = provider.key === "stored" ? "Its stored key is deleted. Your chats stay." : "Your chats stay.";
    if (await confirmDialog({ title: `Remove ${provider.label}?`, text, action: "Remove", danger: true })) {
      await removeProvider(provider);
    }
  }
  const row = (provider: ProviderView): HTMLElement =>
    ListRow({
      icon: provider.kind === "local" ? "device" : "globe",
      title: provider.label,
      detail: [provider.baseUrl, provider.key && KEY_PLACES[provider.key]].filter(Boolean).join(" · "),
      actions: [
        IconButton({ label: `Edit ${provider.label}`, icon: "edit", onClick: () => openConnect(provider) }),
        // A preset's key in the environment would enable it again at once.
        !(provider.kind === "cloud" && provider.key === "environment") &&
          IconButton({ label: `Remove ${provider.label}`, icon: "trash", onClick: () => remove(provider) }),
      ],
    });
  return Section(
    { title: "Providers", actions: Button({ label: "Add a provider", icon: "plus", onClick: () => openConnect() }) },
    List(enabled, { key: ({ name }) => name, row, empty: () => false }),
  );
}

function Effort(): HTMLElement {
  const value = {
    get: (): string => config.value()?.reasoningEffort ?? "",
    set: (effort: string) => patchConfig({ reasoningEffort: effort || null }),
  };
  return Section(
    { title: "Reasoning effort", text: "More effort is slower and costs more. A model that cannot reason ignores it." },
    h("div", { className: "row" }, Segmented({ label: "Reasoning effort", value, options: EFFORTS })),
  );
}

function Fallbacks(): HTMLElement {
  const fallbacks = (): string[] => [...new Set(config.value()?.fallbackModels)];
  async function add(): Promise<void> {
    const model = await pickModel("Add a fallback");
    if (model) await patchConfig({ fallbackModels: [...new Set([...fallbacks(), model])] });
  }
  const remove = (model: string): Promise<void> =>
    patchConfig({ fallbackModels: fallbacks().filter((other) => other !== model) });
  const row = (model: string): HTMLElement =>
    ListRow({
      icon: "chip",
      title: model,
      onOpen: () => editModelDetails(model),
      actions: IconButton({ label: `Remove ${model}`, icon: "close", onClick: () => remove(model) }),
    });
  return Section(
    {
      title: "Fallbacks",
      text: "Tried in order when a model fails.",
      actions: Button({ label: "Add a fallback", icon: "plus", onClick: add }),
    },
    List(fallbacks, { key: (model) => model, row, empty: () => false }),
  );
}

function ImageModel(): HTMLElement {
  const current = (): string | undefined => config.value()?.imageModel;
  const onSubmit = (imageModel: string | null): Promise<void> => patchConfig({ imageModel });
  const change = (): unknown =>
    promptDialog({ title: "Image model", label: "Provider/model", value: current(), action: "Save", onSubmit });
  return Section({
    title: "Image model",
    text: () => current() ?? "The newest one of OpenAI or Gemini, when one of them is connected.",
    actions: [
      when(current, () => Button({ label: "Reset", variant: "ghost", onClick: () => onSubmit(null) })),
      Button({ label: "Choose", onClick: change }),
    ],
  });
}
