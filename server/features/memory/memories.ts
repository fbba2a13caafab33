// Every change to a memory: remembering, revising, keeping and forgetting.
import { parseStored } from "../../bus/schema-check.ts";
import type { Host } from "../../extensions/host.ts";
import { isoNow } from "../../platform/clock.ts";
import { BorError } from "../../platform/errors.ts";
import { newId } from "../../platform/ids.ts";
import type { Change, UndoKind } from "../../store/history.ts";
import { type Memory, memorySchema, oneLine } from "./memory.ts";
import { MemoryStore } from "./memory-store.ts";

/** Whose memory changes, and who changes it. */
export interface Writing {
  actor: string;
  source: Memory["source"];
  /** The change must wait for the owner's Keep. */
  mustWait?: boolean;
  keep?: (change: Change) => void;
}

export interface Words {
  text?: string;
  profile?: boolean;
}

const KIND = "memory";
const MAX_EARLIER_TEXTS = 20;
const MAX_WAITING = 50;

export class Memories {
  /** Told of each memory that leaves, before it does. */
  onForget: ((actor: string, memory: Memory) => Promise<void>) | undefined;
  readonly #host: Host;
  readonly #stores = new Map<string, MemoryStore>();

  constructor(host: Host) {
    this.#host = host;
    host.history.kinds.set(KIND, this.#undoKind());
  }

  of(actor: string): MemoryStore {
    const store = this.#stores.get(actor) ?? new MemoryStore(this.#host, actor);
    this.#stores.set(actor, store);
    return store;
  }

  get(actor: string, id: string): Memory {
    const memory = this.of(actor).records.get(id);
    if (!memory) throw new BorError("not_found", `There is no memory ${id}. Recall it first, to see its id.`);
    return memory;
  }

  /** The same words a second time give the memory that holds them already. */
  remember({ text: given = "", profile }: Words, writing: Writing): Memory {
    const text = checkedText(given);
    const lowered = text.toLowerCase();
    const twin = [...this.of(writing.actor).records.values()].find(
      (memory) => memory.text.length === text.length && memory.text.toLowerCase() === lowered && !memory.revises,
    );
    if (!twin || (twin.waiting && !writing.mustWait)) return this.#add({ text, profile }, writing);
    return profile && !twin.profile && !twin.waiting ? this.revise(twin.id, { profile }, writing) : twin;
  }

  revise(id: string, words: Words, writing: Writing): Memory {
    const memory = this.get(writing.actor, id);
    const text = checkedText(words.text ?? memory.text);
    const profile = (words.profile ?? memory.profile) || undefined;
    if (text === memory.text && profile === memory.profile) return memory;
    if (writing.mustWait) return this.#add({ text, profile, revises: id }, writing);
    const earlier = [...(memory.earlier ?? []), { text: memory.text, from: memory.updatedAt }].slice(
      -MAX_EARLIER_TEXTS,
    );
    const reworded =
      text === memory.text ? {} : { text, earlier, updatedAt: isoNow(this.#host.clock), source: writing.source };
    return this.#put({ ...memory, ...reworded, profile }, writing);
  }

  /** The change is kept under the turn that proposed it, so undoing that turn takes it back. */
  keepWaiting(actor: string, id: string): Memory {
    const memory = this.get(actor, id);
    if (!memory.waiting) return memory;
    const { turnId, chatId } = memory.source;
    const keep = turnId ? (change: Change): void => this.#host.history.keep({ id: turnId, chatId }, change) : undefined;
    const writing = { actor, source: memory.source, keep };
    if (!memory.revises || !this.of(actor).records.has(memory.revises)) {
      return this.#put({ ...memory, waiting: undefined, revises: undefined }, writing);
    }
    const revised = this.revise(memory.revises, { text: memory.text, profile: memory.profile ?? false }, writing);
    keep?.({ kind: KIND, target: targetOf(actor, id), before: JSON.stringify(memory), after: undefined });
    this.#write(actor, id, undefined);
    return revised;
  }

  /** For good: its earlier texts, the revisions that wait for it, and the copies kept for undo go too. */
  async forget(actor: string, id: string): Promise<void> {
    const memory = this.get(actor, id);
    const revisions = [...this.of(actor).records.values()].filter(({ revises }) => revises === id);
    await this.onForget?.(actor, memory);
    for (const gone of [memory, ...revisions]) {
      this.#write(actor, gone.id, undefined);
      await this.#host.history.forget(KIND, targetOf(actor, gone.id));
    }
    // Until the flush, a replaced file's earlier content stays linked beside it.
    await this.#host.disk.flush();
  }

  #add(fields: Pick<Memory, "text" | "profile" | "revises">, writing: Writing): Memory {
    const { source, mustWait } = writing;
    const store = this.of(writing.actor);
    if (mustWait && store.records.size - store.kept().length >= MAX_WAITING) {
      throw new BorError("rate_limited", `${MAX_WAITING} memories already wait for the owner to keep or drop them.`);
    }
    const now = isoNow(this.#host.clock);
    const flags = { profile: fields.profile || undefined, waiting: mustWait || undefined };
    return this.#put({ id: newId("mem"), ...fields, ...flags, source, createdAt: now, updatedAt: now }, writing);
  }

  #put(memory: Memory, { actor, keep }: Writing): Memory {
    const before = JSON.stringify(this.of(actor).records.get(memory.id));
    keep?.({ kind: KIND, target: targetOf(actor, memory.id), before, after: JSON.stringify(memory) });
    this.#write(actor, memory.id, memory);
    return memory;
  }

  #write(actor: string, id: string, memory: Memory | undefined): void {
    const store = this.of(actor);
    const before = store.records.get(id);
    if (memory) store.put(memory);
    else store.remove(id);
    // A new memory reaches open chats through recall. Only words that no longer hold are worth a rebuilt prompt.
    const isOutdated = before && !before.waiting && (before.text !== memory?.text || before.profile !== memory.profile);
    if (isOutdated) this.#host.harness.refreshPrompts();
    this.#host.events.emit({ type: "memory", actor, id });
  }

  #undoKind(): UndoKind {
    const split = (target: string): [actor: string, id: string] => {
      const at = target.lastIndexOf("/");
      return [target.slice(0, at), target.slice(at + 1)];
    };
    return {
      describe: () => "a memory",
      format: "bytes",
      read: (target) => JSON.stringify(this.of(split(target)[0]).records.get(split(target)[1])),
      write: async (target, content) => {
        const [actor, id] = split(target);
        const present = this.of(actor).records.get(id);
        if (present) await this.onForget?.(actor, present);
        this.#write(actor, id, content && parseStored(memorySchema, content, "The kept memory"));
      },
    };
  }
}

const targetOf = (actor: string, id: string): string => `${actor}/${id}`;

function checkedText(text: string): string {
  const line = oneLine(text);
  if (line === "") throw new BorError("invalid", "A memory needs some words.");
  return line;
}
