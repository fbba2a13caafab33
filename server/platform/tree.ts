// Moves, copies and removes whole folders inside a `Root`. No link is followed.
import { isUtf8 } from "node:buffer";
import {
  chmodSync,
  createReadStream,
  fsync,
  readdirSync,
  readlinkSync,
  renameSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { posix } from "node:path";
import { promisify } from "node:util";
import { BorError, errnoOf } from "./errors.ts";
import { newId } from "./ids.ts";
import { Pace } from "./pace.ts";
import { pathError } from "./path-errors.ts";
import type { Place } from "./root.ts";
import { walk } from "./walk.ts";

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
