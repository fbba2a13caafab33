// Lists whole folders inside a `Root`. No link is followed, and the event loop gets its turn however large the folder is.
import { lstatSync, readdirSync, type Stats } from "node:fs";
import { BorError } from "./errors.ts";
import { FolderMemo, glimpse } from "./folder-memo.ts";
import { Pace } from "./pace.ts";
import { isDraftName, type Root } from "./root.ts";

export interface TreeEntry {
  name: string;
  /** Relative to the root. */
  path: string;
  /** Of the entry itself, even if it is a link. */
  stats: Stats;
}

const ENTRIES_PER_PIN = 250;

const namesIn = (here: string): string[] => readdirSync(here).filter((name) => !isDraftName(name));
const rememberedNames = new FolderMemo(namesIn);

/** A folder's entries, in no order. One that vanishes meanwhile is left out, and so are our own drafts. */
export async function entriesOf(root: Root, folder: string, options: WalkOptions = {}): Promise<TreeEntry[]> {
  const { onMisnamed, isKnown } = options;
  const unpinned = root.absolute(folder);
  const pathOf = (name: string): string => (folder ? `${folder}/${name}` : name);
  const entries: TreeEntry[] = [];
  const pace = new Pace();
  const names = isKnown ? rememberedNames.of(root, folder) : root.inFolder(folder, namesIn);
  for (let start = 0; start < names.length; start += ENTRIES_PER_PIN) {
    if (start > 0 && pace.isDue()) await pace.rest();
    const unknown = names.slice(start, start + ENTRIES_PER_PIN).filter((name) => !addIfKnown(name));
    if (unknown.length > 0) root.inFolder(folder, (here) => unknown.forEach((name) => add(here, name)));
  }
  return entries;

  function addIfKnown(name: string): boolean {
    const [path, stats] = [pathOf(name), isKnown && glimpse(`${unpinned}/${name}`)];
    if (!stats || !isKnown?.(path, stats)) return false;
    entries.push({ name, path, stats });
    return true;
  }

  function add(here: string, name: string): void {
    const [path, stats] = [pathOf(name), lstatSync(`${here}/${name}`, { throwIfNoEntry: false })];
    if (stats) entries.push({ name, path, stats });
    else if (name.includes("\uFFFD")) onMisnamed?.({ name, path });
  }
}

export interface WalkOptions {
  /** Speeds up a repeated walk. Stats that it accepts are not checked for containment, so it must match the inode. */
  isKnown?: (path: string, stats: Stats) => boolean;
  /** Whether to go into a folder; all by default. */
  enters?: (entry: TreeEntry) => boolean;
  /** Told of a folder below the first that cannot be read, which is then passed over. Without it, that throws. */
  onUnreadable?: (path: string, error: BorError) => void;
  /** Told of an entry whose name is not UTF-8, which no path can reach. */
  onMisnamed?: (entry: Omit<TreeEntry, "stats">) => void;
}

/** Everything under a folder, level by level, so a folder comes before what it holds. */
export async function* walk(root: Root, top: string, options: WalkOptions = {}): AsyncGenerator<TreeEntry> {
  const pace = new Pace();
  for await (const entries of walkByFolder(root, top, options)) {
    for (const entry of entries) {
      yield entry;
      if (pace.isDue()) await pace.rest();
    }
  }
}

/** The same, a folder at a time, for a caller to whom a step of the generator would cost more than its own work. */
export async function* walkByFolder(root: Root, top: string, options: WalkOptions = {}): AsyncGenerator<TreeEntry[]> {
  const { enters = () => true, onUnreadable } = options;
  const folders = [top];
  const pace = new Pace();
  for (const folder of folders) {
    const entries = await entriesOf(root, folder, options).catch((error: unknown) => {
      if (folder === top || !onUnreadable || !(error instanceof BorError)) throw error;
      onUnreadable(folder, error);
      return [];
    });
    for (const entry of entries) if (entry.stats.isDirectory() && enters(entry)) folders.push(entry.path);
    yield entries;
    if (pace.isDue()) await pace.rest();
  }
}
