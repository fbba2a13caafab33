import { statSync } from "node:fs";
import { isWholeJson, parseJson } from "../platform/json.ts";
import { Pace } from "../platform/pace.ts";
import { decodeText } from "../platform/text.ts";
import { AppendLog } from "./append-log.ts";
import type { Disk } from "./disk.ts";
import { damagedFile, type Parse } from "./document.ts";

const NEWLINE = 0x0a;
/** Replaced lines that may pile up, beyond one for each record, before the file is written afresh. */
const SPARE_LINES = 200;

interface Loaded<T> {
  records: Map<string, T>;
  log: AppendLog<T>;
  lines: number;
  stamp: string;
}

/** Differs after any change to the file, and is empty while there is none. */
export function fileStamp(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats ? `${stats.size}@${stats.mtimeMs}` : "";
}

/**
 * Records by id, in a file of JSON lines where the last line with an id counts. A change costs one append. The file is
 * read on first use and again after an edit by hand; one that does not parse is never written to.
 */
export class KeyedLog<T extends { id: string }> {
  readonly path: string;
  readonly #disk: Disk;
  readonly #parse: Parse<T>;
  #loaded: Loaded<T> | undefined;

  constructor(disk: Disk, path: string, parse: Parse<T>) {
    this.#disk = disk;
    this.path = path;
    this.#parse = parse;
  }

  /** Oldest first. It is the same map until the file is read again, so what is derived from it can be kept that long. */
  get records(): ReadonlyMap<string, T> {
    return this.#current().records;
  }

  put(...records: T[]): void {
    const loaded = this.#current();
    loaded.log.append(...records);
    for (const record of records) loaded.records.set(record.id, record);
    loaded.lines += records.length;
    loaded.stamp = fileStamp(this.path);
    if (loaded.lines > 2 * loaded.records.size + SPARE_LINES) this.remove();
  }

  /** Writes the file afresh, so that no line of these records stays in it. */
  remove(...ids: string[]): void {
    const loaded = this.#current();
    const removed = new Set(ids);
    const kept = [...loaded.records.values()].filter(({ id }) => !removed.has(id));
    loaded.log.replace(kept);
    for (const id of ids) loaded.records.delete(id);
    Object.assign(loaded, { lines: kept.length, stamp: fileStamp(this.path) });
  }

  /** Reads a large file in slices, so that it does not hold the event loop, and gives its `records`. */
  async preload(): Promise<ReadonlyMap<string, T>> {
    const stamp = fileStamp(this.path);
    if (this.#loaded?.stamp === stamp) return this.#loaded.records;
    const [reading, pace] = [this.#read(stamp), new Pace()];
    let step = reading.next();
    for (; !step.done; step = reading.next()) if (pace.isDue()) await pace.rest();
    // Someone may have read or changed it meanwhile.
    if (this.#loaded?.stamp !== stamp && fileStamp(this.path) === stamp) this.#loaded = step.value;
    return this.records;
  }

  #current(): Loaded<T> {
    const stamp = fileStamp(this.path);
    if (this.#loaded?.stamp === stamp) return this.#loaded;
    const reading = this.#read(stamp);
    let step = reading.next();
    while (!step.done) step = reading.next();
    this.#loaded = step.value;
    return step.value;
  }

  /** Pauses after each line. */
  *#read(stamp: string): Generator<void, Loaded<T>> {
    const bytes = this.#disk.read(this.path) ?? Buffer.alloc(0);
    const end = bytes.lastIndexOf(NEWLINE) + 1;
    const isUnended = isWholeJson(bytes.subarray(end).toString());
    const records = new Map<string, T>();
    try {
      const lines = decodeText(isUnended ? bytes : bytes.subarray(0, end), this.path).split("\n");
      for (const [index, line] of lines.entries()) {
        if (line.trim() === "") continue;
        const source = `Line ${index + 1} of ${this.path}`;
        const record = this.#parse(parseJson(line, source), source);
        records.set(record.id, record);
        yield;
      }
      return { records, log: new AppendLog(this.#disk, this.path, this.#parse), lines: lines.length, stamp };
    } catch (cause) {
      throw damagedFile(cause);
    }
  }
}
