import { Icon } from "../controls/icon.ts";
import { openMenu } from "../controls/menu.ts";
import { Glyph } from "../controls/views.ts";
import { each, h, when } from "../kernel/dom.ts";
import { isPhone } from "../kernel/media.ts";
import { derived } from "../kernel/reactive.ts";
import * as store from "./store.ts";
import { dockMenuItem } from "./title-bar.ts";
import "./dock.css";

const MAX_BADGE = 99;

/** What is docked, open or asking for attention: system apps in their own order, then the others. */
function dockIds(): string[] {
  const { windows, dock } = store.layout();
  const others = [...dock, ...windows].map(({ id }) => id).sort();
  return [...new Set([...store.systemApps().map((app) => store.appWindowId(app.id)), ...others])].filter(
    (id) =>
      store.kindOf(id)?.look(store.keyOf(id)) &&
      (store.isDocked(id) || store.windowNamed(id) || store.appOf(id)?.badge?.()),
  );
}

export function Dock(): HTMLElement {
  const allApps: HTMLElement = h(
    "button",
    {
      type: "button",
      className: "dock-item",
      ariaLabel: "System apps",
      title: "System apps",
      ariaHasPopup: "menu",
      onclick: () =>
        openMenu(
          allApps,
          store.systemApps().map((app) => ({ label: app.title, icon: app.icon, run: () => store.openApp(app.id) })),
        ),
    },
    Icon("more"),
  );
  return h(
    "nav",
    { className: "dock", ariaLabel: "Dock" },
    when(isPhone, ChatItem),
    each(dockIds, (id) => id, DockItem),
    allApps,
  );
}

/** On a phone a window covers the chat, and this leads back. */
function ChatItem(): HTMLElement {
  const ariaCurrent = (): string | null => (store.shownWindows().length === 0 ? "true" : null);
  return h(
    "button",
    { type: "button", className: "dock-item", ariaLabel: "Chat", ariaCurrent, onclick: () => store.showOnPhone("") },
    Icon("chat"),
  );
}

function DockItem(id: string): HTMLElement {
  const look = derived(() => store.kindOf(id)?.look(store.keyOf(id)));
  const count = derived(() => store.appOf(id)?.badge?.() ?? 0);
  const isFront = (): boolean => store.shownWindows().at(-1)?.id === id;
  return h(
    "button",
    {
      type: "button",
      className: "dock-item",
      title: () => look()?.title,
      ariaLabel: () => `${look()?.title}${count() ? `, ${count()} new` : ""}`,
      ariaCurrent: () => (isFront() ? "true" : null),
      dataset: { open: () => (store.windowNamed(id) ? "" : undefined) },
      onclick: () => (isFront() ? store.minimiseWindow(id) : store.openWindow(id)),
      oncontextmenu(event) {
        event.preventDefault();
        openMenu(event, [
          dockMenuItem(id),
          store.windowNamed(id) && { label: "Close", icon: "close", run: () => store.closeWindow(id) },
        ]);
      },
    },
    () => Glyph(look()?.icon ?? "window"),
    when(count, (shown) => h("span", { className: "dock-badge" }, shown > MAX_BADGE ? `${MAX_BADGE}+` : shown)),
  );
}
