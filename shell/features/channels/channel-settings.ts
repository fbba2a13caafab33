import type { ChannelView, Pairing } from "../../../server/channels/types.ts";
import { Button, IconButton } from "../../controls/button.ts";
import { confirmDialog } from "../../controls/dialog.ts";
import { TextField } from "../../controls/fields.ts";
import { RemoteList, RemoteView } from "../../controls/remote-view.ts";
import { settingOf, SettingsForm } from "../../controls/settings-form.ts";
import { Badge, ListRow, Notice, Section, type Tone } from "../../controls/views.ts";
import { type Child, h } from "../../kernel/dom.ts";
import { state, untracked } from "../../kernel/reactive.ts";
import { config } from "../../link/config.ts";
import { editChannel } from "./channel-form.ts";
import { channelList, dismiss, findEntry, KINDS, newEntry, pair, removeChannel, restart, unpair } from "./store.ts";
import "./channels.css";

const STATES: Record<ChannelView["state"], [label: string, tone: Tone]> = {
  off: ["Off", "plain"],
  connecting: ["Connecting", "plain"],
  connected: ["Connected", "success"],
  retrying: ["Trying again", "warning"],
  failed: ["Not working", "danger"],
};

export function ChannelSettings(): Child {
  const add = Object.entries(KINDS).map(([type, { label }]) =>
    Button({ label: `Add ${label}`, icon: "plus", onClick: async () => editChannel(await newEntry(type)) }),
  );
  return [
    Section(
      { title: "Messengers", text: "Chat from your phone. A bot answers only the accounts that you pair." },
      RemoteList(channelList, {
        key: ({ id }) => id,
        row: ChannelCard,
        empty: { icon: "send", title: "No channels", text: "Reminders and approvals reach you there too." },
      }),
      h("div", { className: "row wrap" }, add),
    ),
    Section(
      { title: "Voice notes", text: "They are sent to this model, and its text is read as your message." },
      RemoteView(config, (saved) => VoiceForm(untracked(saved).transcriptionModel ?? "")),
    ),
  ];
}

function ChannelCard(channel: ChannelView): HTMLElement {
  const { id, type, displayName, state: condition, account, error, owners, pairings } = channel;
  const name = displayName === type ? (KINDS[type]?.label ?? type) : displayName;
  async function edit(): Promise<void> {
    const entry = await findEntry(id);
    if (entry) editChannel(entry);
  }
  async function remove(): Promise<void> {
    const text = "Its token and its paired accounts are forgotten. Its chats stay.";
    if (await confirmDialog({ title: `Remove ${name}?`, text, action: "Remove", danger: true }))
      await removeChannel(channel);
  }
  const isLonely = condition === "connected" && owners.length + pairings.length === 0;
  return h(
    "li",
    { className: "channel" },
    Rows(
      ListRow({
        icon: "send",
        title: name,
        detail: [Badge(...STATES[condition]), account && ` ${account}`],
        actions: [
          error && IconButton({ label: `Try ${name} again`, icon: "refresh", onClick: () => restart(id) }),
          type in KINDS && IconButton({ label: `Edit ${name}`, icon: "edit", onClick: edit }),
          IconButton({ label: `Remove ${name}`, icon: "trash", onClick: remove }),
        ],
      }),
    ),
    error && Notice({ tone: STATES[condition][1] }, error),
    isLonely && Notice({}, `Now write to ${account ?? "the bot"}. It replies with a code, which then appears here.`),
    pairings.length > 0 && Notice({ tone: "warning" }, "Pair only a code that you see on your own device."),
    owners.length + pairings.length > 0 &&
      Rows(
        pairings.map(PairingRow),
        owners.map((owner) => OwnerRow(id, owner)),
      ),
  );
}

function Rows(...rows: Child[]): HTMLElement {
  return h("ul", { className: "list" }, rows);
}

function PairingRow({ code, name, sender }: Pairing): HTMLElement {
  return ListRow({
    icon: "key",
    title: h("code", {}, code),
    detail: name ?? sender,
    actions: [
      Button({ label: "Pair", variant: "primary", onClick: () => pair(code) }),
      IconButton({ label: `Dismiss ${code}`, icon: "close", onClick: () => dismiss(code) }),
    ],
  });
}

function OwnerRow(id: string, { name, sender, inConfig }: ChannelView["owners"][number]): HTMLElement {
  return ListRow({
    icon: "user",
    title: name ?? sender,
    detail: inConfig ? "Listed in allowedSenders" : "Paired",
    actions:
      !inConfig && IconButton({ label: `Unpair ${name ?? sender}`, icon: "close", onClick: () => unpair(id, sender) }),
  });
}

function VoiceForm(saved: string): HTMLElement {
  const model = state(saved);
  return SettingsForm(
    () => ({ transcriptionModel: settingOf(model) }),
    TextField({
      label: "Transcription model",
      value: model,
      pattern: ".+/.+",
      placeholder: "openai/whisper-1",
      hint: "As <provider>/<id>, of a provider with an OpenAI-style API.",
    }),
  );
}
