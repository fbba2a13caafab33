// What each turn changed, in `history/turns/<turnId>.jsonl`, with the content itself in `history/blobs/`.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { type Clock, isoNow } from "../platform/clock.ts";
import { BorError, unlessMissing } from "../platform/errors.ts";
import { isObject } from "../platform/json.ts";
import { Pace } from "../platform/pace.ts";
import { AppendLog, jsonLines } from "./append-log.ts";
import { Blobs } from "./blobs.ts";
import type { Disk } from "./disk.ts";
import { JsonDocument } from "./document.ts";

/**
 * `undefined` means that the item does not exist. A large item can be given in pieces, which are stored one by one, so
 * that keeping it again costs only the pieces that are new.
 */
export type Content = string | Buffer | readonly Buffer[] | undefined;

/** One item's content around a change. */
export interface Change {
  /** The name of an `UndoKind`. */
  kind: string;
  /** Which item, in that kind's own terms, such as an id. */
  target: string;
  before: Content;
  after: Content;
}

/** How undo reads and writes one kind of item. The bytes must be those that the feature gives to `keep`. */
export interface UndoKind {
  /** Names an item for people, as in "the app Notes". */
  describe(target: string): string;
  /** `json` content is reverted by path, so that later changes to its other parts stay. */
  format: "bytes" | "json";
  /** Kinds whose item of the same target goes when this one does. Later work in one of them keeps this one too. */
  contains?: readonly string[];
  /** Whether all that was written since the item was made is the machine's own doing, and so no work to keep. */
  isUnused?(target: string): boolean;
  /** Runs `work` while nobody else writes the item. With it, undo shares the event loop between `read` and `write`. */
  alone?(target: string, work: () => Promise<void>): Promise<void>;
  read(target: string): Content | Promise<Content>;
  /** Stores the content, or removes the item, and tells whoever shows it. */
  write(target: string, content: Buffer | undefined): void | Promise<void>;
}

/** An item at one moment. All but files are always `content` or `pieces`. */
export type Version =
  | { type: "content"; hash: string; mode?: number }
  | { type: "pieces"; hashes: string[] }
  | { type: "folder"; mode: number }
  | { type: "link"; to: string }
  /** Known only by its size and times, so a change to it is seen but cannot be undone. */
  | { type: "skipped"; stamp: string; why: string };

export interface ChangeRecord {
  type: "change";
  kind: string;
  target: string;
  before?: Version;
  after?: Version;
  /** Found after a command, but it may be someone else's: another turn's command ran too, or the turn was over. */
  unclear?: boolean;
}

export type TurnRecord =
  | ChangeRecord
  | { type: "irreversible"; summary: string }
  /** A command's start and end. A start without an end means that the process died in between. */
  | { type: "command"; phase: "start" | "end" }
  | { type: "undone"; by: string; items: string[] }
  | { type: "undoes"; turnId: string; byModel?: boolean };

export interface TurnRef {
  readonly id: string;
  readonly chatId?: string;
  readonly jobId?: string;
}

export interface TurnEntry extends TurnRef {
  readonly at: string;
}

interface Pruning {
  at?: string;
  droppedUntil?: string;
}

const TURN_ID = /^[\w-]{1,100}$/;

export class History {
  readonly kinds: Map<string, UndoKind> = new Map();
  readonly blobs: Blobs;
  /** Called when a turn records its first entry. */
  onNewTurn: (() => void) | undefined;
  /** Removes the content that nothing refers to any more. */
  collectGarbage: (() => Promise<void>) | undefined;
  readonly #disk: Disk;
  readonly #folder: string;
  readonly #clock: Clock;
  readonly #index: AppendLog<TurnEntry>;
  readonly #pruning: JsonDocument<Pruning>;

  constructor(disk: Disk, folder: string, clock: Clock) {
    this.#disk = disk;
    this.#folder = folder;
    this.#clock = clock;
    this.blobs = new Blobs(disk, join(folder, "blobs"));
    this.#index = new AppendLog(disk, join(folder, "turns.jsonl"), shapedLike<TurnEntry>("id"));
    this.#pruning = new JsonDocument(disk, {
      path: join(folder, "pruned.json"),
      parse: shapedLike<Pruning>("at"),
      empty: {},
    });
  }

  keep(turn: TurnRef, { kind, target, before, after }: Change): void {
    this.record(turn, { type: "change", kind, target, before: this.#versionOf(before), after: this.#versionOf(after) });
  }

  /** Stores large content ahead of a `keep` that is given the same buffers, and shares the event loop meanwhile. */
  async storeAhead(pieces: readonly Buffer[], pace: Pace): Promise<void> {
    for (const piece of pieces) {
      if (pace.isDue()) await pace.rest();
      this.blobs.put(piece);
    }
  }

  irreversible(turn: TurnRef, summary: string): void {
    this.record(turn, { type: "irreversible", summary });
  }

  record(turn: TurnRef, records: TurnRecord | readonly TurnRecord[]): void {
    const list = [records].flat();
    const log = this.#logOf(turn.id);
    if (list.length === 0) return;
    if (!existsSync(log.path)) {
      this.#index.append({ id: turn.id, chatId: turn.chatId, jobId: turn.jobId, at: isoNow(this.#clock) });
      this.onNewTurn?.();
    }
    log.appendLines(jsonLines(list));
    for (const hash of hashesIn(list)) this.blobs.spare(hash);
    for (const record of list) {
      if (record.type === "change") for (const hash of hashesOf(record.before)) this.blobs.flushSoon(hash);
    }
  }

  hasRecords(turnId: string): boolean {
    return TURN_ID.test(turnId) && existsSync(this.#logOf(turnId).path);
  }

  recordsOf(turnId: string): TurnRecord[] {
    return this.#logOf(turnId).readAll();
  }

  /** The turns that recorded something, newest first. */
  turns(): Iterable<TurnEntry> {
    return this.#index.readBackwards();
  }

  /** Removes every kept copy of one item, for good. */
  async forget(kind: string, target: string): Promise<void> {
    const pace = new Pace();
    for (const turnId of this.#turnIds()) {
      const records = this.recordsOf(turnId);
      const kept = records.filter(
        (record) => !(record.type === "change" && record.kind === kind && record.target === target),
      );
      if (kept.length < records.length) this.#logOf(turnId).replace(kept);
      if (pace.isDue()) await pace.rest();
    }
    await this.collectGarbage?.();
  }

  /** Drops the records of these turns. Their content goes with the next collection. */
  dropTurns(isDropped: (turn: TurnEntry) => boolean): number {
    const turns = this.#index.readAll();
    const dropped = new Set(turns.filter(isDropped));
    for (const { id } of dropped) this.#disk.remove(this.#logOf(id).path);
    if (dropped.size > 0) this.#index.replace(turns.filter((turn) => !dropped.has(turn)));
    return dropped.size;
  }

  /** When the caps were last enforced, and the time of the newest turn that they have dropped. */
  pruning(): Pruning {
    return this.#pruning.get();
  }

  notePruned(droppedUntil: string | undefined): void {
    this.#pruning.set({ at: isoNow(this.#clock), droppedUntil: droppedUntil ?? this.pruning().droppedUntil });
  }

  /** Stores the content, and gives the version that refers to it. */
  #versionOf(content: Content): Version | undefined {
    if (content === undefined) return undefined;
    const pieces = typeof content === "string" || Buffer.isBuffer(content) ? [content] : content;
    const hashes = pieces.map((piece) => this.blobs.put(piece));
    return hashes.length === 1 && hashes[0] ? { type: "content", hash: hashes[0] } : { type: "pieces", hashes };
  }

  #turnIds(): string[] {
    const names = unlessMissing(() => readdirSync(join(this.#folder, "turns"))) ?? [];
    return names.flatMap((name) => /^([\w-]+)\.jsonl$/.exec(name)?.[1] ?? []);
  }

  #logOf(turnId: string): AppendLog<TurnRecord> {
    if (!TURN_ID.test(turnId)) throw new BorError("invalid", "A turn's id holds only letters, digits, _ and -.");
    return new AppendLog(this.#disk, join(this.#folder, "turns", `${turnId}.jsonl`), shapedLike<TurnRecord>("type"));
  }
}

export function hashesIn(records: readonly TurnRecord[]): string[] {
  const versions = records.flatMap((record) => (record.type === "change" ? [record.before, record.after] : []));
  return versions.flatMap(hashesOf);
}

/** The blobs that, joined, are a version's content. */
export function hashesOf(version: Version | undefined): string[] {
  return version?.type === "content" ? [version.hash] : version?.type === "pieces" ? version.hashes : [];
}

function shapedLike<T>(key: string): (value: unknown, source: string) => T {
  return (value, source) => {
    if (isObject(value) && typeof value[key] === "string") return value as T;
    throw new BorError("failed", `${source} has no "${key}".`);
  };
}
