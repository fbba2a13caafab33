import type { ActorStatus } from "../../../server/features/chats/views.ts";
import type { Memory, MemoryListing } from "../../../server/features/memory/memory.ts";
import { cast } from "../../chat/store.ts";
import { Button } from "../../controls/button.ts";
import { CancelOr, confirmDialog, openDialog } from "../../controls/dialog.ts";
import { Form, SearchField, Select, TextArea, Toggle } from "../../controls/fields.ts";
import { formatDateTime, Time } from "../../controls/format.ts";
import { MenuButton } from "../../controls/menu.ts";
import { RemoteView } from "../../controls/remote-view.ts";
import { Badge, Empty, List, ListRow, Section } from "../../controls/views.ts";
import type { WindowHandle } from "../../feature.ts";
import { type Child, each, h, when } from "../../kernel/dom.ts";
import { effect, state } from "../../kernel/reactive.ts";
import { openChat } from "../../navigation.ts";
import { WaitingMemory } from "./memory-card.ts";
import { forget, loadMemories, remember, revise } from "./store.ts";

const PAGE = 100;
const MAX_SHOWN = 1000;
const SOURCES: Record<string, string> = {
  owner: "Written by you",
  model: "Noted in a chat",
  consolidator: "Learned from what you said",
  mcp: "From an MCP client",
};

/** Its argument names an actor. */
export function MemoryApp({ argument }: WindowHandle): Child {
  const [actor, query, limit] = [state<string>(), state(""), state(PAGE)];
  effect(() => actor.set(argument()));
  const listing = loadMemories(() => ({ actor: actor.get(), query: query.get(), limit: limit.get() }));
  const Nothing = (): Child =>
    query.get().trim()
      ? Empty({ icon: "search", title: "No memory matches" })
      : Empty({
          icon: "memory",
          title: "Nothing remembered yet",
          text: "Say “remember that…” in a chat. It also learns from what you tell it.",
        });
  const Lists = (value: () => MemoryListing): Child => [
    when(
      () => value().waiting.length > 0,
      () =>
        Section(
          { title: "Waiting for you" },
          each(
            () => value().waiting,
            ({ id }) => id,
            (memory) => WaitingMemory(memory, actor.get()),
          ),
        ),
    ),
    List(() => value().memories, {
      key: ({ id }) => id,
      row: (memory) => MemoryRow(memory, actor.get()),
      empty: () => Nothing,
    }),
    when(
      () => value().total > limit.get(),
      () => () =>
        limit.get() < MAX_SHOWN
          ? Button({ label: "Show more", onClick: () => limit.update((count) => count + PAGE) })
          : h("p", { className: "hint" }, "Search to find older ones."),
    ),
  ];
  return [
    h(
      "div",
      { className: "toolbar" },
      SearchField({ label: "Search memories", value: query }),
      Button({
        label: "Add",
        icon: "plus",
        variant: "primary",
        onClick: () => void editMemory(undefined, actor.get()),
      }),
    ),
    h("div", { className: "page" }, ActorChoice(actor), RemoteView(listing, Lists)),
  ];
}

function ActorChoice(actor: { get: () => string | undefined; set: (name: string) => void }): Child {
  const actors = (): ActorStatus[] => cast.value()?.actors ?? [];
  const value = { get: () => actor.get() ?? actors().find(({ isMain }) => isMain)?.name ?? "", set: actor.set };
  const options = () => actors().map(({ name, displayName }) => ({ value: name, label: displayName }));
  return when(
    () => actors().length > 1,
    () => Select({ label: "Whose memory", value, options }),
  );
}

function MemoryRow(memory: Memory, actor: string | undefined): HTMLElement {
  const { id, text, profile, source, updatedAt } = memory;
  async function confirmForget(): Promise<void> {
    const question = { title: "Forget this for good?", text, action: "Forget", danger: true };
    if (await confirmDialog(question)) await forget({ id, actor });
  }
  return ListRow({
    title: h("span", { className: "memory-text" }, text),
    detail: [
      profile && [Badge("In every chat", "accent"), " "],
      SOURCES[source.by.split(":")[0] ?? ""] ?? source.by,
      " · ",
      Time(updatedAt),
    ],
    onOpen: () => editMemory(memory, actor),
    actions: MenuButton({
      label: "More",
      items: () => [
        { label: "Edit", icon: "edit", run: () => editMemory(memory, actor) },
        source.chatId !== undefined && { label: "Open its chat", icon: "chat", run: () => openChat(source.chatId) },
        { label: "Forget", icon: "trash", danger: true, run: confirmForget },
      ],
    }),
  });
}

function editMemory(memory: Memory | undefined, actor: string | undefined): Promise<void> {
  const [text, profile] = [state(memory?.text ?? ""), state(memory?.profile ?? false)];
  return openDialog({ title: memory ? "Edit memory" : "Add a memory" }, (close) =>
    Form(
      {
        async onSubmit() {
          const words = { text: text.get(), profile: profile.get() };
          await (memory ? revise({ id: memory.id, actor }, words) : remember(actor, words));
          close();
        },
      },
      TextArea({ label: "Memory", value: text, required: true, rows: 3, maxLength: 2000 }),
      Toggle({
        label: "In every chat",
        hint: "Otherwise it is recalled when a message touches on it.",
        value: profile,
      }),
      memory?.earlier
        ?.toReversed()
        .map(({ text: earlier, from }) => h("p", { className: "hint" }, `From ${formatDateTime(from)}: ${earlier}`)),
      CancelOr("Save", close),
    ),
  );
}
