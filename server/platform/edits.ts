import { lineAt, splice, withPlainEndings } from "../../common/line-endings.ts";
import { BorError } from "./errors.ts";
import { Pace } from "./pace.ts";

export interface Edit {
  search: string;
  replace: string;
}

const MAX_QUOTED_LENGTH = 2000;

/** Applies edits in order, whatever the line endings on either side. Each must match exactly once, or it throws. */
export async function applyEdits(original: string, edits: readonly Edit[]): Promise<string> {
  const pace = new Pace();
  let text = original;
  for (const [index, edit] of edits.entries()) {
    if (pace.isDue()) await pace.rest();
    const refuse = (why: string): BorError => new BorError("invalid", `Nothing was changed. Edit ${index + 1} ${why}`);
    if (/\p{Surrogate}/u.test(`${edit.search} ${edit.replace}`)) throw refuse("holds half of a character.");
    const plain = withPlainEndings(text);
    const removed = withPlainEndings(edit.search);
    const at = plain.indexOf(removed);
    if (at === -1) throw refuse(`was not found.${await nearestMatch(plain, removed)}`);
    const again = plain.indexOf(removed, at + 1);
    if (again !== -1) {
      const lines = `${lineAt(plain, at)} and ${lineAt(plain, again)}`;
      throw refuse(`matches more than once, first at lines ${lines}. Add the text around it until it is unique.`);
    }
    text = splice(text, { at, removed, added: withPlainEndings(edit.replace) });
  }
  return text;
}

/** The run of lines that shares the most letter triples with the search, spacing aside. It takes linear time. */
async function nearestMatch(text: string, search: string): Promise<string> {
  const searchLines = search.trim().split("\n");
  const wanted = new Set(searchLines.flatMap(triplesOf));
  const lines = text.split("\n");
  const scores: number[] = [];
  const pace = new Pace();
  let [sum, best] = [0, { sum: 0, end: 0 }];
  for (const [index, line] of lines.entries()) {
    if (pace.isDue()) await pace.rest();
    const triples = new Set(triplesOf(line));
    const shared = [...triples].filter((triple) => wanted.has(triple)).length;
    scores.push(shared === 0 ? 0 : shared ** 1.25 / triples.size ** 0.25);
    sum += (scores[index] ?? 0) - (scores[index - searchLines.length] ?? 0);
    if (sum > best.sum + 1e-6) best = { sum, end: index + 1 };
  }
  if (best.sum < Math.max(1, wanted.size / 8)) return " Nothing is like it, so read the text again.";
  const start = Math.max(0, best.end - searchLines.length);
  const quoted = lines.slice(start, best.end).join("\n").slice(0, MAX_QUOTED_LENGTH);
  const offset = lines.slice(0, start).reduce((sum, line) => sum + line.length + 1, 0);
  return ` The nearest match is at line ${lineAt(text, offset)}:\n${quoted}`;
}

function triplesOf(line: string): string[] {
  const packed = line.slice(0, MAX_QUOTED_LENGTH).replace(/\s/g, "").toLowerCase();
  return Array.from({ length: Math.max(packed.length - 2, packed ? 1 : 0) }, (_, at) => packed.slice(at, at + 3));
}
