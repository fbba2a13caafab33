import { readlinkSync, type Stats } from "node:fs";
import { basename, parse } from "node:path";
import { formatBytes } from "../../common/format-bytes.ts";
import { BorError } from "../platform/errors.ts";
import { type Place, Root } from "../platform/root.ts";
import type { Version } from "./history.ts";

/** Dependencies and caches can be made again. A repository is left out because reverting part of one would damage it. */
const SKIPPED_FOLDERS = new Set([
  ".git",
  ".hg",
  ".svn",
  "node_modules",
  "bower_components",
  ".venv",
  "venv",
  "__pycache__",
  ".tox",
  ".mypy_cache",
  ".pytest_cache",
  ".gradle",
  ".next",
  ".cache",
]);

export function isSkippedFolder(path: string): boolean {
  return SKIPPED_FOLDERS.has(basename(path));
}

/** An absolute path without links, as a place that the path guard watches over. */
export function placeAt(absolute: string): Place {
  const root = new Root(parse(absolute).root);
  return { root, path: root.relative(absolute) };
}

/** What a skipped entry is known by. It survives a rename, so that undo can move the entry back. */
export function stampOf(stats: Stats): string {
  return stats.isDirectory() ? `${stats.ino}` : `${stats.ino}:${stats.size}:${stats.mtimeMs}`;
}

export interface ReadOptions {
  maxBytes: number;
  /** Turns a file's bytes into their hash, and may store them. */
  hash: (content: Buffer) => string;
}

/** The version of an entry that was just seen with these stats. No link is followed. */
export function readVersion({ root, path }: Place, stats: Stats, { maxBytes, hash }: ReadOptions): Version {
  const skipped = (why: string): Version => ({ type: "skipped", stamp: stampOf(stats), why });
  const mode = stats.mode & 0o777;
  if (stats.isDirectory())
    return isSkippedFolder(path)
      ? skipped("dependency and repository folders are not checkpointed")
      : { type: "folder", mode };
  if (stats.isFile() && stats.size > maxBytes) {
    return skipped(
      maxBytes > 0 ? `files over ${formatBytes(maxBytes)} are not checkpointed` : "the history has no room for it",
    );
  }
  try {
    if (stats.isSymbolicLink()) return { type: "link", to: root.atEntry(path, (entry) => readlinkSync(entry)) };
    return stats.isFile()
      ? { type: "content", hash: hash(root.read(path, maxBytes)), mode }
      : skipped("it is not a regular file");
  } catch (error) {
    // The path guard's own errors: it is unreadable, or it changed under us. A full disk is not one of them.
    if (error instanceof BorError) return skipped("it could not be read");
    throw error;
  }
}

export function isSameVersion(a: Version | undefined, b: Version | undefined): boolean {
  if (a?.type === "skipped" && b?.type === "skipped") return a.stamp === b.stamp;
  return JSON.stringify(a) === JSON.stringify(b);
}
