// Backs up a data folder, running or not. Each file is read through one descriptor, so a document is whole, and the
// audit log is read last, so that every change in the archive has its line.
import { closeSync, createWriteStream, existsSync, readlinkSync, renameSync, rmSync } from "node:fs";
import { resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { BorError, messageOf, toBorError } from "../../platform/errors.ts";
import { ifPresent } from "../../platform/path-errors.ts";
import { followLinks, isInside, Root, readAt } from "../../platform/root.ts";
import { encodeTarHeader, TAR_END, tarPadding } from "../../platform/tar.ts";
import { type TreeEntry, walk } from "../../platform/walk.ts";
import { type BackupRules, rulesFor, treatmentOf, withinPresence, withoutSecrets } from "./contents.ts";

export interface BackupReport {
  files: number;
  /** What could not be read, each with its cause. */
  skipped: string[];
}

const CHUNK_BYTES = 256 * 1024;

export async function writeBackup(
  dataDir: string,
  file: string,
  { withSecrets }: { withSecrets: boolean },
): Promise<BackupReport> {
  if (!existsSync(resolve(dataDir, "format.json"))) throw new BorError("not_found", `${dataDir} holds no presence.`);
  const root = Root.at(dataDir);
  if (existsSync(file)) throw new BorError("conflict", `${file} already exists. Choose another name.`);
  if (isInside(followLinks(resolve(file)), root.path))
    throw new BorError("invalid", "Put the backup outside the data folder.");
  const rules = rulesFor(root, { withSecrets });

  const report: BackupReport = { files: 0, skipped: [] };
  const draft = `${file}.${process.pid}.part`;
  try {
    await pipeline(
      archive(root, rules, report),
      createGzip(),
      createWriteStream(draft, { flags: "wx", mode: 0o600, flush: true }),
    );
    renameSync(draft, file);
  } catch (error) {
    rmSync(draft, { force: true });
    throw toBorError(error);
  }
  return report;
}

async function* archive(root: Root, rules: BackupRules, report: BackupReport): AsyncGenerator<Buffer> {
  const isWanted = ({ path }: TreeEntry): boolean => treatmentOf(path, rules) !== "omit";
  const onUnreadable = (_path: string, error: BorError): void => {
    if (error.code !== "not_found") report.skipped.push(error.message);
  };
  const logs: TreeEntry[] = [];
  for await (const entry of walk(root, "", { enters: isWanted, onUnreadable })) {
    if (!isWanted(entry)) continue;
    if (withinPresence(entry.path).startsWith("logs/")) logs.push(entry);
    else yield* archiveEntry(root, entry, { rules, report });
  }
  // `audit.head` goes before the lines, so that it never names one that the archive lacks.
  const rank = ({ name }: TreeEntry): number => (name === "audit.head" ? 0 : 1);
  for (const entry of logs.sort((a, b) => rank(a) - rank(b))) yield* archiveEntry(root, entry, { rules, report });
  yield TAR_END;
}

function* archiveEntry(
  root: Root,
  { path, stats }: TreeEntry,
  { rules, report }: { rules: BackupRules; report: BackupReport },
): Generator<Buffer> {
  const header = { name: path, mode: stats.mode, modifiedMs: stats.mtimeMs, size: 0 };
  const attempt = <T>(read: () => T): T | undefined => {
    try {
      return ifPresent(read);
    } catch (error) {
      report.skipped.push(messageOf(error));
      return undefined;
    }
  };
  if (stats.isDirectory()) yield encodeTarHeader({ ...header, type: "folder" });
  const linkTo = stats.isSymbolicLink() && attempt(() => root.atEntry(path, (entry) => readlinkSync(entry)));
  if (linkTo) yield encodeTarHeader({ ...header, type: "link", linkTo });
  const file = stats.isFile() && attempt(() => root.open(path));
  if (!file) return;
  try {
    const stripped =
      treatmentOf(path, rules) === "strip" ? withoutSecrets(readAt(file.fd, 0, file.stats.size), path) : undefined;
    const size = stripped?.length ?? file.stats.size;
    yield encodeTarHeader({ ...header, type: "file", size });
    if (stripped) yield stripped;
    for (let at = 0; !stripped && at < size; at += CHUNK_BYTES) {
      const length = Math.min(CHUNK_BYTES, size - at);
      const chunk = readAt(file.fd, at, length);
      if (chunk.length < length)
        throw new BorError("conflict", `${path} shrank while it was being read. Run the backup again.`);
      yield chunk;
    }
    yield tarPadding(size);
    report.files++;
  } finally {
    closeSync(file.fd);
  }
}
