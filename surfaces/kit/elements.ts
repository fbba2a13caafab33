// Builds DOM for pages that have no type checker: a prop may be written as in HTML or as in the DOM.
import { Icon, isIconName } from "../../shell/controls/icon.ts";

export type Content = Node | string | number | boolean | null | undefined | readonly Content[];
export type Target = Element | string;

/** Their attribute gives only the initial state. */
const LIVE_PROPERTIES = new Set(["value", "checked", "selected", "indeterminate"]);

function nodesOf(content: Content): (Node | string)[] {
  if (content instanceof Node) return [content];
  if (Array.isArray(content)) return content.flatMap(nodesOf);
  return typeof content === "string" || typeof content === "number" ? [String(content)] : [];
}

/** Strings among the children are always text. The props may be left out. */
export function h(tag: string, props?: Record<string, unknown> | Content, ...children: Content[]): HTMLElement {
  const element = document.createElement(tag);
  const hasProps = typeof props === "object" && props !== null && !(props instanceof Node) && !Array.isArray(props);
  fill(element, hasProps ? children : [props as Content, children]);
  const entries = hasProps ? Object.entries(props) : [];
  // A value is set last, since a range clamps it to the `min` and `max` that it has then.
  entries.sort(([a], [b]) => Number(a === "value") - Number(b === "value"));
  for (const [name, value] of entries) if (value !== undefined && value !== null) setProp(element, name, value);
  return element;
}

function setProp(element: HTMLElement, name: string, value: NonNullable<unknown>): void {
  if (typeof value === "function") element.addEventListener(name.slice(2).toLowerCase(), value as EventListener);
  else if (name === "style" && typeof value === "object") setStyle(element, value);
  else if (name === "dataset") Object.assign(element.dataset, value);
  else if (name in element && (LIVE_PROPERTIES.has(name) || /[A-Z]/.test(name))) Reflect.set(element, name, value);
  else if (typeof value === "boolean" && !name.includes("-") && name in element) Reflect.set(element, name, value);
  else if (value !== false || name.startsWith("aria-")) element.setAttribute(name, value as string);
}

function setStyle({ style }: HTMLElement, rules: object): void {
  for (const [name, value] of Object.entries(rules)) {
    if (name.includes("-")) style.setProperty(name, value);
    else Reflect.set(style, name, value);
  }
}

function fill(element: Element, content: Content): void {
  const fragment = new DocumentFragment();
  for (const node of nodesOf(content)) fragment.append(node);
  element.replaceChildren(fragment);
}

export function elementOf(target: Target): Element {
  const element = typeof target === "string" ? document.querySelector(target) : target;
  if (element instanceof Element) return element;
  throw new Error(`There is no element ${JSON.stringify(target)}. Pass an element, or a selector such as "#list".`);
}

/** Replaces an element's content. The keyboard's focus returns to the control with the same `id` or `aria-label`. */
export function render(target: Target, ...content: Content[]): void {
  const element = elementOf(target);
  const focused = element.contains(document.activeElement) ? document.activeElement : null;
  fill(element, content);
  const key = ["id", "aria-label"].find((name) => focused?.getAttribute(name));
  const twin = key && element.querySelector(`[${key}="${CSS.escape(focused?.getAttribute(key) ?? "")}"]`);
  if (twin instanceof HTMLElement) twin.focus({ preventScroll: true });
}

export function escapeHtml(text: string | number | null | undefined): string {
  return String(text ?? "").replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function icon(name: string): HTMLElement {
  return h("kit-icon", { name });
}

/** `<kit-icon name="plus">`. An unknown name shows a sparkle, since a slip in decoration should not fail an app. */
export class KitIcon extends HTMLElement {
  static readonly observedAttributes = ["name"];

  attributeChangedCallback(_attribute: string, _before: string | null, name: string | null): void {
    this.replaceChildren(Icon(name && isIconName(name) ? name : "sparkle"));
  }
}
