// Who may use one channel, where they have written, and which of their messages are still to be handled.
import { randomInt } from "node:crypto";
import { type Infer, s } from "../bus/schema.ts";
import { parse, parser } from "../bus/schema-check.ts";
import type { Kernel } from "../extensions/host.ts";
import { isoNow } from "../platform/clock.ts";
import type { Config } from "../presence/config-schema.ts";
import { JsonDocument } from "../store/document.ts";
import type { ChannelView, Incoming, Pairing } from "./types.ts";

export type ChannelConfig = NonNullable<Config["channels"]>[number];

const text = s.string();
const [maybeText, flag] = [s.optional(text), s.optional(s.boolean())];

export const incomingSchema = s.object({
  id: text,
  conversation: text,
  sender: text,
  senderName: maybeText,
  isGroup: flag,
  text,
  isForwarded: flag,
  quote: maybeText,
  files: s.optional(s.array(s.object({ ref: text, name: text, isVoice: flag }))),
  problem: maybeText,
});

const conversationSchema = s.object({
  id: text,
  /** The owner who wrote there last. */
  sender: text,
  isGroup: flag,
  chatId: maybeText,
  /** Set while it is in another actor's chat. */
  actor: maybeText,
  awaitsZone: flag,
});

const sendersSchema = s.array(s.union([text, s.integer()]));

const storedSchema = s.partial({
  owners: s.array(s.object({ sender: text, name: maybeText, at: text })),
  pairings: s.array(s.object({ code: text, sender: text, name: maybeText, conversation: text, at: text })),
  conversations: s.array(conversationSchema),
  waiting: s.array(incomingSchema),
  handled: s.array(text),
  sentKey: text,
  cursor: s.json(),
});

export type Conversation = Infer<typeof conversationSchema>;
type Stored = Infer<typeof storedSchema>;

const NOTHING = {
  owners: [],
  pairings: [],
  conversations: [],
  waiting: [],
  handled: [],
  sentKey: "",
  cursor: undefined,
};
const CODE_LETTERS = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789";
const CODE_LENGTH = 8;
const CODE_LIFETIME_MS = 3_600_000;
const MAX_PAIRINGS = 20;
const MAX_NAME_CHARACTERS = 80;
const MAX_HANDLED_IDS = 500;

export class Roster {
  readonly id: string;
  readonly #kernel: Kernel;
  readonly #document: JsonDocument<Stored>;
  /** Its entry in the config as it now stands, with the extension's settings merged in. */
  config: ChannelConfig;

  constructor(kernel: Kernel, config: ChannelConfig) {
    // The type is in the name, since one service's ids mean nothing at another.
    const path = kernel.paths.at("channels", `${config.id}.${encodeURIComponent(config.type)}.json`);
    this.id = config.id;
    this.config = config;
    this.#kernel = kernel;
    this.#document = new JsonDocument(kernel.disk, { path, parse: parser(storedSchema), empty: {} });
  }

  get stored(): Required<Stored> {
    return { ...NOTHING, ...this.#document.get() };
  }

  get owners(): ChannelView["owners"] {
    const given = [this.config.settings?.allowedSenders ?? []].flat();
    const listed = parse(sendersSchema, given, "The channel's allowedSenders").map((sender) => String(sender).trim());
    const paired = this.stored.owners.filter(({ sender }) => !listed.includes(sender));
    return [
      ...paired.map(({ sender, name }) => ({ sender, name })),
      ...[...new Set(listed)].map((sender) => ({ sender, inConfig: true })),
    ];
  }

  get pairings(): Pairing[] {
    const now = this.#kernel.clock.now();
    return this.stored.pairings.filter(({ at }) => now < Date.parse(at) + CODE_LIFETIME_MS);
  }

  isOwner(sender: string): boolean {
    return this.owners.some((owner) => owner.sender === sender);
  }

  /** Whether anything may be sent there: it is an owner's own id, or a place where an owner has written. */
  isOpen(conversation: string): boolean {
    return this.isOwner(this.conversation(conversation)?.sender ?? conversation);
  }

  /** Each owner's private conversation. */
  homes(): string[] {
    const own = this.stored.conversations.filter(({ isGroup }) => !isGroup);
    return this.owners.map(({ sender }) => own.findLast((each) => each.sender === sender)?.id ?? sender);
  }

  addressOf(conversation: string): string {
    return `channel@${this.id}/${conversation}`;
  }

  conversation(id: string): Conversation | undefined {
    return this.stored.conversations.find((each) => each.id === id);
  }

  putConversation(conversation: Conversation): void {
    const others = this.stored.conversations.filter(({ id }) => id !== conversation.id);
    this.change({ conversations: [...others, conversation] });
  }

  /** The sender's code, made on their first message. The oldest gives way when too many wait. */
  pairingFor({ sender, senderName, conversation }: Incoming): Pairing {
    const known = this.pairings.find((each) => each.sender === sender);
    if (known) return known;
    const code = Array.from({ length: CODE_LENGTH }, () => CODE_LETTERS[randomInt(CODE_LETTERS.length)]).join("");
    const name = senderName?.replace(/\p{C}/gu, "").slice(0, MAX_NAME_CHARACTERS);
    const pairing = { code, sender, name, conversation, at: isoNow(this.#kernel.clock) };
    this.#changeAccess({ pairings: [...this.pairings, pairing].slice(-MAX_PAIRINGS) });
    return pairing;
  }

  admit({ sender, name }: Pairing): void {
    const others = this.stored.owners.filter((each) => each.sender !== sender);
    this.#changeAccess({
      owners: [...others, { sender, name, at: isoNow(this.#kernel.clock) }],
      pairings: this.pairings.filter((each) => each.sender !== sender),
    });
  }

  /** Forgets the sender, whether paired or waiting. */
  shutOut(sender: string): void {
    const isOther = (each: { sender: string }): boolean => each.sender !== sender;
    const { owners, conversations } = this.stored;
    this.#changeAccess({
      owners: owners.filter(isOther),
      pairings: this.pairings.filter(isOther),
      conversations: conversations.filter(isOther),
    });
  }

  /** Stores a message to be handled, unless it came before. */
  enqueue(message: Incoming): void {
    const { waiting, handled } = this.stored;
    if (handled.includes(message.id) || waiting.some(({ id }) => id === message.id)) return;
    this.change({ waiting: [...waiting, message] });
  }

  markHandled(messageId: string): void {
    const { waiting, handled } = this.stored;
    if (handled.includes(messageId)) return;
    this.change({
      waiting: waiting.filter(({ id }) => id !== messageId),
      handled: [...handled, messageId].slice(-MAX_HANDLED_IDS),
    });
  }

  change(change: Stored): void {
    this.#document.set({ ...this.#document.get(), ...change });
  }

  #changeAccess(change: Stored): void {
    this.change(change);
    this.#kernel.events.emit({ type: "channel", id: this.id });
  }
}
