import { BorError } from "../platform/errors.ts";
import { Queue } from "../platform/queue.ts";
import { rememberLast } from "../platform/remember-last.ts";
import type { ModelInfo } from "../providers/types.ts";
import type { ChatStore } from "./chat-store.ts";
import { type Rendered, renderSummary } from "./render.ts";
import {
  type AssistantEntry,
  type Entry,
  type Header,
  type ResultEntry,
  rewindFilter,
  type Trim,
  type UserEntry,
} from "./transcript.ts";

/** A message with the results of its calls. The context is only ever cut between passages. */
export interface Passage {
  message: UserEntry | AssistantEntry;
  results: ResultEntry[];
  trimmed?: Trim;
  /** Its form for the model, kept for as long as `key` is the view's. */
  rendered?: Rendered;
}

/** What the next message follows, once it is stored together with `entries`. */
export interface Outlook extends Pick<Chat, "passages" | "notes"> {
  entries?: Entry[];
}

/** The part of a chat that a model gets: the last summary and all since. Memory changes only after the store has. */
export class Chat {
  readonly id: string;
  /** Absent until the first message. */
  header: Header | undefined;
  summary: string | undefined;
  passages: Passage[] = [];
  /** The system's notes that wait for the next message. */
  notes: string[] = [];
  /** Whether the last turn to end failed, as opposed to being answered or stopped. */
  hasJustFailed = false;
  /** What a model's replies have shown: its tokens for each estimated one, and a window smaller than stated. */
  learned: { model: ModelInfo; scale: number; windowTokens?: number } | undefined;
  /** A summary that is being written. */
  compacting: Promise<void> | undefined;
  /** Gives the same message turn after turn, so that the wire form of all that follows it can be kept. */
  readonly renderSummary = rememberLast(renderSummary);
  readonly #store: ChatStore;
  readonly #writes = new Queue();
  #isRemoved = false;

  constructor(id: string, store: ChatStore) {
    this.id = id;
    this.#store = store;
  }

  /** Reads back only as far as the last summary reaches. `rewoundTo` reads as if a rewind had just been stored. */
  async load(rewoundTo?: string): Promise<void> {
    const isLive = rewindFilter(rewoundTo);
    const entries: Entry[] = [];
    let header: Header | undefined;
    let summary: { through: string; text: string } | undefined;
    let isComplete = false;
    for await (const entry of this.#store.newestFirst(this.id)) {
      if (!isLive(entry)) continue;
      if (entry.type === "header") header ??= entry;
      else if (entry.type === "summary") summary ??= entry;
      else if (summary && "id" in entry && entry.id === summary.through) isComplete = true;
      else if (!isComplete) entries.push(entry);
      if (isComplete && header) break;
    }
    Object.assign(this, { header, summary: summary?.text, passages: [], notes: [] });
    for (const entry of entries.reverse()) this.#apply(entry);
  }

  append(...entries: Entry[]): Promise<void> {
    return this.#writes.run(() => this.#write(entries));
  }

  /** Changes the header, and stores these entries with it. */
  amend(change: Partial<Header>, ...entries: Entry[]): Promise<void> {
    return this.#writes.run(() => this.#write([{ ...this.existing(), ...change }, ...entries]));
  }

  /**
   * Plans to hide that message and all that followed it. The notes that it took along wait again, beside those that
   * waited. It stores nothing, so that nothing is hidden unless the message that takes its place is stored too.
   */
  async planRewind(to: string): Promise<Outlook> {
    const earlier = new Chat(this.id, this.#store);
    await earlier.load(to);
    const entries: Entry[] = [{ type: "rewind", to }, ...this.notes.map((text) => ({ type: "note" as const, text }))];
    return { entries, passages: earlier.passages, notes: [...earlier.notes, ...this.notes] };
  }

  remove(): Promise<void> {
    return this.#writes.run(async () => {
      await this.#store.remove(this.id);
      this.#isRemoved = true;
    });
  }

  /** The header. Throws `not_found` for a chat that has no message yet. */
  existing(): Header {
    if (!this.header) throw new BorError("not_found", `There is no chat "${this.id}".`);
    return this.header;
  }

  /** Roughly the memory that it holds. */
  get characters(): number {
    let sum = 0;
    for (const { message, results } of this.passages) {
      sum += sizeOf(message);
      for (const result of results) sum += 2 * sizeOf(result);
    }
    return sum;
  }

  async #write(entries: Entry[]): Promise<void> {
    if (this.#isRemoved) throw new BorError("not_found", `The chat "${this.id}" was deleted.`);
    await this.#store.append(this.id, entries);
    if (entries.some(({ type }) => type === "rewind")) await this.load();
    else for (const entry of entries) this.#apply(entry);
  }

  #apply(entry: Entry): void {
    switch (entry.type) {
      case "header":
        this.header = entry;
        break;
      case "user":
        if (entry.withheld) break;
        this.notes = this.notes.filter((note) => !entry.notes?.includes(note));
        this.passages.push({ message: entry, results: [] });
        break;
      case "assistant":
        this.passages.push({ message: entry, results: [] });
        break;
      case "result": {
        const last = this.passages.at(-1);
        if (last) Object.assign(last, { results: [...last.results, entry], rendered: undefined });
        break;
      }
      case "summary":
        this.summary = entry.text;
        this.passages = this.passages.slice(this.#countThrough(entry.through));
        break;
      case "trim":
        for (const passage of this.passages.slice(0, this.#countThrough(entry.through))) {
          if (passage.trimmed !== "output") Object.assign(passage, { trimmed: entry.what, rendered: undefined });
        }
        break;
      case "omit":
        this.passages = this.passages.filter(({ message }) => !entry.ids.includes(message.id));
        break;
      case "note":
        this.notes.push(entry.text);
        break;
      case "end":
        this.hasJustFailed = entry.reason === "failed";
        break;
      case "rewind":
        break;
    }
  }

  #countThrough(messageId: string): number {
    return this.passages.findLastIndex(({ message }) => message.id === messageId) + 1;
  }
}

function sizeOf(entry: UserEntry | AssistantEntry | ResultEntry): number {
  const bulk =
    entry.type === "assistant"
      ? entry.calls?.reduce((sum, call) => sum + call.arguments.length, 0)
      : entry.media?.reduce((sum, { base64 }) => sum + base64.length, 0);
  return entry.text.length + (bulk ?? 0);
}
