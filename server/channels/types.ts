// The `channel` extension point. A channel only speaks its service's protocol: pairing, commands, order, repeats,
// splitting, retries and approvals are handled around it.
import type { Awaitable } from "../agent/types.ts";
import type { Log } from "../platform/log.ts";
import type { Upload } from "../platform/multipart.ts";

export interface IncomingFile {
  /** Whatever `download` needs to find it. */
  ref: string;
  name: string;
  /** A voice note, which is transcribed and not kept. */
  isVoice?: boolean;
}

/** A message that is meant for the bot. In a group, a channel passes on only those that mention it or reply to it. */
export interface Incoming {
  /** The same each time that the service delivers this message. */
  id: string;
  /** Where replies go. */
  conversation: string;
  /** An id that the service vouches for, and that never passes to another person. */
  sender: string;
  senderName?: string;
  isGroup?: boolean;
  text: string;
  /** The text and the files are someone else's. */
  isForwarded?: boolean;
  /** The text of the message that this one replies to. */
  quote?: string;
  files?: IncomingFile[];
  /** Why this message cannot be handled. The sender is told, and the model is not. */
  problem?: string;
}

/** A run of text in one style. */
export interface Span {
  text: string;
  bold?: boolean;
  italic?: boolean;
  strike?: boolean;
  code?: boolean;
  quote?: boolean;
  /** An http or https address. */
  href?: string;
  /** It is a block of code in this language, which may be empty. */
  block?: string;
}

export interface Button {
  label: string;
  /** At most 64 bytes, for `press`. */
  data: string;
}

/** One message, short enough to send. */
export interface Outgoing {
  /** Its words with no formatting. */
  text: string;
  /** The same with formatting, if it has any. */
  spans?: Span[];
  buttons?: Button[];
  /** It should not ring. */
  isQuiet?: boolean;
  /** 32 characters, the same on each try, for a service that can drop a repeat. */
  key: string;
}

export type OutgoingFile = Upload & Pick<Outgoing, "key">;

/** The layer, as a channel sees it. */
export interface ChannelLink {
  /** Aborts when the channel is to stop. */
  readonly signal: AbortSignal;
  readonly log: Log;
  readonly dataDir: string;
  /** For the service's own menu. */
  readonly commands: readonly { name: string; description: string }[];
  /** A value from the environment or `secrets.json`. Throws when it is not set. A new value restarts the channel. */
  secret(name: string): string;
  /** Says that messages flow, and as which account. Replies wait until then. */
  connected(account?: string): void;
  /** Once this returns the message is on disk, and the service may be told so. */
  receive(message: Incoming): void;
  /** Reports a pressed button, and gives a few words to show to whoever pressed it. */
  press(sender: string, data: string): Promise<string>;
  /** A position in the service's stream that outlasts a restart. */
  readonly cursor: { get(): unknown; set(value: unknown): void };
}

/** An error's `code` and `transient` say what happens next, as on a `BorError`. */
export interface Channel {
  /** Listens until the signal aborts. If it ends sooner it is run again, unless its error is `unauthorized` or `invalid`. */
  run(): Promise<void>;
  /** May give the message's id. After an `invalid` error the message is sent again without formatting. */
  send(conversation: string, message: Outgoing): Awaitable<string | void>;
  /** In UTF-16 code units; 4,000 by default. */
  maxCharacters?: number;
  /** Without buttons, approvals are answered by commands. */
  hasButtons?: boolean;
  edit?(conversation: string, messageId: string, message: Outgoing): Promise<void>;
  /** With this and `edit`, a long turn shows its progress. */
  remove?(conversation: string, messageId: string): Promise<void>;
  showTyping?(conversation: string): Promise<void>;
  download?(ref: string, maxBytes: number): Promise<Buffer>;
  sendFile?(conversation: string, file: OutgoingFile): Promise<void>;
}

/** Someone who has written, and waits for the owner to approve the code that they were given. */
export interface Pairing {
  code: string;
  sender: string;
  name?: string;
  conversation: string;
  at: string;
}

export interface ChannelStatus {
  id: string;
  type: string;
  displayName: string;
  /** `off`: no gateway runs. `failed`: it is not tried again until its config changes or it is restarted. */
  state: "off" | "connecting" | "connected" | "retrying" | "failed";
  account?: string;
  error?: string;
}

export interface ChannelView extends ChannelStatus {
  /** `inConfig`: it stands in `allowedSenders`, and is removed there. */
  owners: { sender: string; name?: string; inConfig?: boolean }[];
  pairings: Pairing[];
}

declare module "../extensions/points.ts" {
  interface ExtensionPoints {
    channel: Factory<Channel, ChannelLink>;
  }
}

declare module "../bus/events.ts" {
  interface PresenceEventMap {
    /** A channel's state, owners or pairings changed. */
    channel: { id: string };
  }
}
