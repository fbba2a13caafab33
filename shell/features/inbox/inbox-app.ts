import type { Approval } from "../../../server/bus/approvals.ts";
import { ApprovalCard } from "../../controls/approval-card.ts";
import { Button } from "../../controls/button.ts";
import { RemoteView } from "../../controls/remote-view.ts";
import { toast } from "../../controls/toast.ts";
import { Empty } from "../../controls/views.ts";
import { type Child, each, h, when } from "../../kernel/dom.ts";
import { state } from "../../kernel/reactive.ts";
import { loadJobName } from "../schedule/store.ts";
import { NotificationCard } from "./notification-card.ts";
import { loadInbox, markAllRead, waitingApprovals } from "./store.ts";
import "./inbox.css";

const PAGE = 50;

export function InboxApp(): Child {
  const limit = state(PAGE);
  const inbox = loadInbox(limit.get);
  const unread = (): number => inbox.value()?.unread ?? 0;
  return [
    h(
      "div",
      { className: "toolbar" },
      h("span", { className: "grow muted" }, () => (unread() > 0 ? `${unread()} unread` : "All read")),
      AlertsButton(),
      Button({
        label: "Mark all read",
        icon: "check",
        small: true,
        disabled: () => unread() === 0,
        onClick: markAllRead,
      }),
    ),
    h(
      "div",
      { className: "page inbox" },
      each(waitingApprovals, ({ id }) => id, WaitingApproval),
      RemoteView(inbox, (listing) => [
        each(
          () => listing().notifications,
          ({ id }) => id,
          NotificationCard,
        ),
        when(
          () => listing().notifications.length >= limit.get(),
          () => Button({ label: "Show older", onClick: () => limit.update((count) => count + PAGE) }),
        ),
        when(
          () => listing().notifications.length + waitingApprovals().length === 0,
          () =>
            Empty({
              icon: "inbox",
              title: "Nothing here yet",
              text: "Reminders, the results of jobs and their questions arrive here.",
            }),
        ),
      ]),
    ),
  ];
}

function WaitingApproval(approval: Approval): HTMLElement {
  const job = loadJobName(approval.jobId);
  return h("div", {}, () => ApprovalCard(approval, job.value() && `The job “${job.value()}” waits for you`));
}

/** The browser lets a page ask only after a click. */
function AlertsButton(): Child {
  const permission = state(globalThis.Notification?.permission);
  async function ask(): Promise<void> {
    permission.set(await Notification.requestPermission());
    if (permission.get() === "denied")
      toast("The browser blocks alerts from this site. Its site settings can allow them.");
  }
  return when(
    () => permission.get() === "default",
    () => Button({ label: "Turn on alerts", icon: "bell", small: true, onClick: ask }),
  );
}
