// Editors and models see every line ending as \n. These put a change back without touching the endings around it.
import { diffLines } from "./diff.ts";

export const BOM = "\uFEFF";

/** A lone \r ends a line only in a text that has no \n, as old Macs saved it. */
function endingPattern(text: string): RegExp {
  return text.includes("\n") ? /\r?\n/g : /\r/g;
}

export function withPlainEndings(text: string): string {
  return text.includes("\r") ? text.replace(endingPattern(text), "\n") : text;
}

/** The line that holds an offset, from 1. A lone \r ends a line, as it does for a browser and for `read_file`. */
export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split(/\r\n?|\n/).length;
}

/** The ending that most lines have. */
export function usualEnding(text: string): string {
  if (!text.includes("\r")) return "\n";
  if (!text.includes("\n")) return "\r";
  let lead = 0;
  for (let at = text.indexOf("\n"); at !== -1; at = text.indexOf("\n", at + 1)) lead += text[at - 1] === "\r" ? 1 : -1;
  return lead >= 0 ? "\r\n" : "\n";
}

/** Where a place in `withPlainEndings(text)` lies in `text`. */
function originalIndex(text: string, plainIndex: number): number {
  let index = plainIndex;
  for (let at = text.indexOf("\r\n"); at !== -1 && at < index; at = text.indexOf("\r\n", at + 2)) index++;
  return index;
}

/** Replaces a stretch, given by its place in `withPlainEndings(text)`. Only what really differs is rewritten. */
export function splice(text: string, { at, removed, added }: { at: number; removed: string; added: string }): string {
  const shorter = Math.min(removed.length, added.length);
  let [head, tail] = [0, 0];
  while (head < shorter && removed[head] === added[head]) head++;
  while (head + tail < shorter && removed.at(-1 - tail) === added.at(-1 - tail)) tail++;
  const [start, end] = [originalIndex(text, at + head), originalIndex(text, at + removed.length - tail)];
  const endings = text.slice(start, end).match(endingPattern(text)) ?? [];
  const lines = added.slice(head, added.length - tail).split("\n");
  // With as many lines as before, each keeps its ending: a spreadsheet ends rows with CRLF and lines in a cell with LF.
  const [kept, usual] = [endings.length === lines.length - 1 ? endings : [], usualEnding(text)];
  const middle = lines.map((line, index) => (index === 0 ? line : (kept[index - 1] ?? usual) + line)).join("");
  return text.slice(0, start) + middle + text.slice(end);
}

/** Gives text from an editor, where every line ends in \n, the endings and the byte order mark of the original. */
export function withHabitsOf(original: string, edited: string): string {
  const mark = original.startsWith(BOM) ? BOM : "";
  const endings = (original.match(/\r\n|\n|\r/g) ?? []).values();
  const usual = usualEnding(original);
  const pieces: string[] = [];
  // The endings of the lines just removed, which the lines that replace them take over.
  let freed: (string | undefined)[] = [];
  for (const { kind, text } of diffLines(original.slice(mark.length), edited)) {
    if (kind === "removed") freed.push(endings.next().value);
    else pieces.push(text, (kind === "same" ? endings.next().value : freed.shift()) ?? usual);
    if (kind === "same") freed = [];
  }
  return mark + (edited.endsWith("\n") ? pieces : pieces.slice(0, -1)).join("");
}
