import { readFileSync, writeFileSync, renameSync } from "node:fs";
import { s } from "../bus/schema.ts";
import { parse } from "../bus/schema-check.ts";
import { BorError, unlessMissing } from "../platform/errors.ts";
import { parseJson } from "../platform/json.ts";
import type { Paths } from "./paths.ts";

/** Raise it only with a migration. test/cases/format-1 is a folder that every later release must still open. */
const FORMAT_VERSION = 1;

const formatFile = s.object({ version: s.integer({ minimum: 1 }) }, { open: true });

/** Refuses a folder from a newer BOR without touching it. Returns whether the folder records a version at all. */
export function checkFormat(paths: Paths): boolean {
  const path = paths.at("format.json");
  const text = unlessMissing(() => readFileSync(path, "utf8"));
  if (!text) return false;
  const { version } = parse(formatFile, parseJson(text, path), path);
  if (version > FORMAT_VERSION) {
    throw new BorError(
      "conflict",
      `${paths.root} has format ${version}, and this BOR reads up to ${FORMAT_VERSION}. Upgrade BOR; the folder was not changed.`,
    );
  }
  return true;
}

export function recordFormat(paths: Paths): void {
  const draft = paths.at(".format.json.draft");
  writeFileSync(draft, `${JSON.stringify({ version: FORMAT_VERSION })}\n`);
  renameSync(draft, paths.at("format.json"));
}
