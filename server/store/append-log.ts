import { closeSync, fstatSync, openSync, readFileSync, readSync, truncateSync } from "node:fs";
import { BorError, unlessMissing } from "../platform/errors.ts";
import { isWholeJson } from "../platform/json.ts";
import type { Disk } from "./disk.ts";
import { damagedFile, type Parse } from "./document.ts";

const NEWLINE = 0x0a;
const BLOCK_BYTES = 64 * 1024;

/**
 * A file of JSON lines. A last line that a crash tore is ignored by readers, and set aside before the next append. One
 * that lacks only its newline, as an editor may leave it, counts.
 */
export class AppendLog<T> {
  readonly path: string;
  readonly #disk: Disk;
  readonly #parse: Parse<T>;
  #isMended = false;

  constructor(disk: Disk, path: string, parse: Parse<T>) {
    this.#disk = disk;
    this.path = path;
    this.#parse = parse;
  }

  append(...records: T[]): void {
    this.appendLines(jsonLines(records));
  }

  /** Writes the file afresh, in one step. */
  replace(records: Iterable<T>): void {
    this.#disk.replace(this.path, jsonLines(records));
  }

  appendLines(lines: string): void {
    if (!this.#isMended) this.#mendLastLine();
    this.#disk.append(this.path, lines);
  }

  readAll(): T[] {
    const lines = (unlessMissing(() => readFileSync(this.path, "utf8")) ?? "").split("\n");
    if (!isWholeJson(lines.at(-1) ?? "")) lines.pop();
    return lines.flatMap((line, index) => (line.trim() === "" ? [] : [this.#parseLine(line, `Line ${index + 1}`)]));
  }

  /** Newest first. It reads only as much of the file as is asked for. */
  *readBackwards(): Generator<T> {
    let count = 0;
    for (const line of linesBackwards(this.path)) {
      count++;
      if (line.trim() !== "") yield this.#parseLine(line, `Line ${count} from the end`);
    }
  }

  #parseLine(line: string, place: string): T {
    const source = `${place} of ${this.path}`;
    try {
      return this.#parse(JSON.parse(line.trim()), source);
    } catch (cause) {
      throw damagedFile(cause instanceof BorError ? cause : `${source} is not valid JSON.`);
    }
  }

  #mendLastLine(): void {
    for (const { bytes, offset } of piecesBackwards(this.path)) {
      if (isWholeJson(bytes.toString())) this.#disk.append(this.path, "\n");
      else if (bytes.length > 0) {
        this.#disk.append(`${this.path}.torn`, `${bytes.toString()}\n`);
        truncateSync(this.path, offset);
      }
      break;
    }
    this.#isMended = true;
  }
}

export function jsonLines(records: Iterable<unknown>): string {
  let lines = "";
  for (const record of records) lines += `${JSON.stringify(record)}\n`;
  return lines;
}

/** The bytes that a file's complete lines take up. */
export function completeLength(path: string): number {
  for (const { bytes, offset } of piecesBackwards(path))
    return offset + (isWholeJson(bytes.toString()) ? bytes.length : 0);
  return 0;
}

/** A file's complete lines, last first. */
export function* linesBackwards(path: string): Generator<string> {
  let isTail = true;
  for (const { bytes } of piecesBackwards(path)) {
    const line = bytes.toString();
    if (!isTail || isWholeJson(line)) yield line;
    isTail = false;
  }
}

/** What lies between newlines, last first. The first piece follows the last newline, so it is mostly empty. */
function* piecesBackwards(path: string): Generator<{ bytes: Buffer; offset: number }> {
  const fd = unlessMissing(() => openSync(path, "r"));
  if (fd === undefined) return;
  try {
    let later: Buffer[] = [];
    for (let position = fstatSync(fd).size; position > 0; ) {
      let block = Buffer.allocUnsafe(Math.min(BLOCK_BYTES, position));
      position -= block.length;
      readSync(fd, block, 0, block.length, position);
      for (let at = block.lastIndexOf(NEWLINE); at !== -1; at = block.lastIndexOf(NEWLINE)) {
        const piece = block.subarray(at + 1);
        yield { bytes: later.length === 0 ? piece : Buffer.concat([piece, ...later]), offset: position + at + 1 };
        later = [];
        block = block.subarray(0, at);
      }
      later.unshift(block);
    }
    yield { bytes: Buffer.concat(later), offset: 0 };
  } finally {
    closeSync(fd);
  }
}
