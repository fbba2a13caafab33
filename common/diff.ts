// A line diff by Myers' method. Past a fixed number of edits, what differs is shown as replaced whole.

export interface DiffLine {
  kind: "same" | "removed" | "added";
  /** Without its line ending. */
  text: string;
}

/** Changed lines with some context. The two numbers say where it starts in each text, from 1. */
export interface Hunk {
  beforeLine: number;
  afterLine: number;
  lines: DiffLine[];
}

const MAX_EDITS = 500;

/** Without their endings. */
export function linesOf(text: string): string[] {
  const lines = text.split(/\r\n|\n|\r/);
  return lines.at(-1) === "" ? lines.slice(0, -1) : lines;
}

const marked = (kind: DiffLine["kind"], lines: string[]): DiffLine[] => lines.map((text) => ({ kind, text }));

export function diffLines(before: string, after: string): DiffLine[] {
  const [a, b] = [linesOf(before), linesOf(after)];
  const shorter = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < shorter && a[head] === b[head]) head++;
  while (head + tail < shorter && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  const [removed, added] = [a.slice(head, a.length - tail), b.slice(head, b.length - tail)];
  const middle = shortestEdit(removed, added) ?? [...marked("removed", removed), ...marked("added", added)];
  return [...marked("same", a.slice(0, head)), ...middle, ...marked("same", a.slice(a.length - tail))];
}

/** For each count of edits, how far into `a` each diagonal has come. Index `i` is the diagonal with `i` removals. */
type Rounds = number[][];

function cameByAdding(previous: readonly number[], removals: number): boolean {
  return (previous[removals - 1] ?? -1) < (previous[removals] ?? -1);
}

function shortestEdit(a: string[], b: string[]): DiffLine[] | undefined {
  const rounds: Rounds = [];
  for (let edits = 0; edits <= MAX_EDITS; edits++) {
    const previous = rounds.at(-1) ?? [0];
    const reach: number[] = [];
    rounds.push(reach);
    for (let removals = 0; removals <= edits; removals++) {
      let x = cameByAdding(previous, removals) ? (previous[removals] ?? 0) : (previous[removals - 1] ?? 0) + 1;
      const diagonal = 2 * removals - edits;
      while (x < a.length && a[x] === b[x - diagonal]) x++;
      reach.push(x);
      if (x >= a.length && x - diagonal >= b.length) return traceBack(a, b, rounds);
    }
  }
  return undefined;
}

function traceBack(a: string[], b: string[], rounds: Rounds): DiffLine[] {
  const lines: DiffLine[] = [];
  let [x, y] = [a.length, b.length];
  for (let edits = rounds.length - 1; edits > 0; edits--) {
    const previous = rounds[edits - 1] ?? [];
    const removals = (x - y + edits) / 2;
    const isAdded = cameByAdding(previous, removals);
    const editEnd = isAdded ? (previous[removals] ?? 0) : (previous[removals - 1] ?? 0) + 1;
    for (; x > editEnd; y--) lines.push({ kind: "same", text: a[--x] ?? "" });
    lines.push(isAdded ? { kind: "added", text: b[--y] ?? "" } : { kind: "removed", text: a[--x] ?? "" });
  }
  return [...marked("same", a.slice(0, x)), ...lines.reverse()];
}

/** Only the changes, each with `context` unchanged lines around it. */
export function diffHunks(before: string, after: string, context = 3): Hunk[] {
  const lines = diffLines(before, after);
  const isShown = new Uint8Array(lines.length);
  for (const [index, { kind }] of lines.entries()) {
    if (kind !== "same") isShown.fill(1, Math.max(0, index - context), index + context + 1);
  }
  const hunks: Hunk[] = [];
  let [beforeLine, afterLine] = [1, 1];
  for (const [index, line] of lines.entries()) {
    if (isShown[index] && !isShown[index - 1]) hunks.push({ beforeLine, afterLine, lines: [] });
    if (isShown[index]) hunks.at(-1)?.lines.push(line);
    if (line.kind !== "added") beforeLine++;
    if (line.kind !== "removed") afterLine++;
  }
  return hunks;
}
