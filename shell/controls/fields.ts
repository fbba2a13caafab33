import { type Child, each, h, type Live, type Props, read, uniqueId, when } from "../kernel/dom.ts";
import { derived, effect, state } from "../kernel/reactive.ts";
import { sameData } from "../kernel/same-data.ts";
import { messageOf } from "../link/api.ts";
import { Icon } from "./icon.ts";
import { attempt } from "./toast.ts";
import { Notice } from "./views.ts";

/** A `State`, or any other pair. A `set` that fails becomes a toast. */
export interface Binding<T> {
  get: () => T;
  set: (value: T) => unknown;
}

interface Labelled {
  label: string;
  hint?: Child;
}

export interface Option<T extends string = string> {
  value: T;
  label: string;
}

/** Puts a label above any control, and a hint below it. */
export function Field({ label, hint }: Labelled, control: HTMLElement): HTMLElement {
  control.id ||= uniqueId();
  const hintId = uniqueId();
  if (hint) control.setAttribute("aria-describedby", hintId);
  return h(
    "div",
    { className: "field" },
    h("label", { htmlFor: control.id }, label),
    control,
    hint && h("p", { className: "hint", id: hintId }, hint),
  );
}

type TextProps<E> = Labelled & { value: Binding<string> } & Omit<Props<E>, "value" | "label">;

/** Other props, such as `type`, `placeholder` and `required`, go to the input. */
export function TextField({ label, hint, value, ...props }: TextProps<HTMLInputElement>): HTMLElement {
  const input: HTMLInputElement = h("input", {
    autocomplete: "off",
    ...props,
    value: value.get,
    oninput: () => value.set(input.value),
  });
  return Field({ label, hint }, input);
}

export function TextArea({ label, hint, value, ...props }: TextProps<HTMLTextAreaElement>): HTMLElement {
  const area: HTMLTextAreaElement = h("textarea", {
    rows: 4,
    ...props,
    value: value.get,
    oninput: () => value.set(area.value),
  });
  return Field({ label, hint }, area);
}

interface ChoiceProps<T extends string> extends Labelled {
  value: Binding<T>;
  options: Live<readonly Option<T>[]>;
}

export function Select<T extends string>({ label, hint, value, options }: ChoiceProps<T>): HTMLElement {
  const offered = derived(() => read(options), sameData);
  const select: HTMLSelectElement = h("select", { onchange: () => attempt(() => value.set(select.value as T)) });
  effect(() => {
    select.replaceChildren(...offered().map((option) => h("option", { value: option.value }, option.label)));
    effect(() => {
      select.value = value.get();
    });
  });
  return Field({ label, hint }, select);
}

/** An unseen radio button that covers the label it is put in. */
export function Radio(group: string, isChosen: () => boolean, choose: () => unknown): HTMLElement {
  return h("input", {
    type: "radio",
    className: "radio",
    name: group,
    checked: isChosen,
    onchange: () => attempt(choose),
  });
}

/** A row of choices, of which one is on. It also serves as tabs. */
export function Segmented<T extends string>({ label, value, options }: ChoiceProps<T>): HTMLElement {
  const name = uniqueId();
  const Segment = (option: Option<T>): HTMLElement =>
    h(
      "label",
      {},
      Radio(
        name,
        () => value.get() === option.value,
        () => value.set(option.value),
      ),
      option.label,
    );
  return h(
    "div",
    { className: "segmented", role: "radiogroup", ariaLabel: label },
    each(
      () => read(options),
      (option) => option.value,
      Segment,
    ),
  );
}

export function Toggle({ label, hint, value }: Labelled & { value: Binding<boolean> }): HTMLElement {
  const input: HTMLInputElement = h("input", {
    type: "checkbox",
    role: "switch",
    checked: value.get,
    async onchange() {
      await attempt(() => value.set(input.checked));
      input.checked = value.get();
    },
  });
  return h(
    "label",
    { className: "toggle" },
    input,
    h("span", {}, label, hint && h("small", { className: "hint" }, hint)),
  );
}

export function SearchField({ label, value }: { label: string; value: Binding<string> }): HTMLElement {
  const input: HTMLInputElement = h("input", {
    type: "search",
    ariaLabel: label,
    placeholder: label,
    value: value.get,
    oninput: () => value.set(input.value),
  });
  return h("div", { className: "search-field" }, Icon("search"), input);
}

/** Shows progress on its submit button, and a failure above its last child, which should hold the buttons. */
export function Form({ onSubmit }: { onSubmit: () => unknown }, ...children: Child[]): HTMLFormElement {
  const problem = state("");
  const isBusy = state(false);
  async function submit(event: Event): Promise<void> {
    event.preventDefault();
    if (isBusy.get()) return;
    problem.set("");
    isBusy.set(true);
    try {
      await onSubmit();
    } catch (error) {
      problem.set(messageOf(error));
    }
    isBusy.set(false);
  }
  return h(
    "form",
    { className: "stack", ariaBusy: () => String(isBusy.get()), onsubmit: submit },
    children.slice(0, -1),
    when(problem.get, (text) => Notice({ tone: "danger" }, text)),
    children.at(-1),
  );
}
