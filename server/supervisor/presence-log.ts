// `logs/presence.log`: what a presence printed, and what the supervisor did with it.
import { appendFileSync, readFileSync, renameSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { unlessMissing } from "../platform/errors.ts";
import { presenceLogIn } from "../presence/paths.ts";
import { makeFolder } from "../store/disk.ts";

const MAX_LOG_BYTES = 1024 * 1024;

/** A full log becomes `presence.log.1`, and that one `presence.log.2`. */
export function appendToLog(dataDir: string, text: string): void {
  const path = presenceLogIn(dataDir);
  const size = statSync(path, { throwIfNoEntry: false })?.size;
  if (size === undefined) makeFolder(dirname(path));
  else if (size + Buffer.byteLength(text) > MAX_LOG_BYTES) {
    unlessMissing(() => renameSync(`${path}.1`, `${path}.2`));
    renameSync(path, `${path}.1`);
  }
  appendFileSync(path, text, { mode: 0o600 });
}

export function lastLogLines(dataDir: string, count: number): string[] {
  const path = presenceLogIn(dataDir);
  const text = [`${path}.1`, path].map((file) => unlessMissing(() => readFileSync(file, "utf8")) ?? "").join("");
  return text ? text.trimEnd().split("\n").slice(-count) : [];
}
