// Works out what an item other than a file would hold without one turn's changes.
import { Pace } from "../../platform/pace.ts";
import { WorkerPool } from "../../platform/worker-pool.ts";
import { hashesOf, type History, type UndoKind, type Version } from "../../store/history.ts";
import type { ItemChanges } from "./changes.ts";
import { COPY_GONE } from "./outcome.ts";
import { revertJsonBytes, type Versions } from "./revert-json.ts";
import type { Jobs } from "./undo.worker.ts";

/** `undefined` means that the item does not exist. */
export type Bytes = Buffer | undefined;

export interface Reversal {
  current: Bytes;
  /** What the item would become. */
  content: Bytes;
  /** The places in it that changed again. */
  conflicts: string[];
}

/** JSON is parsed in one piece, so more than this is reverted off the event loop. */
const MAX_INLINE_BYTES = 256 * 1024;
const REVERT_TIMEOUT_MS = 60_000;

const workers = new WorkerPool<Jobs>("undo");

export const isSame = (a: Bytes, b: Bytes): boolean => (a && b ? a.equals(b) : a === b);

export async function readItem(kind: UndoKind, target: string): Promise<Bytes> {
  const content = await kind.read(target);
  if (content === undefined || Buffer.isBuffer(content)) return content;
  return typeof content === "string" ? Buffer.from(content) : Buffer.concat(content);
}

/** It shares the event loop only for a kind that can hold its writers off. `earlier` serves if it still holds. */
export async function reverse(
  history: History,
  { target, changes }: ItemChanges,
  { kind, earlier }: { kind: UndoKind; earlier?: Reversal },
): Promise<Reversal> {
  const pace = kind.alone && new Pace();
  const current = await readItem(kind, target);
  const first = changes[0]?.before;
  const isUnused = !first && kind.isUnused?.(target);
  if (earlier && first && isSame(current, earlier.current)) return earlier;
  if (isSame(current, await load(history, first, pace))) return { current, content: current, conflicts: [] };
  if (isUnused) return { current, content: undefined, conflicts: [] };
  let content = current;
  const conflicts = new Set<string>();
  for (const change of changes.toReversed()) {
    const [before, after] = [await load(history, change.before, pace), await load(history, change.after, pace)];
    if (isSame(content, after)) content = before;
    else if (kind.format === "bytes" || !content || !after) return { current, content: current, conflicts: [""] };
    else {
      const { json, conflicts: places } = await revert({ before, after, current: content }, pace !== undefined);
      for (const pointer of places) conflicts.add(pointer);
      content = json && Buffer.from(json.buffer, json.byteOffset, json.length);
    }
  }
  return { current, content, conflicts: [...conflicts] };
}

async function load({ blobs }: History, version: Version | undefined, pace: Pace | undefined): Promise<Bytes> {
  if (!version) return undefined;
  const pieces: Buffer[] = [];
  for (const hash of hashesOf(version)) {
    if (pace?.isDue()) await pace.rest();
    const piece = blobs.get(hash);
    if (!piece) throw new Error(COPY_GONE);
    pieces.push(piece);
  }
  return Buffer.concat(pieces);
}

async function revert(versions: Versions<Bytes>, mayWait: boolean): Promise<ReturnType<typeof revertJsonBytes>> {
  const isLarge = Object.values(versions).some((bytes: Bytes) => bytes && bytes.length > MAX_INLINE_BYTES);
  if (!isLarge || !mayWait) return revertJsonBytes(versions);
  const late = "it took too long to tell this change from the later ones";
  const { signal } = new AbortController();
  return await workers.run("revertJsonBytes", versions, { signal, timeoutMs: REVERT_TIMEOUT_MS, late });
}
