// The parts that screens are made of.
import { type Child, each, h, type Live, when } from "../kernel/dom.ts";
import { Icon, type IconName, isIconName } from "./icon.ts";
import { attempt } from "./toast.ts";

export type Tone = "plain" | "accent" | "success" | "warning" | "danger";

export function Spinner(label: string = "Loading"): HTMLElement {
  return h("span", { className: "spinner", role: "img", ariaLabel: label });
}

export function Badge(text: Child, tone: Live<Tone> = "plain"): HTMLElement {
  return h("span", { className: "badge", dataset: { tone } }, text);
}

/** One of our icons by name, or else text such as an emoji. */
export function Glyph(icon: string): Element {
  return isIconName(icon) ? Icon(icon) : h("span", { className: "glyph", ariaHidden: "true" }, icon);
}

export function Notice({ tone = "plain" }: { tone?: Tone }, ...children: Child[]): HTMLElement {
  const icon = tone === "danger" || tone === "warning" ? "alert" : tone === "success" ? "check" : "info";
  return h(
    "div",
    { className: "notice", role: tone === "danger" ? "alert" : undefined, dataset: { tone } },
    Icon(icon),
    h("div", {}, children),
  );
}

/** A notice with buttons, which move under its text when they do not fit beside it. */
export function Banner(tone: Tone, text: Child, ...actions: Child[]): HTMLElement {
  return Notice({ tone }, h("div", { className: "row wrap" }, h("span", { className: "banner-text" }, text), actions));
}

export interface EmptyProps {
  icon: IconName;
  title: string;
  /** Says how things get here. */
  text?: Child;
  action?: Child;
}

export function Empty({ icon, title, text, action }: EmptyProps): HTMLElement {
  return h("div", { className: "empty" }, Icon(icon), h("strong", {}, title), text && h("p", {}, text), action);
}

export function Section(props: { title: string; text?: Child; actions?: Child }, ...children: Child[]): HTMLElement {
  const heading = h(
    "div",
    { className: "grow" },
    h("h3", {}, props.title),
    props.text && h("p", { className: "hint" }, props.text),
  );
  return h(
    "section",
    { className: "section stack" },
    h("div", { className: "row wrap section-head" }, heading, props.actions),
    children,
  );
}

export interface ListRowProps {
  icon?: string;
  title: Child;
  detail?: Child;
  actions?: Child;
  /** Makes the row's icon and text a button. */
  onOpen?: () => unknown;
}

export function ListRow({ icon, title, detail, actions, onOpen }: ListRowProps): HTMLElement {
  const content = [
    icon && Glyph(icon),
    h(
      "span",
      { className: "grow" },
      h("span", { className: "list-title" }, title),
      detail && h("span", { className: "hint" }, detail),
    ),
  ];
  return h(
    "li",
    { className: "list-row" },
    onOpen
      ? h("button", { type: "button", className: "list-main", onclick: () => attempt(onOpen) }, content)
      : h("div", { className: "list-main" }, content),
    actions,
  );
}

export interface ListProps<T> {
  key: (item: T) => string | number;
  /** An `li`, usually a `ListRow`. */
  row: (item: T) => Element;
  empty: EmptyProps | (() => Child);
}

export function List<T>(items: () => readonly T[], { key, row, empty }: ListProps<T>): Child {
  return when(
    () => items().length > 0,
    () => h("ul", { className: "list" }, each(items, key, row)),
    () => (typeof empty === "function" ? empty() : Empty(empty)),
  );
}
