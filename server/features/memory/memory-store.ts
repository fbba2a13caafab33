import { parser } from "../../bus/schema-check.ts";
import type { Kernel } from "../../extensions/host.ts";
import { Pace } from "../../platform/pace.ts";
import type { TextIndex } from "../../platform/text-search.ts";
import { KeyedLog } from "../../store/keyed-log.ts";
import { type Memory, memorySchema, versionsOf } from "./memory.ts";

export interface Recalled extends Memory {
  score: number;
}

interface RecallOptions {
  limit: number;
  /** More words, which reorder what the query finds and add nothing to it. */
  intent?: string;
  /** Searches the texts that held at this time. */
  asOfMs?: number;
}

/** One text that a memory has had. */
interface Version {
  id: string;
  position: number;
}

interface Search {
  index: TextIndex<Version>;
  versions: Map<string, Version[]>;
}

/** One actor's memories, and an index over all their texts that is built on the first search. */
export class MemoryStore {
  readonly #log: KeyedLog<Memory>;
  #built: { records: ReadonlyMap<string, Memory>; search: Promise<Search> } | undefined;
  /** Ids that changed since the index last saw them. */
  readonly #stale = new Set<string>();

  constructor({ disk, paths }: Kernel, actor: string) {
    this.#log = new KeyedLog(disk, paths.at("memory", `${encodeURIComponent(actor)}.jsonl`), parser(memorySchema));
  }

  get path(): string {
    return this.#log.path;
  }

  /** Oldest first, the waiting ones included. */
  get records(): ReadonlyMap<string, Memory> {
    return this.#log.records;
  }

  kept(): Memory[] {
    return [...this.records.values()].filter(({ waiting }) => !waiting);
  }

  put(memory: Memory): void {
    this.#log.put(memory);
    this.#stale.add(memory.id);
  }

  remove(id: string): void {
    this.#log.remove(id);
    this.#stale.add(id);
  }

  /** Best first. */
  async recall(query: string, { limit, intent, asOfMs }: RecallOptions): Promise<Recalled[]> {
    if ((await this.#log.preload()).size === 0) return [];
    const search = await this.#search();
    const { records } = this;
    for (const id of this.#stale) reindex(search, id, records.get(id));
    this.#stale.clear();
    const accepts = ({ id, position }: Version): boolean => {
      const memory = records.get(id);
      if (!memory || memory.waiting) return false;
      return (
        position === versionsOf(memory).findLastIndex(({ from }) => asOfMs === undefined || Date.parse(from) <= asOfMs)
      );
    };
    const found = search.index.search(query, { limit, accepts });
    const isFound = (version: Version): boolean => found.some(({ key }) => key === version);
    const hits = intent ? search.index.search(`${query} ${intent}`, { limit, accepts: isFound }) : found;
    return hits.flatMap(({ key, score }) => {
      const memory = records.get(key.id);
      const version = memory && versionsOf(memory)[key.position];
      return memory && version ? { ...memory, text: version.text, updatedAt: version.from, score } : [];
    });
  }

  #search(): Promise<Search> {
    const { records } = this;
    if (this.#built?.records !== records) this.#built = { records, search: buildSearch(records) };
    return this.#built.search;
  }
}

async function buildSearch(records: ReadonlyMap<string, Memory>): Promise<Search> {
  const { TextIndex } = await import("../../platform/text-search.ts");
  const search: Search = { index: new TextIndex(), versions: new Map() };
  const pace = new Pace();
  for (const [id, memory] of records) {
    reindex(search, id, memory);
    if (pace.isDue()) await pace.rest();
  }
  return search;
}

function reindex({ index, versions }: Search, id: string, memory: Memory | undefined): void {
  for (const version of versions.get(id) ?? []) index.delete(version);
  versions.delete(id);
  if (!memory) return;
  const keys = versionsOf(memory).map(({ text }, position) => {
    const key = { id, position };
    index.set(key, text);
    return key;
  });
  versions.set(id, keys);
}
