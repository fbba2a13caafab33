// JSON Patch (RFC 6902).
import { arrayIndex, childOf, formatPointer, PatchError, parsePointer } from "./json-pointer.ts";
import { isObject, isSameJson, type JsonObject, setOwn } from "./json-value.ts";

export type Operation =
  | { op: "add" | "replace" | "test"; path: string; value: unknown }
  | { op: "remove"; path: string }
  | { op: "move" | "copy"; path: string; from: string };

/** Sees each value before it is put in the document, and may throw to keep the document within limits. */
export type PlaceGuard = (value: unknown, keys: readonly string[]) => void;

/** An insert or a removal shifts the rest of its list, so many of them near the front of a long one cost a square. */
const MAX_SHIFTED_ITEMS = 500_000_000;

type Container = JsonObject | unknown[];

/**
 * Applies all of the operations, or throws a `PatchError`. The document is left as it was: the result shares
 * whatever did not change, so the cost follows the patch and not the document.
 */
export function applyPatch(document: unknown, operations: readonly unknown[], guard?: PlaceGuard): unknown {
  const draft = new Draft(document, guard);
  for (const [index, operation] of operations.entries()) {
    try {
      draft.apply(parseOperation(operation));
    } catch (error) {
      if (!(error instanceof PatchError)) throw error;
      throw new PatchError(`ops[${index}] failed, so nothing was changed: ${error.message}`, error.code);
    }
  }
  return draft.root;
}

function parseOperation(operation: unknown): Operation {
  if (!isObject(operation) || typeof operation.path !== "string") {
    throw new PatchError('It must be an object like {"op": "add", "path": "/items/-", "value": 1}.');
  }
  const { op, path, from, value } = operation;
  if (op === "remove") return { op, path };
  if (op === "move" || op === "copy") {
    if (typeof from !== "string") throw new PatchError(`"${op}" needs a "from" pointer.`);
    return { op, path, from };
  }
  if (op !== "add" && op !== "replace" && op !== "test") {
    throw new PatchError('"op" must be add, remove, replace, move, copy or test.');
  }
  if (value === undefined) throw new PatchError(`"${op}" needs a "value".`);
  return { op, path, value };
}

const named = (keys: readonly string[]): string => formatPointer(keys).slice(0, 200) || "The root";

/** A document being changed. Each container on a changed path is copied once, and then changed in place. */
class Draft {
  root: unknown;
  readonly #copies = new Set<unknown>();
  readonly #guard: PlaceGuard | undefined;
  #shiftedItems = 0;

  constructor(root: unknown, guard: PlaceGuard | undefined) {
    this.root = root;
    this.#guard = guard;
  }

  apply(operation: Operation): void {
    const keys = parsePointer(operation.path);
    switch (operation.op) {
      case "add":
        return this.#place(keys, operation.value, "insert");
      case "replace":
        this.#get(keys);
        return this.#place(keys, operation.value, "overwrite");
      case "remove":
        return this.#remove(keys);
      case "copy":
        return this.#place(keys, this.#get(parsePointer(operation.from)), "copy");
      case "move":
        return this.#move(parsePointer(operation.from), keys);
      case "test":
        if (isSameJson(keys.reduce(childOf, this.root), operation.value)) return;
        throw new PatchError(`${named(keys)} does not hold the tested value.`, "conflict");
    }
  }

  #get(keys: readonly string[]): unknown {
    const value = keys.reduce(childOf, this.root);
    if (value === undefined) throw new PatchError(`${named(keys)} does not exist.`);
    return value;
  }

  #move(from: readonly string[], to: readonly string[]): void {
    const value = this.#get(from);
    if (from.every((key, depth) => key === to[depth])) {
      if (from.length === to.length) return;
      throw new PatchError(`${named(from)} cannot move into itself.`);
    }
    this.#remove(from);
    this.#place(to, value, "insert");
  }

  #place(keys: readonly string[], given: unknown, how: "insert" | "overwrite" | "copy"): void {
    this.#guard?.(given, keys);
    // A structured clone of many small objects takes several times the memory of a parsed one.
    const value: unknown = how === "copy" ? JSON.parse(JSON.stringify(given)) : given;
    const key = keys.at(-1);
    if (key === undefined) {
      this.root = value;
      return;
    }
    const parent = this.#parentOf(keys);
    if (!Array.isArray(parent)) return setOwn(parent, key, value);
    const index = key === "-" ? parent.length : arrayIndex(key);
    if (index === undefined || index > parent.length) {
      throw new PatchError(`${named(keys)} is no place in a list of ${parent.length}. End the path with /- to append.`);
    }
    if (how === "overwrite") parent[index] = value;
    else this.#shifting(parent, index).splice(index, 0, value);
  }

  #remove(keys: readonly string[]): void {
    const key = keys.at(-1);
    if (key === undefined) throw new PatchError("The root cannot be removed. Replace it with {}.");
    this.#get(keys);
    const parent = this.#parentOf(keys);
    if (Array.isArray(parent)) this.#shifting(parent, Number(key)).splice(Number(key), 1);
    else delete parent[key];
  }

  #shifting(list: unknown[], index: number): unknown[] {
    this.#shiftedItems += list.length - index;
    if (this.#shiftedItems <= MAX_SHIFTED_ITEMS) return list;
    throw new PatchError("This many inserts and removals in so long a list take too long. Replace the list instead.");
  }

  #parentOf(keys: readonly string[]): Container {
    let parent = this.#changeable(this.root, []);
    this.root = parent;
    for (const [depth, key] of keys.slice(0, -1).entries()) {
      const child = this.#changeable(childOf(parent, key), keys.slice(0, depth + 1));
      if (Array.isArray(parent)) parent[Number(key)] = child;
      else setOwn(parent, key, child);
      parent = child;
    }
    return parent;
  }

  #changeable(value: unknown, keys: readonly string[]): Container {
    if (value === undefined) throw new PatchError(`${named(keys)} does not exist. Add it first, as [] or {}.`);
    if (!Array.isArray(value) && !isObject(value)) throw new PatchError(`${named(keys)} is not an object or a list.`);
    if (this.#copies.has(value)) return value;
    const copy = Array.isArray(value) ? value.slice() : { ...value };
    this.#copies.add(copy);
    return copy;
  }
}
