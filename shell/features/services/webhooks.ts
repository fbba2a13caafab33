import type { WebhookView } from "../../../server/features/discovery/views.ts";
import { Button, CopyButton, IconButton } from "../../controls/button.ts";
import { CodeBlock } from "../../controls/code.ts";
import { confirmDialog, openDialog, promptDialog } from "../../controls/dialog.ts";
import { RemoteList } from "../../controls/remote-view.ts";
import { ListRow, Section } from "../../controls/views.ts";
import { type Child, h } from "../../kernel/dom.ts";
import { createWebhook, removeWebhook, webhooks } from "./store.ts";

export function Webhooks(): Child {
  const hooks = webhooks();
  async function create(topic: string): Promise<void> {
    const { url, secret } = await createWebhook(topic);
    hooks.reload();
    void openDialog({ title: "Your webhook" }, () => [
      h(
        "p",
        { className: "muted" },
        "The secret is shown only now. Send it as a Bearer token, or give it to GitHub, which signs with it.",
      ),
      CodeBlock({ title: "URL", text: url }),
      CodeBlock({ title: "Secret", text: secret }),
    ]);
  }
  async function remove({ id, topic }: WebhookView): Promise<void> {
    const question = {
      title: `Remove the webhook for ${topic}?`,
      text: "Its sender will be refused.",
      action: "Remove",
      danger: true,
    };
    if (await confirmDialog(question)) await removeWebhook(id).then(hooks.reload);
  }
  const add = (): Promise<unknown> =>
    promptDialog({ title: "New webhook", label: "Topic, such as github.push", action: "Create", onSubmit: create });
  return Section(
    {
      title: "Webhooks",
      text: "What is posted to one becomes an event, which can trigger a job or reach an app.",
      actions: Button({ label: "New webhook", icon: "plus", onClick: () => void add() }),
    },
    RemoteList(hooks, {
      key: ({ id }) => id,
      row: (hook) =>
        ListRow({
          icon: "link",
          title: hook.topic,
          detail: hook.url,
          actions: [
            CopyButton(hook.url, "Copy the URL"),
            IconButton({ label: `Remove ${hook.topic}`, icon: "trash", small: true, onClick: () => remove(hook) }),
          ],
        }),
      empty: {
        icon: "link",
        title: "No webhooks yet",
        text: "Make one for a service that should tell BOR when something happens.",
      },
    }),
  );
}
