import type { ActorStatus } from "../../../server/features/chats/views.ts";
import { cast, restartActor } from "../../chat/store.ts";
import { Button } from "../../controls/button.ts";
import { CancelOr, confirmDialog, openDialog } from "../../controls/dialog.ts";
import { Form, Select, TextArea, TextField } from "../../controls/fields.ts";
import { MenuButton } from "../../controls/menu.ts";
import { RemoteView } from "../../controls/remote-view.ts";
import { settingOf } from "../../controls/settings-form.ts";
import { Badge, List, ListRow, Section } from "../../controls/views.ts";
import { entriesIn } from "../../controls/words.ts";
import { type Child, h } from "../../kernel/dom.ts";
import { state } from "../../kernel/reactive.ts";
import { config, patchConfig } from "../../link/config.ts";

export function ActorSettings(): Child {
  cast.reload();
  return Section(
    {
      title: "Who can answer",
      text: "Each actor has its own memory, model and tools. Start a message with @name to reach one.",
      actions: Button({ label: "Add an actor", icon: "plus", onClick: () => void edit() }),
    },
    RemoteView(cast, (known) =>
      List(() => known().actors, { key: ({ name }) => name, row: Row, empty: { icon: "user", title: "No actors" } }),
    ),
  );
}

function Row(actor: ActorStatus): HTMLElement {
  const { name, displayName, agent, isMain, state: health, error } = actor;
  const isTroubled = health === "failed" || health === "restarting";
  return ListRow({
    icon: "user",
    title: [
      displayName,
      " ",
      isMain && Badge("Answers by default", "accent"),
      " ",
      isTroubled && Badge(health, "danger"),
    ],
    detail: () =>
      [`@${name}`, `agent ${agent}`, config.value()?.actors?.[name]?.agentConfig?.model, error]
        .filter(Boolean)
        .join(" · "),
    onOpen: () => edit(actor),
    actions: MenuButton({
      label: `Menu of ${displayName}`,
      items: () => [
        { label: "Edit", icon: "edit", run: () => edit(actor) },
        isTroubled && { label: "Restart", icon: "refresh", run: () => restartActor(name) },
        !isMain && { label: "Make the default", icon: "check", run: () => patchConfig({ mainActor: name }) },
        !isMain &&
          config.value()?.actors?.[name] && { label: "Remove", icon: "trash", danger: true, run: () => remove(actor) },
      ],
    }),
  });
}

async function remove({ name, displayName }: ActorStatus): Promise<void> {
  const text = "Its chats and its memory stay, and are its own again if you add the name back.";
  if (await confirmDialog({ title: `Remove ${displayName}?`, text, action: "Remove", danger: true }))
    await patchConfig({ actors: { [name]: null } });
}

function edit(actor?: ActorStatus): Promise<unknown> {
  const saved = actor && config.value()?.actors?.[actor.name];
  const enabled = saved?.agentConfig?.tools?.enabled?.join(", ") ?? "";
  const name = state(actor?.name ?? "");
  const displayName = state(saved?.displayName ?? "");
  const agent = state(saved?.agent ?? "");
  const systemPrompt = state(saved?.agentConfig?.systemPrompt ?? "");
  const model = state(saved?.agentConfig?.model ?? "");
  const tools = state(enabled);
  const agents = [
    { value: "", label: "The default" },
    ...(cast.value()?.agents ?? []).map((each) => ({ value: each.name, label: each.name })),
  ];

  function save(): Promise<void> {
    if (!actor && cast.value()?.actors.some((other) => other.name === name.get()))
      throw new Error(`There is already an actor called ${name.get()}.`);
    // Left alone, an empty list must stay one: it means no tools, where no list means all.
    const narrowed = tools.get() === enabled ? undefined : { enabled: entriesIn(tools.get()) };
    const agentConfig = { systemPrompt: settingOf(systemPrompt), model: settingOf(model), tools: narrowed };
    return patchConfig({
      actors: { [name.get()]: { displayName: settingOf(displayName), agent: settingOf(agent), agentConfig } },
    });
  }

  return openDialog({ title: actor ? `Edit @${actor.name}` : "Add an actor" }, (close) =>
    Form(
      { onSubmit: () => save().then(close) },
      h(
        "div",
        { className: "row wrap" },
        !actor &&
          TextField({
            label: "Handle",
            value: name,
            required: true,
            pattern: "[a-z][a-z0-9_\\-]{0,63}",
            title: "Small letters, digits, - and _",
            placeholder: "scout",
          }),
        TextField({ label: "Name on screen", value: displayName, placeholder: actor?.displayName ?? "Scout" }),
      ),
      TextArea({
        label: "Instructions",
        value: systemPrompt,
        rows: 3,
        placeholder: "You research things, and always name your sources.",
      }),
      h(
        "div",
        { className: "row wrap" },
        Select({ label: "Agent", value: agent, options: agents }),
        TextField({ label: "Model", value: model, placeholder: "provider/model" }),
      ),
      TextField({
        label: "Tools",
        value: tools,
        placeholder: "All of them",
        hint: "Names or patterns, such as web_*, read_file.",
      }),
      CancelOr("Save", close),
    ),
  );
}
