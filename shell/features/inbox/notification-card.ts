import type { Notification } from "../../../server/features/notifications/inbox.ts";
import { Button, IconButton } from "../../controls/button.ts";
import { formatDateTime, Time } from "../../controls/format.ts";
import { Markdown } from "../../controls/markdown.ts";
import { MenuButton, type MenuItem } from "../../controls/menu.ts";
import { Badge } from "../../controls/views.ts";
import { surfaceTitle } from "../../frame/askers.ts";
import { type Child, h } from "../../kernel/dom.ts";
import { openChat } from "../../navigation.ts";
import { openApp } from "../../windows/store.ts";
import { openSurface } from "../surfaces/store.ts";
import { deleteNotification, markRead, snooze } from "./store.ts";

const MORNING_HOUR = 9;

export function NotificationCard(notification: Notification): HTMLElement {
  const { id, title, body, at, read, late, failed, snoozedUntil, surfaceId, jobId, chatId } = notification;
  // Only a model's reply is Markdown. A service's result or an app's text is shown as it is.
  const Body = (): Child => (chatId && !failed ? Markdown(body) : h("p", { className: "notification-text" }, body));
  return h(
    "article",
    { className: "card notification", ariaLabel: title, dataset: { unread: read ? undefined : "" } },
    h(
      "div",
      { className: "row" },
      h("h3", { className: "grow" }, !read && h("span", { className: "visually-hidden" }, "Unread: "), title),
      failed && Badge("Failed", "danger"),
      late && Badge("Late", "warning"),
    ),
    body && h("div", { className: "notification-body", tabIndex: 0 }, Body()),
    h(
      "div",
      { className: "row wrap" },
      h(
        "span",
        { className: "grow hint" },
        snoozedUntil ? `Snoozed until ${formatDateTime(snoozedUntil)}` : Time(at),
        surfaceId && [" · ", () => surfaceTitle(surfaceId)],
      ),
      Openers(notification),
      !read && IconButton({ label: "Mark as read", icon: "check", small: true, onClick: () => markRead(id) }),
      MenuButton({ label: "Snooze", icon: "clock", items: () => snoozeChoices(id) }),
      MenuButton({
        label: "More",
        items: () => [
          jobId !== undefined && { label: "Show its job", icon: "calendar", run: () => openApp("schedule", jobId) },
          read && { label: "Mark as unread", icon: "inbox", run: () => markRead(id, false) },
          { label: "Delete", icon: "trash", danger: true, run: () => deleteNotification(id) },
        ],
      }),
    ),
  );
}

function Openers({ id, chatId, surfaceId, app }: Notification): Child {
  const [appId = "", argument] = app?.split(":") ?? [];
  const Opener = (label: string, open: () => void): HTMLElement =>
    Button({
      label,
      small: true,
      onClick() {
        open();
        return markRead(id);
      },
    });
  return [
    chatId && Opener("Reply", () => openChat(chatId)),
    surfaceId && Opener("Open app", () => openSurface(surfaceId)),
    app && Opener("Review", () => openApp(appId, argument)),
  ];
}

function snoozeChoices(id: string): MenuItem[] {
  const morning = new Date();
  morning.setHours(24 + MORNING_HOUR, 0, 0, 0);
  const choices = {
    "10 minutes": 10,
    "1 hour": 60,
    "Until tomorrow morning": (morning.getTime() - Date.now()) / 60_000,
  };
  return Object.entries(choices).map(([label, minutes]) => ({ label, run: () => snooze(id, minutes) }));
}
