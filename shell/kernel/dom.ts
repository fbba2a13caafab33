// Makes real DOM. A function in a prop or a child is a live binding, and a string is always text.
import { hasRoom, spend } from "./pace.ts";
import { derived, effect, onDispose, Scope, untracked } from "./reactive.ts";
import { sameData } from "./same-data.ts";

export type Live<T> = T | (() => T);
export type Child = Node | string | number | false | null | undefined | readonly Child[] | (() => Child);

type LiveStrings = Record<string, Live<string | undefined>>;
type NotAProp = `on${string}` | "style" | "dataset" | "innerHTML" | "outerHTML" | "srcdoc";

export type Props<E> = { [K in Exclude<keyof E, NotAProp>]?: Live<E[K] | undefined> } & {
  [K in keyof HTMLElementEventMap as `on${K}`]?: (event: HTMLElementEventMap[K] & { currentTarget: E }) => unknown;
} & {
  /** By CSS name, such as `max-width` or `--hue`. */
  style?: LiveStrings;
  dataset?: LiveStrings;
  /** For what has no writable property, such as `aria-controls` or `list`. */
  attrs?: LiveStrings;
};

export function read<T>(value: Live<T>): T {
  return typeof value === "function" ? (value as () => T)() : value;
}

function bind<T>(value: Live<T>, apply: (value: T) => void): void {
  if (typeof value === "function") effect(() => apply(read(value)));
  else if (value !== undefined) apply(value);
}

function bindAttributes(element: Element, attributes: LiveStrings): void {
  for (const [name, value] of Object.entries(attributes)) {
    bind(value, (text) => (text === undefined ? element.removeAttribute(name) : element.setAttribute(name, text)));
  }
}

function setProperty(element: HTMLElement, name: string, value: unknown): void {
  const current: unknown = Reflect.get(element, name);
  // Writing a field's own value back would move its caret and end an input method's composition.
  if (name === "value" && current === value && "selectionStart" in element) return;
  if (value === undefined && typeof current === "string" && name !== "value" && element.hasAttribute(name)) {
    element.removeAttribute(name);
  } else if (value !== undefined || (current !== "" && typeof current !== "number")) {
    Reflect.set(element, name, value ?? (name.startsWith("aria") || name === "role" ? null : ""));
  }
}

export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  props: Props<HTMLElementTagNameMap[Tag]> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  spend(1);
  // Children come first, since a select takes only a value that one of its options has.
  append(element, children);
  const { style, dataset, attrs, ...rest }: Props<HTMLElement> = props as Props<HTMLElement>;
  for (const [name, value] of Object.entries(rest)) {
    if (!name.startsWith("on")) bind<unknown>(value, (next) => setProperty(element, name, next));
    else if (value) element.addEventListener(name.slice(2), value as EventListener);
  }
  for (const [name, value] of Object.entries(style ?? {})) {
    bind(value, (text) => element.style.setProperty(name, text ?? null));
  }
  for (const [name, value] of Object.entries(dataset ?? {})) {
    bind(value, (text) => (text === undefined ? delete element.dataset[name] : (element.dataset[name] = text)));
  }
  if (attrs) bindAttributes(element, attrs);
  return element;
}

export function svg(tag: keyof SVGElementTagNameMap, attributes: LiveStrings, ...children: Child[]): SVGElement {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  spend(1);
  bindAttributes(element, attributes);
  append(element, children);
  return element;
}

export function append(parent: ParentNode, child: Child): void {
  if (child === false || child === null || child === undefined) return;
  if (typeof child === "string" || child instanceof Node) parent.append(child);
  else if (typeof child === "number") parent.append(String(child));
  else if (typeof child === "function") appendLive(parent, child);
  else for (const each of child) append(parent, each);
}

/** The content lives between two text nodes, and plain text in the first of them. */
function appendLive(parent: ParentNode, render: () => Child): void {
  const [start, end] = [new Text(), new Text()];
  parent.append(start, end);
  effect(() => {
    const content = render();
    const isText = typeof content === "string" || typeof content === "number";
    while (start.nextSibling && start.nextSibling !== end) start.nextSibling.remove();
    start.data = isText ? String(content) : "";
    if (isText || !content) return;
    const fragment = new DocumentFragment();
    append(fragment, content);
    end.before(fragment);
  });
}

type Falsy = false | 0 | "" | null | undefined;

/** Shows `view` while the value is truthy, and builds it anew only when the value changes. Pass a boolean to keep it. */
export function when<T>(value: () => T | Falsy, view: (value: T) => Child, otherwise?: () => Child): Child {
  const current = derived(() => value() || undefined, sameData);
  return () => {
    const shown = current();
    return untracked(() => (shown ? view(shown) : otherwise?.()));
  };
}

/** Builds a view in the first frame that has room for it. */
export function paced(view: () => Child): Child {
  let isDue = false;
  return when(() => (isDue ||= hasRoom()), view);
}

interface Row<T> {
  item: T;
  element: Element;
  scope: Scope;
}

/**
 * A keyed list. A row is built once, and again only if its item's data changes. Rows that stay in order never move.
 * Those that the frame has no room for follow in the next ones.
 */
export function each<T>(
  items: () => readonly T[],
  keyOf: (item: T) => string | number,
  view: (item: T) => Element,
): Child {
  const start = new Text();
  const fragment = new DocumentFragment();
  fragment.append(start);
  const rows = new Map<string | number, Row<T>>();
  function drop(key: string | number, { scope, element }: Row<T>): void {
    rows.delete(key);
    scope.dispose();
    element.remove();
  }
  onDispose(() => {
    for (const row of rows.values()) row.scope.dispose();
  });
  effect(() => {
    const wanted = new Map(items().map((item) => [keyOf(item), item]));
    for (const [key, row] of rows) if (!wanted.has(key)) drop(key, row);
    let previous: ChildNode = start;
    let built = 0;
    for (const [key, item] of wanted) {
      let row = rows.get(key);
      // One row is always built, so that a large drawing elsewhere never holds back a toast or an approval.
      if (!(row && sameData(row.item, item)) && (built++ === 0 || hasRoom())) {
        if (row) drop(key, row);
        row = buildRow(item, view);
        rows.set(key, row);
      }
      if (!row) continue;
      if (previous.nextSibling !== row.element) previous.after(row.element);
      previous = row.element;
    }
  });
  return fragment;
}

function buildRow<T>(item: T, view: (item: T) => Element): Row<T> {
  const scope = new Scope();
  return { item, scope, element: scope.run(() => view(item)) };
}

/** Listens until the current scope ends. */
export function listen<E extends Event = Event>(
  target: EventTarget,
  type: string,
  listener: (event: E) => void,
  options?: AddEventListenerOptions,
): void {
  target.addEventListener(type, listener as EventListener, options);
  onDispose(() => target.removeEventListener(type, listener as EventListener, options));
}

/** Calls back with the element's first size and each later one, until the current scope ends. */
export function onResize(element: Element, callback: () => void): void {
  const observer = new ResizeObserver(callback);
  observer.observe(element);
  onDispose(() => observer.disconnect());
}

let lastId = 0;

/** An id that ties a label or an ARIA attribute to an element. */
export function uniqueId(): string {
  return `id-${++lastId}`;
}

/** The topmost modal, or else the page. Whatever is outside it is inert. */
export function topmostLayer(): Element {
  return [...document.querySelectorAll("dialog:modal")].at(-1) ?? document.body;
}
