// What a grant never opens: data folders, and the parts of a git repository that run code outside the sandbox later.
import { type Dirent, existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { BorError } from "../../platform/errors.ts";
import { FolderMemo } from "../../platform/folder-memo.ts";
import { Pace } from "../../platform/pace.ts";
import type { Place } from "../../platform/root.ts";

const DATA_FOLDER_SIGNS = ["format.json", "files", "run"];
const GIT_FOLDER_SIGNS = ["HEAD", "objects", "refs"];
const MAX_SCANNED_FOLDERS = 20_000;

const TELLING_NAMES = new Set([...DATA_FOLDER_SIGNS, ...GIT_FOLDER_SIGNS, ".git"]);
const tellingEntries = new FolderMemo((here) =>
  readdirSync(here, { withFileTypes: true }).filter((entry) => entry.isDirectory() || TELLING_NAMES.has(entry.name)),
);

/** Folders that a search, and a listing of a whole tree, stay out of. */
export const NOISE: ReadonlySet<string> = new Set(["node_modules", ".git"]);

export function isDataFolder(path: string): boolean {
  return DATA_FOLDER_SIGNS.every((sign) => existsSync(join(path, sign)));
}

export function isInDataFolder(path: string): boolean {
  return isDataFolder(path) || (dirname(path) !== path && isInDataFolder(dirname(path)));
}

export function isInGitFolder(path: string): boolean {
  return /(^|[\\/])\.git([\\/]|$)/i.test(path);
}

export interface Findings {
  /** With them, folders that cannot be looked into, and so may hold one. */
  dataFolders: string[];
  gitFolders: string[];
  /** `.git` files, which point at a git folder elsewhere. */
  gitFiles: string[];
}

/** Looks through a tree level by level, and gives absolute paths. */
export async function findProtected({ root, path: top }: Place): Promise<Findings> {
  const findings: Findings = { dataFolders: [], gitFolders: [], gitFiles: [] };
  const folders = [top];
  const pace = new Pace();
  for (const folder of folders) {
    if (pace.isDue()) await pace.rest();
    const entries = listIfReadable({ root, path: folder });
    const has = (name: string): boolean => entries?.some((entry) => entry.name === name) === true;
    if (!entries || DATA_FOLDER_SIGNS.every(has)) {
      findings.dataFolders.push(root.absolute(folder));
      continue;
    }
    const isGit = isInGitFolder(root.absolute(folder)) && (folder.endsWith(".git") || GIT_FOLDER_SIGNS.every(has));
    if (isGit) findings.gitFolders.push(root.absolute(folder));
    for (const entry of entries) {
      const path = join(folder, entry.name);
      if (entry.name === ".git" && entry.isFile()) findings.gitFiles.push(root.absolute(path));
      const isWanted = isGit ? entry.name === "modules" : entry.name !== "node_modules";
      const hasRoom = folders.length < MAX_SCANNED_FOLDERS || entry.name === ".git";
      if (entry.isDirectory() && isWanted && hasRoom) folders.push(path);
    }
  }
  return findings;
}

function listIfReadable({ root, path }: Place): Dirent[] | undefined {
  try {
    return tellingEntries.of(root, path);
  } catch (error) {
    if (error instanceof BorError) return undefined;
    throw error;
  }
}
