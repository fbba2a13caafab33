// Every write reaches the kernel before its call returns, so it survives `kill -9`. Flushing to the disk is done
// in groups, off the caller's path, within a second.
import {
  chmodSync,
  statSync,
  closeSync,
  constants,
  fstatSync,
  fsync,
  ftruncateSync,
  linkSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  unlinkSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { promisify } from "node:util";
import { errnoOf, unlessMissing } from "../platform/errors.ts";
import type { Log } from "../platform/log.ts";

const FLUSH_DELAY_MS = 500;
/** A file system commits flushes that overlap together. One of Node's four threads stays free for other work. */
const FLUSHES_AT_ONCE = 3;
export const APPEND: number = constants.O_WRONLY | constants.O_APPEND | constants.O_CREAT;
const PRIVATE_FILE = 0o600;
const PRIVATE_FOLDER = 0o700;

/** Called as a flush begins. What it returns is called once all that was written before then is on the disk. */
export type FlushObserver = () => (() => void) | undefined;

export function makeFolder(path: string): void {
  mkdirSync(path, { recursive: true, mode: PRIVATE_FOLDER });
}

/** Writes all of the text at the end of an open file or, when the disk is full, none of it. */
export function appendWhole(fd: number, text: string): void {
  let written = 0;
  try {
    written = writeSync(fd, text);
    for (const size = Buffer.byteLength(text); written < size; ) written += writeSync(fd, Buffer.from(text), written);
  } catch (error) {
    ftruncateSync(fd, fstatSync(fd).size - written);
    throw error;
  }
}

export function removeFile(path: string): void {
  unlessMissing(() => unlinkSync(path));
}

/** Closes a file of secrets that an editor saved for all to read. One that belongs to someone else, as a mounted one does, stays. */
export function makePrivate(path: string, log: Log): void {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats?.isFile() && (stats.mode & 0o077) !== 0 && stats.uid === process.getuid?.())
      chmodSync(path, PRIVATE_FILE);
  } catch (error) {
    log.warn(`${path} holds secrets, and could not be made private`, error);
  }
}

/** The writer for the data folder. Files are private to the user, and folders are made as needed. */
export class Disk {
  readonly #log: Log;
  readonly #observers: FlushObserver[] = [];
  #dirty = new Set<string>();
  /** Replaced files whose earlier content is still linked beside them. */
  readonly #spares = new Set<string>();
  #timer: NodeJS.Timeout | undefined;
  #flushing: Promise<void> = Promise.resolve();

  constructor(log: Log) {
    this.#log = log;
  }

  /** Reads a file that `replace` wrote. If a power cut left it empty, the content from before is given. */
  read(path: string): Buffer | undefined {
    const content = unlessMissing(() => readFileSync(path));
    return content?.length === 0 ? (unlessMissing(() => readFileSync(beside(path, "spare"))) ?? content) : content;
  }

  /** Replaces a file in one step: a reader, or a crash, sees the old content or the new. */
  replace(path: string, content: string | Uint8Array): void {
    const draft = beside(path, "draft");
    try {
      inFolder(draft, () => writeFileSync(draft, content, { mode: PRIVATE_FILE }));
      if (content.length > 0) this.#keepSpare(path);
      else this.#dropSpare(path);
      renameSync(draft, path);
    } catch (error) {
      removeFile(draft);
      throw error;
    }
    this.flushSoon(path);
  }

  /** Appends all of the text or, when the disk is full, none of it. */
  append(path: string, text: string): void {
    const fd = inFolder(path, () => openSync(path, APPEND, PRIVATE_FILE));
    try {
      appendWhole(fd, text);
    } finally {
      closeSync(fd);
    }
    this.flushSoon(path);
  }

  /** Removes a file, or a folder with all in it. */
  remove(path: string): void {
    rmSync(path, { force: true, recursive: true });
    this.#dropSpare(path);
    this.flushSoon(path);
  }

  /** Adds a path that was written, moved or removed by other means, and its folder, to the next flush. */
  flushSoon(path: string): void {
    this.#dirty.add(path);
    this.#timer ??= setTimeout(() => void this.flush(), FLUSH_DELAY_MS).unref();
  }

  observeFlushes(observer: FlushObserver): void {
    this.#observers.push(observer);
  }

  flush(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#flushing = this.#flushing
      .then(() => this.#flushDirty())
      .catch((error: unknown) => this.#log.warn("Could not flush to the disk", error));
    return this.#flushing;
  }

  async #flushDirty(): Promise<void> {
    const paths = [...this.#dirty];
    if (paths.length === 0) return;
    this.#dirty = new Set();
    const callbacks = this.#observers.map((observer) => observer());
    const waiting = [...new Set([...paths.map((file) => dirname(file)), ...paths])];
    const flushWaiting = async (): Promise<void> => {
      for (let path = waiting.pop(); path; path = waiting.pop()) await syncToDisk(path);
    };
    await Promise.all(Array.from({ length: FLUSHES_AT_ONCE }, flushWaiting));
    for (const path of paths) if (this.#spares.has(path) && !this.#dirty.has(path)) this.#dropSpare(path);
    for (const callback of callbacks) callback?.();
  }

  /** A rename can reach the disk before the data does. The old content stays linked until the new is flushed. */
  #keepSpare(path: string): void {
    if (this.#spares.has(path)) return;
    try {
      linkSync(path, beside(path, "spare"));
    } catch (error) {
      // EEXIST is a spare left by a crash, which serves as well. Otherwise the file is new, or links are unsupported.
      if (errnoOf(error) !== "EEXIST") return;
    }
    this.#spares.add(path);
  }

  #dropSpare(path: string): void {
    this.#spares.delete(path);
    removeFile(beside(path, "spare"));
  }
}

function beside(path: string, role: "draft" | "spare"): string {
  return join(dirname(path), `.${basename(path)}.${role}`);
}

function inFolder<T>(path: string, write: () => T): T {
  try {
    return write();
  } catch (error) {
    if (errnoOf(error) !== "ENOENT") throw error;
    makeFolder(dirname(path));
    return write();
  }
}

/** What cannot be flushed: a path that is gone or is now a link or a pipe, and on Windows a folder. */
const NOTHING_TO_FLUSH = new Set(["ENOENT", "ENOTDIR", "ELOOP", "EINVAL", "ENXIO", "EACCES", "EPERM", "EISDIR"]);

async function syncToDisk(path: string): Promise<void> {
  try {
    const fd = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    await promisify(fsync)(fd).finally(() => closeSync(fd));
  } catch (error) {
    if (!NOTHING_TO_FLUSH.has(errnoOf(error) ?? "")) throw error;
  }
}
