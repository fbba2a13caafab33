import type { Stats } from "node:fs";
import type { BorError } from "../platform/errors.ts";
import { isSettled } from "../platform/folder-memo.ts";
import { Pace } from "../platform/pace.ts";
import { isInside, type Place } from "../platform/root.ts";
import { walkByFolder } from "../platform/walk.ts";
import type { Blobs } from "./blobs.ts";
import { isSameVersion, isSkippedFolder, readVersion } from "./file-version.ts";
import type { Version } from "./history.ts";

/** An entry as last seen. A `changedAtMs` of 0 makes the next scan read it again. */
export interface IndexEntry {
  inode: number;
  size: number;
  changedAtMs: number;
  version: Version;
}

export interface Difference {
  absolute: string;
  before?: Version;
  after?: Version;
}

export interface ScanOptions {
  blobs: Blobs;
  maxFileBytes: number;
  /** For all files together. Past it, a file is known by its stamp alone. */
  maxTotalBytes: number;
  /** Absolute paths to stay out of. */
  except?: readonly string[];
}

export const MAX_ENTRIES = 100_000;

function isUnchanged(known: IndexEntry | undefined, stats: Stats): boolean {
  return known?.changedAtMs === stats.ctimeMs && known.inode === stats.ino && known.size === stats.size;
}

/** What lies under one path, with each file's content in the blob store. A scan reads only what has changed. */
export class FolderIndex {
  readonly entries: Map<string, IndexEntry>;
  /** Whether the entries differ from those that it was made with. */
  isDirty = false;
  readonly #top: Place;

  constructor(top: Place, entries: Iterable<[string, IndexEntry]> = []) {
    this.#top = top;
    this.entries = new Map(entries);
  }

  /** Brings the index up to date, and gives what changed; `undefined` when there are too many entries to follow. */
  async scan(options: ScanOptions): Promise<Difference[] | undefined> {
    const { root, path: top } = this.#top;
    const differences: Difference[] = [];
    const seen = new Set<IndexEntry>();
    const unreadable: string[] = [];
    const pace = new Pace();
    let room = options.maxTotalBytes;

    /** Gives whether the entry had to be read. */
    const visit = (path: string, stats: Stats): boolean => {
      const known = this.entries.get(path);
      const isKnown = known !== undefined && isUnchanged(known, stats);
      const entry = isKnown
        ? known
        : this.#read(path, stats, { ...options, maxFileBytes: stats.size > room ? 0 : options.maxFileBytes });
      seen.add(entry);
      if (entry.version.type === "content") room -= entry.size;
      if (!isKnown && !isSameVersion(known?.version, entry.version)) {
        differences.push({ absolute: root.absolute(path), before: known?.version, after: entry.version });
      }
      return !isKnown;
    };

    const stats = root.stat(top);
    if (stats && top !== "") visit(top, stats);
    if (stats?.isDirectory() && !isSkippedFolder(top)) {
      const except = new Set(options.except?.map((path) => root.relative(path)));
      const enters = ({ path }: { path: string }): boolean => !isSkippedFolder(path) && !except.has(path);
      const isKnown = (path: string, found: Stats): boolean => isUnchanged(this.entries.get(path), found);
      const onUnreadable = (path: string, error: BorError): void => {
        if (error.code === "denied") unreadable.push(root.absolute(path));
      };
      for await (const entries of walkByFolder(root, top, { enters, onUnreadable, isKnown })) {
        if (seen.size + entries.length > MAX_ENTRIES) return this.#giveUp();
        for (const entry of entries) {
          if (!except.has(entry.path) && visit(entry.path, entry.stats) && pace.isDue()) await pace.rest();
        }
      }
    }
    return seen.size === this.entries.size ? differences : [...differences, ...this.#dropUnseen(seen, unreadable)];
  }

  /** The folders that are there but whose content is not followed. */
  skippedFolders(): string[] {
    const skipped: string[] = [];
    for (const [path, { version }] of this.entries)
      if (version.type === "skipped" && isSkippedFolder(path)) skipped.push(this.#top.root.absolute(path));
    return skipped;
  }

  #read(path: string, stats: Stats, { blobs, maxFileBytes }: ScanOptions): IndexEntry {
    const changedAtMs = isSettled(stats) ? stats.ctimeMs : 0;
    const version = readVersion({ root: this.#top.root, path }, stats, {
      maxBytes: maxFileBytes,
      hash: (content) => blobs.put(content),
    });
    const entry = { inode: stats.ino, size: stats.size, changedAtMs, version };
    this.entries.set(path, entry);
    this.isDirty = true;
    return entry;
  }

  #dropUnseen(seen: ReadonlySet<IndexEntry>, unreadable: readonly string[]): Difference[] {
    const gone: Difference[] = [];
    for (const [path, entry] of this.entries) {
      const absolute = seen.has(entry) ? undefined : this.#top.root.absolute(path);
      if (absolute === undefined || unreadable.some((folder) => isInside(absolute, folder))) continue;
      gone.push({ absolute, before: entry.version });
      this.entries.delete(path);
      this.isDirty = true;
    }
    return gone;
  }

  #giveUp(): undefined {
    this.entries.clear();
    this.isDirty = true;
    return undefined;
  }
}
