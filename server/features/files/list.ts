import type { Stats } from "node:fs";
import { BorError } from "../../platform/errors.ts";
import { pathError } from "../../platform/path-errors.ts";
import { type TreeEntry, walk } from "../../platform/walk.ts";
import { NOISE } from "./protected.ts";
import type { FileEntry, Listing } from "./types.ts";
import type { Asker, Workspace } from "./workspace.ts";

const MAX_ENTRIES = 100_000;
const MAX_ENTRIES_FOR_MODEL = 500;

export function typeOf(stats: Stats): FileEntry["type"] {
  if (stats.isFile()) return "file";
  if (stats.isDirectory()) return "folder";
  return stats.isSymbolicLink() ? "link" : "other";
}

export async function listFiles(
  workspace: Workspace,
  { path = "", recursive = false }: { path?: string; recursive?: boolean },
  asker: Asker,
): Promise<Listing> {
  const { root, path: top, shown, writable } = workspace.locate(path, asker);
  const stats = root.stat(top);
  if (!stats) throw pathError("ENOENT", shown);
  if (!stats.isDirectory()) throw new BorError("invalid", `"${shown}" is a file, and not a folder.`);

  const isHidden = (entry: TreeEntry): boolean =>
    root !== workspace.home && entry.stats.isDirectory() && workspace.isHidden(root.absolute(entry.path));
  const enters = (entry: TreeEntry): boolean => recursive && !NOISE.has(entry.name) && !isHidden(entry);
  const limit = asker.caller.kind === "model" ? MAX_ENTRIES_FOR_MODEL : MAX_ENTRIES;
  const entries: FileEntry[] = [];
  const modifiedAt = stats.mtime.toISOString();
  function onMisnamed({ name, path }: Omit<TreeEntry, "stats">): void {
    entries.push({ name, path: workspace.show(root, path), type: "other", size: 0, modifiedAt });
  }
  for await (const entry of walk(root, top, { enters, onMisnamed, onUnreadable: () => undefined })) {
    if (entries.length >= limit) return { path: shown, writable, entries: sorted(entries), truncated: true };
    const entryPath = workspace.show(root, entry.path);
    const stats = (entry.stats.isSymbolicLink() && behindLink(workspace, entryPath, asker)) || entry.stats;
    const size = stats.isFile() ? stats.size : 0;
    entries.push({
      name: entry.name,
      path: entryPath,
      type: typeOf(stats),
      size,
      modifiedAt: stats.mtime.toISOString(),
    });
  }
  return { path: shown, writable, entries: sorted(entries) };
}

export function exists(
  workspace: Workspace,
  input: { path: string },
  asker: Asker,
): { exists: boolean; type?: FileEntry["type"] } {
  const { root, path } = workspace.locate(input.path, asker);
  const stats = root.stat(path);
  return { exists: stats !== undefined, type: stats && typeOf(stats) };
}

function behindLink(workspace: Workspace, link: string, asker: Asker): Stats | undefined {
  try {
    const { root, path } = workspace.locate(link, asker);
    return root.stat(path);
  } catch (error) {
    if (error instanceof BorError) return undefined;
    throw error;
  }
}

function sorted(entries: FileEntry[]): FileEntry[] {
  return entries.sort((a, b) => (a.path < b.path ? -1 : 1));
}
