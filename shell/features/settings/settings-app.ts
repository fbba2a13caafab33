import { Icon } from "../../controls/icon.ts";
import { Lazy } from "../../controls/remote-view.ts";
import { offered, type SettingsSection, type WindowHandle } from "../../feature.ts";
import { h, when } from "../../kernel/dom.ts";
import { derived, effect } from "../../kernel/reactive.ts";
import { openApp } from "../../windows/store.ts";
import "./settings.css";

export function SettingsApp({ argument }: WindowHandle): HTMLElement {
  const sections = offered((feature) => feature.settings).sort((a, b) => a.order - b.order);
  const current = derived(() => sections.find(({ id }) => id === argument()) ?? sections[0]);
  const Link = (section: SettingsSection): HTMLElement =>
    h(
      "button",
      {
        type: "button",
        ariaCurrent: () => (current() === section ? "page" : null),
        onclick: () => openApp("settings", section.id),
      },
      Icon(section.icon),
      section.title,
    );
  const nav = h("nav", { ariaLabel: "Settings" }, sections.map(Link));
  effect(() => {
    current();
    queueMicrotask(() => nav.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" }));
  });
  return h(
    "div",
    { className: "settings" },
    nav,
    when(current, ({ title, load }) =>
      h(
        "div",
        { className: "settings-pane", tabIndex: 0, role: "group", ariaLabel: title },
        h(
          "div",
          { className: "page" },
          h("h2", {}, title),
          Lazy(load, (view) => view()),
        ),
      ),
    ),
  );
}
