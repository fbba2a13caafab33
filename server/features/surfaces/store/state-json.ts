// A state as JSON, in pieces. A state is never changed in place, and a patch shares what it leaves alone, so the pieces
// of a large one are encoded once: the next state reuses all but a few, and the history stores only those few anew.
import { isContainer } from "../../../../common/json-value.ts";
import type { Pace } from "../../../platform/pace.ts";

const PIECE_BYTES = 128 * 1024;
/** A shorter run is not remembered, so that it can grow with what is added beside it. */
const MIN_RUN_BYTES = PIECE_BYTES / 8;
const BYTES_PER_VALUE = 6;

/** What a list or an object holds. A list has no keys. */
interface Entries {
  keys: string[] | undefined;
  values: unknown[];
}

/** Neighbouring entries as one piece, which begins with the bracket or the comma before them. */
interface Run extends Entries {
  lead: string;
  json: Buffer;
}

const piecesByValue = new WeakMap<object, readonly Buffer[]>();
const runsByFirstValue = new WeakMap<object, Run>();

/** Joined, they are `JSON.stringify(value)`. A small value is one piece. */
export function piecesOf(value: unknown): readonly Buffer[] {
  return [...encode(value)];
}

export function jsonBytesOf(value: unknown): number {
  return piecesOf(value).reduce((sum, piece) => sum + piece.length, 0);
}

/** Shares the event loop while it encodes, and makes the other two cheap for this value. */
export async function encodeAhead(value: unknown, pace: Pace): Promise<void> {
  for (const _piece of encode(value)) if (pace.isDue()) await pace.rest();
}

function* encode(value: unknown): Generator<Buffer> {
  const known = isContainer(value) ? piecesByValue.get(value) : undefined;
  if (known) return yield* known;
  if (!isContainer(value) || estimate(value) < PIECE_BYTES) return yield Buffer.from(JSON.stringify(value));
  const pieces: Buffer[] = [];
  for (const piece of encodeLarge(value)) {
    pieces.push(piece);
    yield piece;
  }
  piecesByValue.set(value, pieces);
}

function* encodeLarge(container: object): Generator<Buffer> {
  const entries = entriesOf(container);
  const { keys, values } = entries;
  for (let at = 0; at < values.length; ) {
    const run = knownRun(entries, at) ?? newRun(entries, at);
    if (run) yield run.json;
    else {
      yield Buffer.from(leadAt(entries, at) + (keys ? `${JSON.stringify(keys[at])}:` : ""));
      yield* encode(values[at]);
    }
    at += run?.values.length ?? 1;
  }
  yield Buffer.from(keys ? "}" : "]");
}

function knownRun(entries: Entries, at: number): Run | undefined {
  const { keys, values } = entries;
  const first = values[at];
  if (!isContainer(first)) return undefined;
  const run = runsByFirstValue.get(first);
  if (!run) return undefined;
  const isSame = (value: unknown, index: number): boolean =>
    at + index < values.length && value === values[at + index] && run.keys?.[index] === keys?.[at + index];
  if (run.lead === leadAt(entries, at) && run.values.every(isSame)) return run;
  runsByFirstValue.delete(first);
  return undefined;
}

/** Goes on until the piece is full or a known run begins. There is none where an entry is large by itself. */
function newRun(entries: Entries, start: number): Run | undefined {
  let end = start;
  for (let bytes = 0; end < entries.values.length && bytes < PIECE_BYTES && !knownRun(entries, end); end++) {
    const size = estimate(entries.values[end]);
    if (size >= PIECE_BYTES) break;
    bytes += size + (entries.keys?.[end]?.length ?? 0);
  }
  if (end === start) return undefined;
  const [keys, values] = [entries.keys?.slice(start, end), entries.values.slice(start, end)];
  const text = JSON.stringify(keys ? Object.fromEntries(keys.map((key, index) => [key, values[index]])) : values);
  const lead = leadAt(entries, start);
  const run = { keys, values, lead, json: Buffer.from(lead + text.slice(1, -1)) };
  if (isContainer(values[0]) && run.json.length >= MIN_RUN_BYTES) runsByFirstValue.set(values[0], run);
  return run;
}

function leadAt({ keys }: Entries, at: number): string {
  return at > 0 ? "," : keys ? "{" : "[";
}

function entriesOf(container: object): Entries {
  if (Array.isArray(container)) return { keys: undefined, values: container };
  const record = container as Record<string, unknown>;
  const keys = Object.keys(record).filter((key) => record[key] !== undefined);
  return { keys, values: keys.map((key) => record[key]) };
}

/** About its size as JSON. It stops counting once `room` is used up. */
function estimate(value: unknown, room: number = PIECE_BYTES): number {
  let bytes = BYTES_PER_VALUE;
  if (typeof value === "string") return bytes + value.length;
  if (Array.isArray(value)) {
    for (let at = 0; at < value.length && bytes < room; at++) bytes += estimate(value[at], room - bytes);
  } else if (isContainer(value)) {
    for (const key in value) {
      if (bytes >= room) break;
      const child = (value as Record<string, unknown>)[key];
      if (child !== undefined) bytes += key.length + estimate(child, room - bytes);
    }
  }
  return bytes;
}
