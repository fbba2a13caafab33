// The path guard. A background command can swap a link in at any moment, so no operation here follows one, and each
// works inside a folder that was checked after it was opened (pin.ts).
import {
  closeSync,
  constants,
  type Dirent,
  fchmodSync,
  fchownSync,
  fstatSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readSync,
  realpathSync,
  renameSync,
  rmdirSync,
  type Stats,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { BorError, errnoOf } from "./errors.ts";
import { newId } from "./ids.ts";
import { ifPresent, pathError, toPathError } from "./path-errors.ts";
import { bestPin, NO_LINKS, type Pin } from "./pin.ts";
import { tooLarge } from "./read-body.ts";

/** A regular file, open for reading. Whoever gets one closes `fd`. */
export interface OpenFile {
  fd: number;
  stats: Stats;
}

/** A path in a root. */
export interface Place {
  root: Root;
  path: string;
}

/** New content on its way to a path. Write to `fd`, then `commit`; always `close`. */
export interface Draft {
  fd: number;
  /** Puts it in place in one step, with the mode and owner of the file that it replaces. `name` renames it. */
  commit(options: { overwrite: boolean; mode?: number; name?: string }): void;
  /** Removes it unless it was committed. */
  close(): void;
}

/** Without `O_NONBLOCK`, opening a named pipe would wait for a writer. */
export const READ_FLAGS: number = constants.O_RDONLY | constants.O_NONBLOCK | NO_LINKS;

const DRAFT_PREFIX = ".bor-draft";

export function isDraftName(name: string): boolean {
  return name.startsWith(DRAFT_PREFIX);
}

/** Whether `path` is `folder` or lies in it. Both are absolute and normalised. */
export function isInside(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

/** A folder that paths cannot leave. Paths are relative to it, with `/` between parts; `""` is the folder itself. */
export class Root {
  readonly path: string;
  readonly pin: Pin;

  /** `realPath` holds no link. If one appears in it later, every operation fails. */
  constructor(realPath: string, pin: Pin = bestPin()) {
    this.path = realPath;
    this.pin = pin;
  }

  /** For a folder that the owner named, and whose own path may hold links. */
  static at(folder: string): Root {
    return new Root(realpathSync.native(folder));
  }

  absolute(path: string): string {
    if (path.includes("\0") || isAbsolute(path)) throw new BorError("invalid", "That is not a relative path.");
    const full = resolve(this.path, path);
    if (!isInside(full, this.path)) throw new BorError("denied", `"${path}" leads out of its folder.`);
    return full;
  }

  relative(absolute: string): string {
    return relative(this.path, absolute).replaceAll(sep, "/");
  }

  /** Lends a safe path to a folder, for synchronous calls on its entries that follow no link. */
  inFolder<T>(folder: string, use: (here: string) => T): T {
    return this.#pinned(this.absolute(folder), folder, use);
  }

  /** Lends a safe path to an entry, for a synchronous call that follows no link, such as `readlinkSync`. */
  atEntry<T>(path: string, use: (entry: string) => T): T {
    const full = this.absolute(path);
    if (full === this.path) return this.#pinned(full, path, (here) => use(`${here}/.`));
    return this.#pinned(dirname(full), path, (here) => use(`${here}/${basename(full)}`));
  }

  /** The entry itself, even if it is a link; `undefined` if there is none. */
  stat(path: string): Stats | undefined {
    return ifPresent(() => this.atEntry(path, (entry) => lstatSync(entry, { throwIfNoEntry: false })));
  }

  list(folder: string): Dirent[] {
    return this.inFolder(folder, (here) => readdirSync(here, { withFileTypes: true }));
  }

  open(path: string): OpenFile {
    const fd = this.atEntry(path, (entry) => openSync(entry, READ_FLAGS));
    const stats = fstatSync(fd);
    if (stats.isFile()) return { fd, stats };
    closeSync(fd);
    throw pathError(stats.isDirectory() ? "EISDIR" : "ENXIO", path);
  }

  read(path: string, maxBytes: number): Buffer {
    const { fd, stats } = this.open(path);
    try {
      if (stats.size > maxBytes) throw tooLarge(`"${path}"`, maxBytes);
      return readAt(fd, 0, stats.size);
    } finally {
      closeSync(fd);
    }
  }

  /** Replaces a file in one step, and makes its folders as needed. */
  write(path: string, content: string | Uint8Array, mode?: number): void {
    const draft = this.draft(path);
    try {
      writeFileSync(draft.fd, content);
      draft.commit({ overwrite: true, mode });
    } finally {
      draft.close();
    }
  }

  draft(path: string): Draft {
    if (this.absolute(path) === this.path) throw pathError("EISDIR", path);
    const [folder, draftName] = [dirname(path), newId(DRAFT_PREFIX)];
    this.makeFolder(folder);
    const inParent = <T>(use: (here: string) => T): T => this.#pinned(this.absolute(folder), path, use);
    const fd = inParent((here) => openSync(`${here}/${draftName}`, "wx"));
    let isCommitted = false;
    return {
      fd,
      commit: ({ overwrite, mode, name = basename(path) }) =>
        inParent((here) => {
          const earlier = lstatSync(`${here}/${name}`, { throwIfNoEntry: false });
          if (earlier && !overwrite) throw pathError("EEXIST", path);
          if (earlier?.isFile() && process.getuid?.() === 0) fchownSync(fd, earlier.uid, earlier.gid);
          const keptMode = mode ?? (earlier?.isFile() ? earlier.mode : undefined);
          if (keptMode !== undefined) fchmodSync(fd, keptMode & 0o777);
          renameSync(`${here}/${draftName}`, `${here}/${name}`);
          isCommitted = true;
        }),
      close() {
        closeSync(fd);
        if (!isCommitted) ifPresent(() => inParent((here) => unlinkSync(`${here}/${draftName}`)));
      },
    };
  }

  /** Makes a folder and those above it. One that exists is left alone. */
  makeFolder(path: string): void {
    const stats = this.stat(path);
    if (stats?.isDirectory()) return;
    if (stats) throw pathError(stats.isSymbolicLink() ? "ELOOP" : "ENOTDIR", path);
    if (this.absolute(path) === this.path) throw pathError("ENOENT", this.path);
    this.makeFolder(dirname(path));
    this.atEntry(path, (entry) => mkdirSync(entry));
  }

  /** Removes a file, a link or an empty folder, if it is there. */
  remove(path: string): void {
    ifPresent(() => this.atEntry(path, (entry) => (lstatSync(entry).isDirectory() ? rmdirSync : unlinkSync)(entry)));
  }

  /** Renames an entry, into another root if one is given. It replaces what is there, and throws `EXDEV` across disks. */
  rename(from: string, to: string, target: Root = this): void {
    target.makeFolder(dirname(to));
    const place = (source: string): void => target.atEntry(to, (entry) => renameSync(source, entry));
    this.atEntry(from, (source) => {
      if (isAbsolute(source)) return place(source);
      // There is one working folder, so only one end can be pinned at a time. The entry stops over at our top.
      const stopover = join(this.path, newId(".bor-moving"));
      renameSync(source, stopover);
      try {
        place(stopover);
      } catch (error) {
        this.atEntry(from, (entry) => renameSync(stopover, entry));
        throw error;
      }
    });
  }

  #pinned<T>(folder: string, shownPath: string, use: (here: string) => T): T {
    try {
      return this.pin(folder, use);
    } catch (error) {
      throw toPathError(error, shownPath);
    }
  }
}

/** Up to `length` bytes from a position; fewer only at the end of the file. */
export function readAt(fd: number, position: number, length: number): Buffer {
  const bytes = Buffer.allocUnsafe(length);
  let filled = 0;
  for (let got = 1; got > 0 && filled < length; filled += got) {
    got = readSync(fd, bytes, filled, length - filled, position + filled);
  }
  return bytes.subarray(0, filled);
}

/** Where an absolute path leads now, following links as far as it exists. Only a `Root` can safely act on the answer. */
export function followLinks(path: string): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    if (!["ENOENT", "ENOTDIR", "EACCES"].includes(errnoOf(error) ?? "") || dirname(path) === path) throw error;
    return join(followLinks(dirname(path)), basename(path));
  }
}
