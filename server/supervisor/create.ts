// Makes a presence's folder: empty, or as a copy of another's.
import { existsSync, readFileSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Host } from "../extensions/host.ts";
import { newId, newSecret } from "../platform/ids.ts";
import { mergePatch } from "../platform/json.ts";
import { Root } from "../platform/root.ts";
import { copyEntry } from "../platform/tree.ts";
import { type TreeEntry, walk } from "../platform/walk.ts";
import { rulesFor, treatmentOf, withoutSecrets } from "../presence/backup/contents.ts";
import { pathsFor } from "../presence/paths.ts";
import { recordFormat } from "../presence/format.ts";
import { type Disk, makeFolder } from "../store/disk.ts";
import { peekAt } from "./folder.ts";
import { leaveSleepNote } from "./sleep-note.ts";

/** What a copy must not repeat: the original's record, its undelivered mail and the state of its channels. */
const OF_THE_ORIGINAL = /^(logs|history|mailboxes|channels|stopped)$/;
/** Two presences cannot share an address, a bot or a file of secrets. */
const NOT_SHARED = { channels: null, envFile: null, gateway: { port: null, publicUrl: null, apiKeyEnv: null } };

/** The folder appears whole or not at all. */
export async function createFolder(
  { disk, paths }: Host,
  { path, name, original }: { path: string; name: string; original?: string },
): Promise<void> {
  const draft = paths.at("tmp", newId("presence"));
  makeFolder(join(draft, "files"));
  try {
    if (original) await copyWithoutSecrets(disk, original, draft);
    if (!existsSync(join(draft, "format.json"))) recordFormat(pathsFor(draft));
    const config = mergePatch(peekAt(join(draft, "config.json")), { ...(original && NOT_SHARED), name });
    disk.replace(join(draft, "config.json"), `${JSON.stringify(config, null, 2)}\n`);
    disk.replace(join(draft, "secrets.json"), `${JSON.stringify({ BOR_API_KEY: newSecret() }, null, 2)}\n`);
    await disk.flush();
    makeFolder(dirname(path));
    renameSync(draft, path);
  } catch (error) {
    disk.remove(draft);
    throw error;
  }
  disk.flushSoon(path);
  // A copy may have jobs, so it gets no note, and is woken once to look.
  if (!original) leaveSleepNote(disk, path, undefined);
}

async function copyWithoutSecrets(disk: Disk, from: string, to: string): Promise<void> {
  const [source, target] = [Root.at(from), Root.at(to)];
  const rules = rulesFor(source, { withSecrets: false });
  const isWanted = ({ path }: TreeEntry): boolean => treatmentOf(path, rules) !== "omit" && !OF_THE_ORIGINAL.test(path);
  for await (const entry of walk(source, "", { enters: isWanted })) {
    const { path, stats } = entry;
    if (!isWanted(entry)) continue;
    if (treatmentOf(path, rules) === "strip")
      disk.replace(join(to, path), withoutSecrets(readFileSync(join(from, path)), path));
    else if (stats.isFile() || stats.isDirectory() || stats.isSymbolicLink())
      await copyEntry({ root: source, path }, { root: target, path }).catch((error: unknown) => {
        // The original may be running, and may have removed the file meanwhile.
        if (source.stat(path)) throw error;
      });
  }
}
