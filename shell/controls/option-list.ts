import { type Child, h, type Props, uniqueId } from "../kernel/dom.ts";
import { effect, state } from "../kernel/reactive.ts";
import { stepIndex } from "./menu.ts";

export interface OptionListProps<T> {
  label: string;
  /** What is typed. The choice returns to the top when it changes, and stays when more options arrive. */
  query: () => string;
  options: () => readonly T[];
  view: (option: T) => Child;
  onPick: (option: T) => unknown;
}

export interface OptionList {
  element: HTMLElement;
  /** The attributes of the text field that steers the list. */
  fieldAttrs: NonNullable<Props<HTMLElement>["attrs"]>;
  /** Handles the arrows and Enter, and says whether it did. */
  takeKey: (event: KeyboardEvent) => boolean;
}

/** Choices under a text field, which keeps the focus. */
export function optionList<T>({ label, query, options, view, onPick }: OptionListProps<T>): OptionList {
  const id = uniqueId();
  const chosen = state(0);
  effect(() => {
    query();
    chosen.set(0);
  });
  effect(() => chosen.get() >= options().length && chosen.set(0));
  const Option = (option: T, index: number): HTMLElement =>
    h(
      "li",
      {
        id: `${id}-${index}`,
        role: "option",
        ariaSelected: () => String(chosen.get() === index),
        onpointermove: () => chosen.set(index),
        onmousedown: (event) => event.preventDefault(),
        onclick: () => onPick(option),
      },
      view(option),
    );
  const isEmpty = (): boolean => options().length === 0;
  const element = h("ul", { id, className: "option-list", role: "listbox", ariaLabel: label, hidden: isEmpty }, () =>
    options().map(Option),
  );

  function takeKey(event: KeyboardEvent): boolean {
    if (isComposing(event)) return false;
    const option = options()[chosen.get()];
    const next = event.key.startsWith("Arrow") ? stepIndex(event.key, chosen.get(), options().length) : undefined;
    if (next !== undefined) {
      chosen.set(next);
      element.children[next]?.scrollIntoView({ block: "nearest" });
    } else if (option !== undefined && (event.key === "Enter" || event.key === "Tab") && !event.shiftKey)
      onPick(option);
    else return false;
    event.preventDefault();
    return true;
  }

  const fieldAttrs = {
    "aria-autocomplete": "list",
    "aria-controls": id,
    "aria-activedescendant": () => (isEmpty() ? undefined : `${id}-${chosen.get()}`),
  };
  return { element, fieldAttrs, takeKey };
}

/** Whether a key belongs to an input method. Safari ends the composition before it reports the Enter that ends it. */
export const isComposing = (event: KeyboardEvent): boolean => event.isComposing || event.keyCode === 229;
