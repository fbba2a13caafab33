// Takes one change out of a JSON value that may have changed again since, and leaves those later changes in place.
import { formatPointer } from "../../../common/json-pointer.ts";
import { isContainer, isObject, type JsonObject, own, isSameJson as same, setOwn } from "../../../common/json-value.ts";

/** One place in the value at three times. `undefined` means that it was not there. */
export interface Versions<T = unknown> {
  before: T;
  after: T;
  current: T;
}

export interface Reverted {
  value: unknown;
  /** Pointers to the places that changed again, and were left alone. */
  conflicts: string[];
}

export function revertJson(versions: Versions): Reverted {
  const conflicts: string[] = [];
  return { value: revert(versions, "", conflicts), conflicts };
}

/** The same on JSON as it is stored. When nothing is to be taken out, `json` is `current` byte for byte. */
export function revertJsonBytes(stored: Versions<Uint8Array | undefined>): { json?: Uint8Array; conflicts: string[] } {
  const [before, after, current] = [stored.before, stored.after, stored.current].map(
    (bytes): unknown => bytes && JSON.parse(new TextDecoder().decode(bytes)),
  );
  const { value, conflicts } = revertJson({ before, after, current });
  if (value === undefined) return { conflicts };
  const text = JSON.stringify(value);
  return { json: text === JSON.stringify(current) ? stored.current : new TextEncoder().encode(text), conflicts };
}

function revert({ before, after, current }: Versions, pointer: string, conflicts: string[]): unknown {
  if (same(before, after) || same(current, before)) return current;
  if (same(current, after)) return before;
  // A list or an object that the change began counts as having been empty, so what was added to it later stays.
  if (Array.isArray(after) && Array.isArray(current) && Array.isArray(before ?? [])) {
    return revertArray({ before: (before ?? []) as unknown[], after, current }, pointer, conflicts);
  }
  if (isObject(after) && isObject(current) && isObject(before ?? {})) {
    const isNewRecord =
      before === undefined &&
      Object.keys(after).some((key) => !isContainer(after[key]) && !same(after[key], own(current, key)));
    if (!isNewRecord) return revertObject({ before: (before ?? {}) as JsonObject, after, current }, pointer, conflicts);
  }
  conflicts.push(pointer);
  return current;
}

function revertObject(
  { before, after, current }: Versions<JsonObject>,
  pointer: string,
  conflicts: string[],
): JsonObject {
  const result: JsonObject = {};
  for (const key of new Set([...Object.keys(current), ...Object.keys(before)])) {
    const place = pointer + formatPointer([key]);
    const value = revert(
      { before: own(before, key), after: own(after, key), current: own(current, key) },
      place,
      conflicts,
    );
    if (value !== undefined) setOwn(result, key, value);
  }
  return result;
}

function revertArray(lists: Versions<unknown[]>, pointer: string, conflicts: string[]): unknown[] {
  const [before, after, current] = [keyed(lists.before), keyed(lists.after), keyed(lists.current)];
  const isGone = (key: string): boolean => !before.has(key) && !current.has(key);
  const isUnknown = (key: string): boolean => !after.has(key);
  // Without ids, an entry that was edited later looks like one removed and another added. Putting the old one back
  // beside it would count it twice.
  const hasLostTrack =
    [...after.keys()].some((key) => !key.startsWith("id:") && isGone(key)) && [...current.keys()].some(isUnknown);
  if (hasLostTrack) {
    conflicts.push(pointer);
    return lists.current;
  }

  const kept = new Map<string, unknown>();
  for (const [index, [key, entry]] of [...current].entries()) {
    const versions = { before: before.get(key), after: after.get(key), current: entry };
    // An entry that the change added and someone has since edited is their work now: it stays whole.
    const isAdopted = !before.has(key) && after.has(key) && !same(versions.after, entry);
    if (isAdopted) conflicts.push(`${pointer}/${index}`);
    const value = isAdopted ? entry : revert(versions, `${pointer}/${index}`, conflicts);
    if (value !== undefined) kept.set(key, value);
  }
  return withRemovedEntries(inEarlierOrder(kept, before, after), before, (key) => !after.has(key) && !current.has(key));
}

/** Entries by `id`, or else by value. Equal ones are told apart by how many came before them. */
function keyed(list: readonly unknown[]): Map<string, unknown> {
  const counts = new Map<string, number>();
  return new Map(
    list.map((entry) => {
      const name =
        isObject(entry) && entry.id !== undefined
          ? `id:${JSON.stringify(entry.id)}`
          : `value:${JSON.stringify(entry, sortKeys)}`;
      const count = counts.get(name) ?? 0;
      counts.set(name, count + 1);
      return [`${name}#${count}`, entry];
    }),
  );
}

function sortKeys(_key: string, value: unknown): unknown {
  return isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
}

/** Takes back a reordering, unless someone has reordered the list again. */
function inEarlierOrder(
  kept: Map<string, unknown>,
  before: Map<string, unknown>,
  after: Map<string, unknown>,
): Map<string, unknown> {
  const isShared = (key: string): boolean => before.has(key) && after.has(key) && kept.has(key);
  if (!same([...kept.keys()].filter(isShared), [...after.keys()].filter(isShared))) return kept;
  const earlier = [...before.keys()].filter(isShared).reverse();
  return new Map(
    [...kept.keys()].map((key) => (isShared(key) ? (earlier.pop() ?? key) : key)).map((key) => [key, kept.get(key)]),
  );
}

/** Puts each removed entry back after the nearest of its earlier neighbours that is still there. */
function withRemovedEntries(
  kept: Map<string, unknown>,
  before: Map<string, unknown>,
  wasRemoved: (key: string) => boolean,
): unknown[] {
  const leading: unknown[] = [];
  const following = new Map<string, unknown[]>();
  let run = leading;
  for (const [key, entry] of before) {
    if (wasRemoved(key)) run.push(entry);
    else if (kept.has(key)) {
      run = [];
      following.set(key, run);
    }
  }
  return [...leading, ...[...kept].flatMap(([key, entry]) => [entry, ...(following.get(key) ?? [])])];
}
