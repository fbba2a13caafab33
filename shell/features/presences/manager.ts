import type { PresenceView } from "../../../server/supervisor/fleet.ts";
import { Button } from "../../controls/button.ts";
import { CodeBlock } from "../../controls/code.ts";
import { confirmDialog, openDialog, promptDialog } from "../../controls/dialog.ts";
import { SearchField } from "../../controls/fields.ts";
import { MenuButton } from "../../controls/menu.ts";
import { RemoteView } from "../../controls/remote-view.ts";
import { toast } from "../../controls/toast.ts";
import { Badge, Empty, List, ListRow, type Tone } from "../../controls/views.ts";
import { matching } from "../../controls/words.ts";
import { type Child, h, when } from "../../kernel/dom.ts";
import { derived, state } from "../../kernel/reactive.ts";
import { changePresence, createPresence, deletePresence, isSupervisor, presences, readLog, switchTo } from "./store.ts";

const MAX_ROWS = 100;
const TONES: Record<PresenceView["state"], Tone> = {
  awake: "success",
  asleep: "plain",
  stopped: "warning",
  crashed: "danger",
};

export function Manager(): Child {
  return when(isSupervisor, PresenceList, () =>
    Empty({
      icon: "user",
      title: "No supervisor is running",
      text: "Start BOR with bor supervise to run more presences.",
    }),
  );
}

function PresenceList(): Child {
  const query = state("");
  const matches = derived(() => matching(presences.value() ?? [], query.get(), ({ id }) => id));
  const NoRows = (): Child =>
    when(
      () => query.get().trim() !== "",
      () => Empty({ icon: "search", title: "No presence matches" }),
      () => Empty({ icon: "user", title: "No presences yet", text: "Each has its own chats, memory, files and jobs." }),
    );
  return [
    h(
      "div",
      { className: "toolbar" },
      SearchField({ label: "Search", value: query }),
      Button({ label: "New presence", icon: "plus", variant: "primary", onClick: () => void askForName() }),
    ),
    h(
      "div",
      { className: "page" },
      RemoteView(presences, () =>
        List(() => matches().slice(0, MAX_ROWS), { key: ({ id }) => id, row: Row, empty: NoRows }),
      ),
      h(
        "p",
        { className: "hint", hidden: () => matches().length <= MAX_ROWS },
        () => `The first ${MAX_ROWS} of ${matches().length}. Search to find the others.`,
      ),
    ),
  ];
}

function Row({ id, url, state: now, cause }: PresenceView): HTMLElement {
  const isDown = now === "stopped" || now === "crashed";
  return ListRow({
    icon: "user",
    title: [id, " ", Badge(now, TONES[now])],
    detail: cause ?? url,
    actions: [
      isDown
        ? Button({ label: "Start", small: true, onClick: () => changePresence(id, "start") })
        : Button({ label: "Open", small: true, onClick: () => switchTo(id) }),
      MenuButton({
        label: `Menu of ${id}`,
        items: () => [
          now !== "stopped" && { label: "Stop", icon: "stop", run: () => changePresence(id, "stop") },
          { label: "Copy without secrets", icon: "copy", run: () => askForName(id) },
          { label: "Show the log", icon: "file-text", run: () => showLog(id) },
          { label: "Delete", icon: "trash", danger: true, run: () => moveToTrash(id) },
        ],
      }),
    ],
  });
}

function askForName(from?: string): Promise<unknown> {
  const title = from ? `Copy ${from}` : "New presence";
  return promptDialog({ title, label: "Name", action: "Create", onSubmit: (name) => createPresence(name, from) });
}

async function showLog(id: string): Promise<void> {
  const { lines } = await readLog(id);
  await openDialog({ title: `The log of ${id}`, wide: true }, () =>
    CodeBlock({ text: lines.join("\n") || "It has not run yet.", title: "logs/presence.log" }),
  );
}

async function moveToTrash(id: string): Promise<void> {
  const text =
    "It is stopped, and its folder moves to presences-trash/ in the data folder, with all its chats, files, jobs and keys. It stays there until you remove that folder.";
  if (!(await confirmDialog({ title: `Delete ${id}?`, text, action: "Delete", danger: true }))) return;
  await deletePresence(id);
  toast(`Deleted ${id}.`, { action: { label: "Undo", run: () => changePresence(id, "restore") } });
}
