import { isUtf8 } from "node:buffer";
import { join, parse } from "node:path";
import { diffHunks } from "../../../common/diff.ts";
import { BOM, usualEnding } from "../../../common/line-endings.ts";
import { applyEdits, type Edit } from "../../platform/edits.ts";
import { BorError } from "../../platform/errors.ts";
import { pathError } from "../../platform/path-errors.ts";
import { REDACTED } from "../../store/redactor.ts";
import type { Written } from "./types.ts";
import type { Asker, Located, Workspace } from "./workspace.ts";

const MAX_EDITED_BYTES = 8 * 1024 * 1024;
const MAX_DIFFED_BYTES = 512 * 1024;
const MAX_DIFF_LINES = 400;
const MAX_DIFF_LINE_LENGTH = 500;

export async function writeFile(
  workspace: Workspace,
  { path, content }: { path: string; content: string },
  asker: Asker,
): Promise<Written> {
  const place = workspace.locateNewFile(path, asker);
  return await workspace.change(asker, [place], () => {
    const size = sizeToReplace(place);
    const before = size !== undefined && size <= MAX_EDITED_BYTES ? place.root.read(place.path, Infinity) : undefined;
    const earlier = before?.toString() ?? "";
    if (content.includes(REDACTED) && workspace.host.secrets.redactor.text(earlier) !== earlier) {
      throw new BorError(
        "conflict",
        `"${place.shown}" holds a secret, which you see as ${REDACTED}, and this would erase it. Use replace_in_file around it.`,
      );
    }
    place.root.write(place.path, content);
    const written = { path: place.shown, size: Buffer.byteLength(content), created: size === undefined };
    if (!before) return written;
    if (!isUtf8(before)) return { ...written, note: "The earlier file was not UTF-8 text, and this one is." };
    return { ...written, diff: diffOf(earlier, content), note: lostHabits(earlier, content) };
  });
}

export async function replaceInFile(
  workspace: Workspace,
  { path, edits }: { path: string; edits: Edit[] },
  asker: Asker,
): Promise<Written> {
  const place = workspace.locate(path, asker, { write: true });
  const read = (): Buffer => place.root.read(place.path, MAX_EDITED_BYTES);
  return await workspace.change(asker, [place], async () => {
    sizeToReplace(place);
    const bytes = read();
    if (!isUtf8(bytes) || bytes.includes(0)) {
      throw new BorError(
        "invalid",
        `"${place.shown}" is not UTF-8 text, and an edit would damage it, so nothing was changed. Convert it first, as with iconv -f windows-1252 -t utf-8.`,
      );
    }
    // `toString` keeps a byte order mark, which is thus written back.
    const before = bytes.toString();
    const after = await applyEdits(before, edits);
    if (!read().equals(bytes)) throw new BorError("conflict", `"${place.shown}" changed meanwhile. Try again.`);
    place.root.write(place.path, after);
    return { path: place.shown, size: Buffer.byteLength(after), created: false, diff: diffOf(before, after) };
  });
}

export async function writeBytes(
  workspace: Workspace,
  { path, base64, ...choice }: { path: string; base64: string } & OnTaken,
  asker: Asker,
): Promise<{ path: string }> {
  if (/[^\w+/=\s-]/.test(base64)) throw new BorError("invalid", '"base64" holds characters that are not base64.');
  const wanted = workspace.locateNewFile(path, asker);
  const write = ({ root, path }: Located): void => root.write(path, Buffer.from(base64, "base64"));
  return { path: (await placeNew(workspace, { wanted, asker, ...choice }, write)).shown };
}

/** What to do when a path is taken. By default that is a conflict. */
interface OnTaken {
  /** Takes the first free one of "name (2).txt", "name (3).txt" and so on. */
  unique?: boolean;
  overwrite?: boolean;
}

/** Has `put` make a new entry, and gives the place that it got. */
export async function placeNew(
  workspace: Workspace,
  { wanted, unique, overwrite, asker }: { wanted: Located; asker: Asker } & OnTaken,
  put: (place: Located) => void | Promise<void>,
): Promise<Located> {
  const { dir, name, ext } = parse(wanted.absolute);
  if (overwrite) sizeToReplace(wanted);
  const isFree = ({ root, path }: Located): boolean => overwrite || root.stat(path) === undefined;
  for (let count = 1; count === 1 || unique; count++) {
    const numbered = join(dir, `${name} (${count})${ext}`);
    const place = count === 1 ? wanted : workspace.locate(numbered, asker, { write: true, keepLink: true });
    const putIfStillFree = async (): Promise<boolean> => {
      if (!isFree(place)) return false;
      await put(place);
      return true;
    };
    if (isFree(place) && (await workspace.change(asker, [place], putIfStillFree))) return place;
  }
  throw pathError("EEXIST", wanted.shown);
}

/** The size of the file that a write would replace. Throws if what is there must not be replaced. */
export function sizeToReplace({ root, path, shown }: Located): number | undefined {
  const stats = root.stat(path);
  if (!stats) return undefined;
  if (!stats.isFile())
    throw pathError(stats.isDirectory() ? "EISDIR" : stats.isSymbolicLink() ? "ELOOP" : "ENXIO", shown);
  if ((stats.mode & 0o222) === 0) throw new BorError("denied", `"${shown}" is marked read-only. Use chmod u+w first.`);
  return stats.size;
}

function lostHabits(before: string, after: string): string | undefined {
  const lost = [
    before.startsWith(BOM) && !after.startsWith(BOM) && "a byte order mark",
    usualEnding(before) === "\r\n" && after.includes("\n") && usualEnding(after) !== "\r\n" && "CRLF line endings",
  ].filter(Boolean);
  if (lost.length === 0) return undefined;
  return `The earlier file had ${lost.join(" and ")}, and this one has not. replace_in_file keeps them.`;
}

function diffOf(before: string, after: string): Written["diff"] {
  if (Math.max(before.length, after.length) > MAX_DIFFED_BYTES) return undefined;
  const all = diffHunks(before, after);
  const kinds = all.flatMap(({ lines }) => lines.map(({ kind }) => kind));
  let room = MAX_DIFF_LINES;
  const hunks = all.flatMap((hunk) => {
    const lines = hunk.lines
      .slice(0, room)
      .map(({ kind, text }) => ({ kind, text: text.slice(0, MAX_DIFF_LINE_LENGTH) }));
    room -= lines.length;
    return lines.length > 0 ? { ...hunk, lines } : [];
  });
  const count = (wanted: string): number => kinds.filter((kind) => kind === wanted).length;
  return { hunks, added: count("added"), removed: count("removed") };
}
