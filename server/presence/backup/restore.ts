// Unpacks a backup beside the folder's content, checks it, and only then moves it into place.
import {
  chmodSync,
  createReadStream,
  existsSync,
  futimesSync,
  mkdtempSync,
  readdirSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { basename, join, posix } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import { BorError, errnoOf } from "../../platform/errors.ts";
import { Root } from "../../platform/root.ts";
import { readTar } from "../../platform/tar.ts";
import { makeFolder } from "../../store/disk.ts";
import { checkFormat } from "../format.ts";
import { acquireLock } from "../lock.ts";
import { pathsFor } from "../paths.ts";
import { REPLACED } from "./contents.ts";

export interface RestoreReport {
  files: number;
  /** Where the folder's earlier content now is. */
  movedTo?: string;
}

/** What may lie in a folder that holds no presence. */
const NOT_DATA = new Set(["run", REPLACED, ".gitkeep", "lost+found", ".DS_Store"]);

export async function restoreBackup(
  file: string,
  dataDir: string,
  { replace }: { replace: boolean },
): Promise<RestoreReport> {
  if (!existsSync(file)) throw new BorError("not_found", `${file} does not exist.`);
  const lock = await acquireLock(dataDir);
  if (!lock)
    throw new BorError(
      "conflict",
      `${dataDir} is in use. Stop its presence with \`bor stop\`, or set BOR_DATA_DIR to a new folder.`,
    );
  const staging = mkdtempSync(join(dataDir, "run", "restore-"));
  try {
    const earlier = dataIn(dataDir);
    if (earlier.length > 0 && !replace) {
      throw new BorError(
        "conflict",
        `${dataDir} is not empty. Set BOR_DATA_DIR to a new folder, or pass --replace to move its content aside.`,
      );
    }
    const files = await unpack(file, Root.at(staging));
    if (!checkFormat(pathsFor(staging)))
      throw new BorError("invalid", `${basename(file)} is not a BOR backup: it has no format.json.`);
    const movedTo =
      earlier.length > 0 ? join(dataDir, REPLACED, new Date().toISOString().replace(/[-:.]/g, "")) : undefined;
    if (movedTo) moveAll(dataDir, movedTo);
    moveAll(staging, dataDir);
    return { files, movedTo };
  } finally {
    rmSync(staging, { recursive: true, force: true });
    lock.release();
  }
}

function dataIn(folder: string): string[] {
  return readdirSync(folder).filter((name) => !NOT_DATA.has(name));
}

function moveAll(from: string, to: string): void {
  makeFolder(to);
  for (const name of dataIn(from)) renameSync(join(from, name), join(to, name));
}

async function unpack(file: string, root: Root): Promise<number> {
  try {
    return await pipeline(createReadStream(file), createGunzip(), (source: AsyncIterable<Buffer>) =>
      unpackEntries(source, root),
    );
  } catch (cause) {
    if (!errnoOf(cause)?.startsWith("Z_")) throw cause;
    throw new BorError(
      "invalid",
      `${basename(file)} is not a .tar.gz file, or is damaged or cut short. Nothing was restored.`,
      { cause },
    );
  }
}

/** The path guard refuses a name that leads out of the folder or through a link that the archive planted. */
async function unpackEntries(source: AsyncIterable<Buffer>, root: Root): Promise<number> {
  let files = 0;
  const folderModes: [string, number][] = [];
  for await (const { name, type, mode, modifiedMs, linkTo = "", content } of readTar(source)) {
    if (type === "folder") {
      root.makeFolder(name);
      folderModes.push([name, mode]);
    } else if (type === "link") {
      root.makeFolder(posix.dirname(name));
      root.atEntry(name, (entry) => symlinkSync(linkTo, entry));
    } else {
      const draft = root.draft(name);
      try {
        for await (const chunk of content) writeFileSync(draft.fd, chunk);
        if (Number.isFinite(modifiedMs)) futimesSync(draft.fd, modifiedMs / 1000, modifiedMs / 1000);
        draft.commit({ overwrite: true, mode });
      } finally {
        draft.close();
      }
      files++;
    }
  }
  // Last, because a read-only folder could not have been filled.
  for (const [name, mode] of folderModes.reverse()) root.inFolder(name, (here) => chmodSync(here, mode));
  return files;
}
