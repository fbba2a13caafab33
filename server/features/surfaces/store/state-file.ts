// One surface's state. A small one is rewritten on each change. A large one has its patches appended to
// `state.log`, which is folded into `state.json` once the writers pause, so a small patch stays cheap.
import { join } from "node:path";
import { applyPatch } from "../../../../common/json-patch.ts";
import { s } from "../../../bus/schema.ts";
import { parser } from "../../../bus/schema-check.ts";
import type { Kernel } from "../../../extensions/host.ts";
import { checkDepth, isObject, MAX_JSON_DEPTH } from "../../../platform/json.ts";
import type { Pace } from "../../../platform/pace.ts";
import { tooLarge } from "../../../platform/read-body.ts";
import { AppendLog } from "../../../store/append-log.ts";
import { damagedFile, JsonDocument } from "../../../store/document.ts";
import type { Snapshot } from "../surface.ts";
import { encodeAhead, jsonBytesOf, piecesOf } from "./state-json.ts";

const parseSnapshot = parser(s.object({ revision: s.integer({ minimum: 0 }), state: s.json() }));
const parseEntry = parser(s.object({ revision: s.integer(), ops: s.array(s.json()) }));

const STATE = "The state";
const SMALL_BYTES = 32 * 1024;
const MAX_LOG_BYTES = 1024 * 1024;
const MAX_LOG_LINES = 200;
const FOLD_AFTER_MS = 3000;

/** A change that has passed every check and is not stored yet. */
export interface PlannedChange {
  /** The snapshot that it applies to. */
  base: Snapshot;
  state: unknown;
  /** At least the size of the state. */
  bytes: number;
  /** The patch as JSON, unless it is too large to be worth logging. */
  opsJson?: string;
}

type Parts = Pick<Kernel, "disk" | "clock" | "config" | "log">;

export class StateFile {
  readonly #parts: Parts;
  readonly #path: string;
  readonly #log: AppendLog<{ revision: number; ops: unknown[] }>;
  #current: Snapshot;
  /** Unknown until the first write, so that a read does not pay for it. */
  #bytes: number | undefined;
  /** The log's lines that `state.json` lacks. */
  #unfolded: string[] = [];
  #hasLog: boolean;
  #isClosed = false;
  #cancelFold: (() => void) | undefined;

  /** Throws when a file is damaged, so nothing overwrites it. */
  constructor(parts: Parts, folder: string) {
    this.#parts = parts;
    this.#path = join(folder, "state.json");
    this.#log = new AppendLog(parts.disk, join(folder, "state.log"), parseEntry);
    const empty = { revision: 0, state: {} };
    this.#current = new JsonDocument(parts.disk, { path: this.#path, parse: parseSnapshot, empty }).get();
    const entries = this.#log.readAll();
    for (const entry of entries) if (entry.revision === this.#current.revision + 1) this.#replay(entry);
    this.#hasLog = entries.length > 0;
    if (this.#hasLog) this.#foldSoon();
  }

  /** Shared, and never changed in place. */
  get current(): Snapshot {
    return this.#current;
  }

  /** Does the encoding that `plan` needs, and shares the event loop meanwhile. */
  async prepare(ops: readonly unknown[], pace: Pace): Promise<void> {
    if (this.#bytes === undefined) await encodeAhead(this.#current.state, pace);
    const [only] = ops;
    if (ops.length === 1 && isObject(only)) await encodeAhead(only.value ?? null, pace);
  }

  plan(ops: readonly unknown[]): PlannedChange {
    const maxBytes = this.#parts.config.limits.surfaceStateBytes;
    this.#bytes ??= jsonBytesOf(this.#current.state);
    let [kept, added] = [this.#bytes, 0];
    const state = applyPatch(this.#current.state, ops, (value, keys) => {
      if (keys.length >= MAX_JSON_DEPTH) checkDepth([], STATE, 0);
      checkDepth(value, STATE, MAX_JSON_DEPTH - 1 - keys.length);
      if (keys.length === 0) kept = 0;
      // Not `jsonBytesOf`, unless it is the whole patch: a later operation may change what this one has moved.
      added += (ops.length === 1 ? jsonBytesOf(value) : sizeOf(value)) + sizeOf(keys.at(-1) ?? "") + 2;
      // Copies of copies double the state with each step, so this cannot wait for the end.
      if (added > 2 * maxBytes) throw tooLarge(STATE, maxBytes);
    });
    const bytes = kept + added <= maxBytes ? kept + added : jsonBytesOf(state);
    // Under a limit that was lowered, a state can still shrink.
    if (bytes > maxBytes && bytes >= this.#bytes) throw tooLarge(STATE, maxBytes);
    return { base: this.#current, state, bytes, opsJson: added <= MAX_LOG_BYTES ? JSON.stringify(ops) : undefined };
  }

  commit({ state, bytes, opsJson }: PlannedChange): void {
    const next = { revision: this.#current.revision + 1, state };
    const logBytes = this.#unfolded.reduce((sum, line) => sum + line.length, opsJson?.length ?? Infinity);
    if (
      bytes <= SMALL_BYTES ||
      logBytes > Math.min(MAX_LOG_BYTES, bytes / 2) ||
      this.#unfolded.length >= MAX_LOG_LINES
    ) {
      return this.#store(next);
    }
    const line = `{"revision":${next.revision},"ops":${opsJson}}\n`;
    this.#log.appendLines(line);
    this.#unfolded.push(line);
    this.#hasLog = true;
    this.#current = next;
    this.#bytes = bytes;
    this.#foldSoon();
  }

  /** Brings `state.json` up to date, and lets go of the folder. */
  close(): void {
    this.#isClosed = true;
    this.#fold();
  }

  #replay({ revision, ops }: { revision: number; ops: unknown[] }): void {
    try {
      this.#current = { revision, state: applyPatch(this.#current.state, ops) };
      this.#unfolded.push(`${JSON.stringify({ revision, ops })}\n`);
    } catch {
      throw damagedFile(`Revision ${revision} in ${this.#log.path} does not fit ${this.#path}.`);
    }
  }

  #store(snapshot: Snapshot): void {
    const pieces = piecesOf(snapshot.state);
    const opening = Buffer.from(`{"revision":${snapshot.revision},"state":`);
    this.#parts.disk.replace(this.#path, Buffer.concat([opening, ...pieces, Buffer.from("}\n")]));
    this.#current = snapshot;
    this.#bytes = pieces.reduce((sum, piece) => sum + piece.length, 0);
    this.#unfolded = [];
    if (this.#hasLog) this.#trimLog().catch((error) => this.#parts.log.warn(`Could not trim ${this.#log.path}`, error));
  }

  /** Until `state.json` is on the disk, a power cut could leave the log as the only copy. */
  async #trimLog(): Promise<void> {
    const { disk } = this.#parts;
    this.#hasLog = false;
    await disk.flush();
    if (this.#isClosed) return;
    if (this.#unfolded.length > 0) disk.replace(this.#log.path, this.#unfolded.join(""));
    else if (!this.#hasLog) disk.remove(this.#log.path);
  }

  #foldSoon(): void {
    this.#cancelFold?.();
    this.#cancelFold = this.#parts.clock.after(FOLD_AFTER_MS, () => this.#fold());
  }

  #fold(): void {
    this.#cancelFold?.();
    try {
      if (this.#hasLog) this.#store(this.#current);
    } catch (error) {
      this.#parts.log.warn(`Could not bring ${this.#path} up to date. Its log keeps the changes`, error);
    }
  }
}

function sizeOf(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}
