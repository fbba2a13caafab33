// What a chat is made of. Entries are only ever appended: a later one may hide an earlier one, and never erases it.
import type { Media } from "../bus/service.ts";
import { BorError, type ErrorBody } from "../platform/errors.ts";
import { isObject, own } from "../platform/json.ts";
import type { AssistantMessage, Usage } from "../providers/types.ts";
import type { DoneReason } from "./events.ts";

export interface ChecklistItem {
  text: string;
  status: "todo" | "doing" | "done";
}

/** What holds for a whole chat. The last one counts. */
export interface Header {
  type: "header";
  title: string;
  actor: string;
  createdAt: string;
  hidden?: boolean;
  /** The chat whose subagent worked here. */
  parentId?: string;
  model?: string;
  checklist?: ChecklistItem[];
  /** The stored system prompt, and a digest of what it was built from. */
  prompt?: { key: string; hash: string };
}

interface InTurn {
  id: string;
  turnId: string;
  at: string;
  text: string;
}

export interface UserEntry extends InTurn {
  type: "user";
  actor: string;
  from: string;
  byOwner: boolean;
  /** The owner's own words, when the rest of the text was piped in. */
  typed?: string;
  attachments?: string[];
  media?: Media[];
  /** The clock and the system's notes, for the model alone. */
  notes?: string[];
  /** What interceptors added. It is sent only while the prompts' `epoch` lasts. */
  added?: { epoch: number; notes: string[] };
  /** The turn was refused, so no model ever sees this message. */
  withheld?: boolean;
}

export interface AssistantEntry extends InTurn, Omit<AssistantMessage, "role"> {
  type: "assistant";
  model?: string;
  usage?: Usage;
  /** A stop, a failure or a crash ended it. */
  partial?: boolean;
}

/** `text` is the whole of what the tool says to the model, and `result` is for the tool's card. */
export interface ResultEntry extends Omit<InTurn, "id"> {
  type: "result";
  callId: string;
  ok: boolean;
  result?: unknown;
  error?: ErrorBody;
  media?: Media[];
}

/** A turn without one was cut off by a crash. */
export interface EndEntry {
  type: "end";
  turnId: string;
  at: string;
  reason: DoneReason;
  usage: Usage;
  error?: ErrorBody;
  cutShort?: boolean;
  /** The presence shut down during the turn. */
  interrupted?: boolean;
}

/** Stands in for all messages up to and including `through`. */
export interface SummaryEntry {
  type: "summary";
  through: string;
  text: string;
}

/** What the model no longer gets of a message: its images and PDFs, or those and its long results. */
export type Trim = "media" | "output";

export type Entry =
  | Header
  | UserEntry
  | AssistantEntry
  | ResultEntry
  | EndEntry
  | SummaryEntry
  | { type: "trim"; through: string; what: Trim }
  /** Messages that the provider refused to read, which no model gets again. */
  | { type: "omit"; ids: string[] }
  /** Waits for the next message, and goes to the model with it. */
  | { type: "note"; text: string }
  /** Hides the message `to` and all that followed it. */
  | { type: "rewind"; to: string };

const REQUIRED_TEXTS: Record<Entry["type"], readonly string[]> = {
  header: ["title", "actor", "createdAt"],
  user: ["id", "turnId", "at", "text", "actor", "from"],
  assistant: ["id", "turnId", "at", "text"],
  result: ["callId", "turnId", "text"],
  end: ["turnId", "reason"],
  summary: ["through", "text"],
  trim: ["through", "what"],
  omit: [],
  note: ["text"],
  rewind: ["to"],
};

export function parseEntry(value: unknown, source: string): Entry {
  const isEntry =
    isObject(value) && own(REQUIRED_TEXTS, String(value.type))?.every((key) => typeof value[key] === "string");
  if (!isEntry) throw new BorError("failed", `${source} is not an entry of a chat.`);
  return value as unknown as Entry;
}

/** Makes a filter for entries read newest first, which drops those that a rewind has hidden. */
export function rewindFilter(rewoundTo?: string): (entry: Entry) => boolean {
  let skippingTo = rewoundTo;
  return (entry) => {
    if (entry.type === "header") return true;
    if (skippingTo === undefined) {
      if (entry.type === "rewind") skippingTo = entry.to;
      return entry.type !== "rewind";
    }
    if (entry.type === "user" && entry.id === skippingTo) skippingTo = undefined;
    return false;
  };
}

export const NO_USAGE: Usage = { inputTokens: 0, outputTokens: 0, costUsd: 0 };

/** One unknown price makes the sum's unknown. */
export function addUsage(a: Usage, b: Usage): Usage {
  return {
    inputTokens: a.inputTokens + b.inputTokens,
    outputTokens: a.outputTokens + b.outputTokens,
    costUsd: a.costUsd === null || b.costUsd === null ? null : a.costUsd + b.costUsd,
  };
}
