import type { ChatRow } from "../../server/features/chats/views.ts";
import { chatMenu } from "../chat/chat-menu.ts";
import { recentChats } from "../chat/store.ts";
import { IconButton } from "../controls/button.ts";
import { DAY_MS, everyMinute } from "../controls/format.ts";
import { Icon, type IconName } from "../controls/icon.ts";
import { MenuButton } from "../controls/menu.ts";
import { RemoteView } from "../controls/remote-view.ts";
import { type Child, each, h, when } from "../kernel/dom.ts";
import { isNarrow } from "../kernel/media.ts";
import { derived, effect, onDispose } from "../kernel/reactive.ts";
import { stored } from "../kernel/stored.ts";
import { presenceName } from "../link/config.ts";
import { chatAddress, currentChatId, isDrawerOpen, openChat } from "../navigation.ts";
import { openApp } from "../windows/store.ts";
import { describeMood, mood, moodOf } from "./mood.ts";
import { Orb } from "./orb.ts";
import { openPalette } from "./palette.ts";
import "./sidebar.css";

const SHORTCUT = /Mac|iPhone|iPad/.test(navigator.userAgent) ? "⌘K" : "Ctrl K";

const choice = stored("sidebar");

export const isSidebarBeside = (): boolean => !isNarrow() && choice.get() !== "hidden";

export function toggleSidebar(): void {
  if (isNarrow()) isDrawerOpen.update((isOpen) => !isOpen);
  else choice.update((last) => (last ? "" : "hidden"));
}

export const isDrawerShown = derived(() => isNarrow() && isDrawerOpen.get());

export function Sidebar(): Child {
  const Action = (icon: IconName, label: string, run: () => unknown, hint?: string): HTMLElement =>
    h(
      "button",
      {
        type: "button",
        className: "sidebar-action",
        onclick() {
          isDrawerOpen.set(false);
          return run();
        },
      },
      Icon(icon),
      h("span", { className: "grow" }, label),
      hint && h("kbd", { ariaHidden: "true" }, hint),
    );
  const hide = IconButton({ label: "Hide the sidebar", icon: "sidebar", small: true, onClick: toggleSidebar });
  effect(() => {
    if (!isDrawerShown()) return;
    const opener = document.activeElement;
    queueMicrotask(() => hide.focus());
    onDispose(() => queueMicrotask(() => opener instanceof HTMLElement && opener.focus()));
  });
  return [
    when(isDrawerShown, () => h("div", { className: "scrim", onclick: toggleSidebar })),
    h(
      "nav",
      {
        className: "sidebar",
        ariaLabel: "Chats",
        hidden: () => !isSidebarBeside() && !isDrawerShown(),
        onkeydown: (event) => event.key === "Escape" && isDrawerOpen.set(false),
      },
      h(
        "div",
        { className: "presence" },
        Orb(mood),
        h(
          "p",
          { className: "grow" },
          h("strong", { className: "truncate" }, presenceName),
          h("span", { className: "hint" }, () => describeMood(mood())),
        ),
        hide,
      ),
      Action("plus", "New chat", () => openChat()),
      Action("search", "Search", openPalette, SHORTCUT),
      h("div", { className: "sidebar-chats" }, RemoteView(recentChats, ChatList)),
      Action("list", "All chats", () => openApp("history")),
    ),
  ];
}

function periodOf({ updatedAt }: ChatRow): string {
  const daysAgo = Math.round((new Date().setHours(0, 0, 0, 0) - new Date(updatedAt).setHours(0, 0, 0, 0)) / DAY_MS);
  return daysAgo <= 0 ? "Today" : daysAgo === 1 ? "Yesterday" : daysAgo < 7 ? "This week" : "Earlier";
}

function ChatList(chats: () => ChatRow[]): Child {
  const rows = () => {
    everyMinute();
    const periods = chats().map(periodOf);
    return chats().map(({ id, title }, index) => ({
      id,
      title,
      period: periods[index] === periods[index - 1] ? undefined : periods[index],
    }));
  };
  return when(
    () => chats().length > 0,
    () =>
      h(
        "ul",
        { className: "list" },
        each(rows, ({ id }) => id, ChatLink),
      ),
    () => h("p", { className: "hint sidebar-period" }, "Your chats will be listed here."),
  );
}

function ChatLink({ id, title, period }: { id: string; title: string; period?: string }): HTMLElement {
  const activity = derived(() => (["thinking", "working", "waiting"].includes(moodOf(id)) ? moodOf(id) : undefined));
  const link = h(
    "a",
    {
      href: chatAddress(id),
      ariaCurrent: () => (currentChatId() === id ? "page" : null),
      onclick(event) {
        if (event.ctrlKey || event.metaKey || event.shiftKey) return;
        event.preventDefault();
        openChat(id);
      },
    },
    when(activity, (now) =>
      h("span", { className: "activity-dot", role: "img", ariaLabel: describeMood(now), dataset: { mood: now } }),
    ),
    h("span", { className: "truncate" }, title || "Untitled"),
  );
  return h(
    "li",
    {},
    period && h("p", { className: "hint sidebar-period" }, period),
    h(
      "div",
      { className: "chat-link" },
      link,
      MenuButton({ label: `Menu of ${title}`, items: () => chatMenu(id, title) }),
    ),
  );
}
