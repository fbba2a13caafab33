// Whole folders inside a `Root`. No link is followed, and the event loop gets its turn however large the folder is.
import { isUtf8 } from "node:buffer";
import {
  chmodSync,
  createReadStream,
  fsync,
  lstatSync,
  readdirSync,
  readlinkSync,
  renameSync,
  statSync,
  type Stats,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { posix } from "node:path";
import { promisify } from "node:util";
import { BorError, errnoOf } from "./errors.ts";
import { FolderMemo, glimpse } from "./folder-memo.ts";
import { newId } from "./ids.ts";
import { Pace } from "./pace.ts";
import { pathError } from "./path-errors.ts";
import { isDraftName, type Root } from "./root.ts";

/** A path in a root. */
export interface Place {
  root: Root;
  path: string;
}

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

/** The paths of an entry and of all under it, each folder before what it holds. */
async function pathsUnder({ root, path }: Place): Promise<string[]> {
  const paths = [path];
  function onMisnamed(entry: { path: string }): never {
    throw new BorError("invalid", `The name of "${entry.path}" is not UTF-8. Rename or remove it with a command.`);
  }
  if (!root.stat(path)?.isDirectory()) return paths;
  for await (const entry of walk(root, path, { onMisnamed })) paths.push(entry.path);
  return paths;
}

export async function removeTree({ root, path: top }: Place): Promise<void> {
  const pace = new Pace();
  const paths = [top];
  const folders = root.stat(top)?.isDirectory() ? [top] : [];
  for (const folder of folders) {
    root.inFolder(folder, readyToEmpty);
    for (const entry of root.list(folder)) {
      paths.push(posix.join(folder, entry.name));
      if (entry.isDirectory()) folders.push(posix.join(folder, entry.name));
    }
    if (pace.isDue()) await pace.rest();
  }
  for (const path of paths.reverse()) {
    root.remove(path);
    if (pace.isDue()) await pace.rest();
  }
}

/** Some tools, such as Go, leave folders that even their owner cannot write. And no path reaches a name that is not UTF-8. */
function readyToEmpty(here: string): void {
  if ((statSync(here).mode & 0o700) !== 0o700) chmodSync(here, 0o700);
  for (const name of readdirSync(here, { encoding: "buffer" })) {
    if (!isUtf8(name)) renameSync(Buffer.concat([Buffer.from(`${here}/`), name]), `${here}/${newId("misnamed")}`);
  }
}

/** Moves an entry, across disks too. It never overwrites. */
export async function moveTree(from: Place, to: Place): Promise<void> {
  const [source, occupant] = [from.root.stat(from.path), to.root.stat(to.path)];
  if (!source) throw pathError("ENOENT", from.path);
  const onlyChangesCase = occupant?.ino === source.ino && from.path.toLowerCase() === to.path.toLowerCase();
  if (occupant && !onlyChangesCase) throw pathError("EEXIST", to.path);
  try {
    return from.root.rename(from.path, to.path, to.root);
  } catch (error) {
    if (errnoOf(error) !== "EXDEV") throw error;
  }
  try {
    for (const path of await pathsUnder(from)) {
      await copyEntry({ ...from, path }, { ...to, path: posix.join(to.path, path.slice(from.path.length)) });
    }
  } catch (error) {
    await removeTree(to);
    throw error;
  }
  await removeTree(from);
}

/** Copies one file, link or empty folder. It never follows a link, and never overwrites. */
export async function copyEntry(from: Place, to: Place): Promise<void> {
  const stats = from.root.stat(from.path);
  if (stats?.isDirectory()) return to.root.makeFolder(to.path);
  if (stats?.isSymbolicLink()) {
    const target = from.root.atEntry(from.path, (entry) => readlinkSync(entry));
    return to.root.atEntry(to.path, (entry) => symlinkSync(target, entry));
  }
  const draft = to.root.draft(to.path);
  try {
    const file = from.root.open(from.path);
    for await (const chunk of createReadStream("", { fd: file.fd })) writeFileSync(draft.fd, chunk);
    // The original may be about to go, so its copy must be on the disk.
    await promisify(fsync)(draft.fd);
    draft.commit({ overwrite: false, mode: file.stats.mode });
  } finally {
    draft.close();
  }
}
