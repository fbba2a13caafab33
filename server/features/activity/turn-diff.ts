import { isUtf8 } from "node:buffer";
import { diffHunks, type Hunk } from "../../../common/diff.ts";
import { Pace } from "../../platform/pace.ts";
import { FILE_KIND } from "../../store/checkpoints.ts";
import { isSameVersion } from "../../store/file-version.ts";
import { hashesOf, type History, type Version } from "../../store/history.ts";
import { changesByItem, itemKey, undoneItems } from "./changes.ts";

export interface ChangeView {
  summary: string;
  action: "added" | "changed" | "removed";
  undone: boolean;
  /** Absent for what is not text, or is too large to show. */
  hunks?: Hunk[];
}

export interface TurnChanges {
  changes: ChangeView[];
  /** How many more there are than those listed. */
  omitted: number;
}

const MAX_ITEMS = 100;
const MAX_DIFF_BYTES = 256 * 1024;

/** What a turn changed, item by item, with a line diff where there is text. */
export async function diffTurn(history: History, turnId: string): Promise<TurnChanges> {
  const records = history.recordsOf(turnId);
  const undone = undoneItems(history, records);
  const items = changesByItem(records)
    .map((item) => ({ ...item, before: item.changes[0]?.before, after: item.changes.at(-1)?.after }))
    .filter(({ before, after }) => !isSameVersion(before, after) && (before ?? after)?.type !== "folder");
  const pace = new Pace();
  const changes: ChangeView[] = [];
  for (const item of items.slice(0, MAX_ITEMS)) {
    const kind = history.kinds.get(item.kind);
    const [before, after] = [item.before, item.after].map((version) =>
      textOf(history, version, kind?.format === "json"),
    );
    changes.push({
      summary: item.kind === FILE_KIND ? item.target : (kind?.describe(item.target) ?? item.target),
      action: item.before && item.after ? "changed" : item.before ? "removed" : "added",
      undone: undone.has(itemKey(item)),
      hunks: before === undefined || after === undefined ? undefined : diffHunks(before, after),
    });
    if (pace.isDue()) await pace.rest();
  }
  return { changes, omitted: items.length - changes.length };
}

function textOf({ blobs }: History, version: Version | undefined, isJson: boolean): string | undefined {
  if (!version) return "";
  const hashes = hashesOf(version);
  if (hashes.length === 0 || hashes.reduce((sum, hash) => sum + (blobs.sizeOf(hash) ?? 0), 0) > MAX_DIFF_BYTES) {
    return undefined;
  }
  const pieces = hashes.map((hash) => blobs.get(hash));
  const bytes = pieces.every((piece) => piece !== undefined) ? Buffer.concat(pieces) : undefined;
  if (!bytes || !isUtf8(bytes) || bytes.includes(0)) return undefined;
  return isJson ? JSON.stringify(JSON.parse(bytes.toString()), null, 2) : bytes.toString();
}
