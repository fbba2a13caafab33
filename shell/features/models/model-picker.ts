import type { ModelsView } from "../../../server/features/models/views.ts";
import { Button } from "../../controls/button.ts";
import { openDialog } from "../../controls/dialog.ts";
import { optionList } from "../../controls/option-list.ts";
import { RemoteView } from "../../controls/remote-view.ts";
import { Notice } from "../../controls/views.ts";
import { matching } from "../../controls/words.ts";
import { type Child, h, when } from "../../kernel/dom.ts";
import { derived, state } from "../../kernel/reactive.ts";
import { patchConfig, status } from "../../link/config.ts";
import { describeModel, withoutProvider } from "./labels.ts";
import { loadChatModel, modelList, setChatModel } from "./store.ts";
import "./models.css";

/** A model's name, or `null` for the default. */
interface Choice {
  model: string | null;
  detail: string;
}

const MAX_SHOWN = 100;
/** More than fits beside the send button on a phone. */
const TOO_LONG = /^(.{22}).{2,}/;

/** Resolves with `undefined` when the owner closes it without a choice. */
export function pickModel(title: string, { offersDefault = false } = {}): Promise<string | null | undefined> {
  return openDialog<string | null>({ title }, (close) => {
    const list = modelList();
    const query = state("");
    const options = derived(() => choicesFor(list.value(), query.get().trim(), offersDefault));
    const choices = optionList<Choice>({
      label: "Models",
      query: query.get,
      options,
      view: ({ model, detail }) => [
        h("strong", { className: "truncate" }, model ?? "The default"),
        h("span", { className: "hint" }, detail),
      ],
      onPick: ({ model }) => close(model),
    });
    const field: HTMLInputElement = h("input", {
      ariaLabel: "Search models",
      placeholder: "Search, or type provider/model",
      attrs: choices.fieldAttrs,
      oninput: () => query.set(field.value),
      onkeydown: (event) => event.key !== "Tab" && choices.takeKey(event),
    });
    const Remarks = (view: () => ModelsView): Child => [
      view().faults.map((fault) => Notice({ tone: "warning" }, fault)),
      () =>
        options().length === 0 && h("p", { className: "hint" }, "No model matches. Providers are added in Settings."),
    ];
    return h("div", { className: "stack model-picker" }, field, choices.element, RemoteView(list, Remarks));
  });
}

function choicesFor(view: ModelsView | undefined, query: string, offersDefault: boolean): Choice[] {
  const { models = [], current = "" } = view ?? {};
  const matches = matching(models, query, ({ model, name }) => `${model} ${name ?? ""}`);
  const isUnlisted = /^[^/\s]+\/\S+$/.test(query) && !models.some(({ model }) => model === query);
  return [
    ...(offersDefault && query === "" ? [{ model: null, detail: current }] : []),
    ...matches.slice(0, MAX_SHOWN).map((match) => ({ model: match.model, detail: describeModel(match) })),
    ...(isUnlisted ? [{ model: query, detail: "Not in a provider's list" }] : []),
  ];
}

/** A chat that has begun gets a model of its own. Before that, the choice is the default for all. */
export async function chooseModelFor(chatId: string | undefined): Promise<void> {
  const model = await pickModel(chatId ? "Model for this chat" : "Default model", { offersDefault: Boolean(chatId) });
  if (model === undefined) return;
  await (chatId ? setChatModel(chatId, model) : patchConfig({ model }));
}

export function ChatModelButton({ chatId }: { chatId?: string }): Child {
  const own = loadChatModel(chatId);
  return when(
    () => own.value() ?? status.value()?.model,
    (model) =>
      h(
        "span",
        { className: "model-button", title: `${model}. Click to choose another model.` },
        Button({
          label: withoutProvider(model).replace(TOO_LONG, "$1…"),
          icon: "chip",
          variant: "ghost",
          small: true,
          onClick: () => chooseModelFor(chatId),
        }),
      ),
  );
}
