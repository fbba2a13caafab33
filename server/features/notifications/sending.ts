import { callerName } from "../../bus/caller.ts";
import { s } from "../../bus/schema.ts";
import { parseStored } from "../../bus/schema-check.ts";
import { type CallContext, service } from "../../bus/service.ts";
import type { Host } from "../../extensions/host.ts";
import { isoNow } from "../../platform/clock.ts";
import { newId } from "../../platform/ids.ts";
import { type Inbox, linkFields, messageFields, type Notification, notificationSchema } from "./inbox.ts";

/** Reading or snoozing one is no later work that undo must spare. */
function keptForm(notification: Notification | undefined): string | undefined {
  return notification && JSON.stringify({ ...notification, read: false, snoozedUntil: undefined });
}

export function setUpSending({ bus, clock, history }: Host, inbox: Inbox): void {
  history.kinds.set("notification", {
    describe: () => "a notification",
    format: "bytes",
    read: (id) => keptForm(inbox.find(id)),
    write(id, content) {
      if (content) inbox.put(parseStored(notificationSchema, content, "The kept notification"));
      else inbox.remove(id);
    },
  });

  bus.register(
    service({
      uri: "bos://inbox/notifications/push",
      description: "Put a notification in the user's inbox now.",
      effect: "write",
      input: s.object(messageFields),
      tool: { name: "push_notification", tier: "core" },
      callers: ["surface", "mcp"],
      bridge: true,
      route: "POST /api/notifications",
      summary: ({ title }) => `Notify: ${title}`,
      async run({ title, body = "" }, context): Promise<Notification> {
        const { caller, turn } = context;
        const notification: Notification = {
          id: newId("note"),
          at: isoNow(clock),
          from: callerName(caller),
          title,
          body,
          jobId: turn?.jobId,
          chatId: turn?.chatId,
          surfaceId: caller.kind === "surface" ? caller.id : undefined,
          deliverTo: await channelOf(context),
          read: false,
        };
        context.keep({
          kind: "notification",
          target: notification.id,
          before: undefined,
          after: keptForm(notification),
        });
        if (notification.deliverTo) context.irreversible(`Sent a notification to ${notification.deliverTo}`);
        inbox.receive(notification);
        return notification;
      },
      forModel: () => ({ text: "Sent." }),
    }),
    service({
      uri: "bos://inbox/notifications/post",
      description:
        "Put a notification with links in the inbox. The same id replaces one, unless its words are the same.",
      effect: "write",
      input: s.object({ id: s.optional(s.string({ maxLength: 100 })), ...messageFields, ...linkFields }),
      refs: ({ id, jobId }) => ({ notificationId: id, jobId }),
      run({ id = newId("note"), title, body = "", ...links }, { caller }): { id: string } {
        const earlier = inbox.find(id);
        if (earlier?.title !== title || earlier.body !== body) {
          inbox.receive({ id, at: isoNow(clock), from: callerName(caller), title, body, ...links, read: false });
        }
        return { id };
      },
    }),
  );
}

/** What a job's run sends goes where the job's results go. */
async function channelOf({ turn, callAsSystem }: CallContext): Promise<string | undefined> {
  if (!turn?.jobId) return turn?.channel;
  const job = await callAsSystem("bos://schedule/cron/get", { id: turn.jobId });
  return (job as { deliverTo?: string }).deliverTo;
}
