// The search itself. It runs in a worker, so it is synchronous throughout.
import { closeSync, fstatSync, openSync, readdirSync, readSync } from "node:fs";
import { posix } from "node:path";
import { StringDecoder } from "node:string_decoder";
import { linesOf } from "../../../common/diff.ts";
import { BOM } from "../../../common/line-endings.ts";
import { BorError, errnoOf, messageOf } from "../../platform/errors.ts";
import { pathError } from "../../platform/path-errors.ts";
import { isDraftName, READ_FLAGS, Root } from "../../platform/root.ts";
import { globMatcher } from "./glob.ts";
import { isDataFolder, NOISE } from "./protected.ts";
import type { Found } from "./types.ts";

export interface ScanJob {
  root: string;
  top: string;
  regex: string;
  only?: string;
  ignore: readonly string[];
  /** Absolute paths to stay out of, in a granted folder. */
  hidden?: readonly string[];
  /** After this long it gives what it has. */
  budgetMs: number;
}

const MAX_MATCHES = 200;
const MAX_NOTES = 10;
const EXCERPT_LENGTH = 240;
const MAX_LINE_LENGTH = 16 * 1024 * 1024;
const block = Buffer.allocUnsafe(1024 * 1024);

/** A pattern with these could act differently, or slowly, across lines, so it is not tried on many lines at once. */
const SEES_LINE_ENDS = /\(\?<?!|\[\^|\\[sSWD]/;

export function scan(job: ScanJob): Found {
  return new Scan(job).run();
}

class Scan {
  readonly #job: ScanJob;
  readonly #root: Root;
  readonly #pattern: RegExp;
  readonly #triesWhole: boolean;
  readonly #isWanted: (path: string) => boolean;
  readonly #isIgnored: (path: string) => boolean;
  readonly #deadline: number;
  readonly #found: Found = { matches: [], notes: [] };
  #stoppedFor: string | undefined;

  constructor(job: ScanJob) {
    this.#job = job;
    this.#root = new Root(job.root);
    this.#pattern = compile(job.regex);
    this.#triesWhole = !SEES_LINE_ENDS.test(job.regex);
    this.#isWanted = job.only ? globMatcher([job.only]) : () => true;
    this.#isIgnored = globMatcher(job.ignore);
    this.#deadline = Date.now() + job.budgetMs;
  }

  run(): Found {
    const { top } = this.#job;
    const stats = this.#root.stat(top);
    if (!stats) throw pathError("ENOENT", top);
    if (stats.isDirectory()) this.#folder(top);
    else this.#root.inFolder(posix.dirname(top), (here) => this.#file(`${here}/${posix.basename(top)}`, top));
    if (this.#stoppedFor) this.#found.notes.unshift(`Stopped ${this.#stoppedFor}. Narrow the search.`);
    return this.#found;
  }

  #folder(folder: string): void {
    const folders: string[] = [];
    this.#unlessUnreadable(folder, () =>
      this.#root.inFolder(folder, (here) => {
        for (const entry of readdirSync(here, { withFileTypes: true })) {
          if (this.#stoppedFor) return;
          const path = folder ? `${folder}/${entry.name}` : entry.name;
          if (this.#isIgnored(path) || isDraftName(entry.name) || this.#isHidden(path, entry.isDirectory())) continue;
          if (entry.isDirectory() && !NOISE.has(entry.name)) folders.push(path);
          if (entry.isFile() && this.#isWanted(path)) {
            this.#unlessUnreadable(path, () => this.#file(`${here}/${entry.name}`, path));
          }
        }
      }),
    );
    for (const path of folders) if (!this.#stoppedFor) this.#folder(path);
  }

  #isHidden(path: string, isFolder: boolean): boolean {
    if (!this.#job.hidden) return false;
    const absolute = this.#root.absolute(path);
    return this.#job.hidden.includes(absolute) || (isFolder && isDataFolder(absolute));
  }

  #file(safePath: string, path: string): void {
    const fd = openSync(safePath, READ_FLAGS);
    try {
      const stats = fstatSync(fd);
      if (stats.isFile()) this.#content(fd, stats.size, path);
    } finally {
      closeSync(fd);
    }
  }

  #content(fd: number, size: number, path: string): void {
    const decoder = size > block.length ? new StringDecoder() : undefined;
    let [line, held] = [1, ""];
    for (let position = 0; position < size && !this.#stoppedFor; position += block.length) {
      const length = readSync(fd, block, 0, block.length, position);
      let text = held + (decoder ? decoder.write(block.subarray(0, length)) : block.toString("utf8", 0, length));
      if (position === 0 && text.includes("\0")) {
        if (/^(fffe|feff)/.test(block.toString("hex", 0, 2))) this.#note(`${path} is UTF-16, and was not searched.`);
        return;
      }
      if (position === 0 && text.startsWith(BOM)) text = text.slice(1);
      if (text.includes("\uFFFD")) this.#note(`${path} is not UTF-8, so only its plain ASCII could match.`);
      const isLast = position + block.length >= size || text.length > MAX_LINE_LENGTH;
      const cut = isLast ? text.length : text.lastIndexOf("\n") + 1;
      held = text.slice(cut);
      const whole = text.slice(0, cut);
      if (!this.#triesWhole || this.#pattern.test(whole)) this.#lines(whole, { path, line });
      if (position + block.length < size) line += whole.match(/\r\n?|\n/g)?.length ?? 0;
      if (Date.now() > this.#deadline) this.#stoppedFor ??= `at ${path}, for lack of time`;
    }
  }

  #lines(text: string, { path, line }: { path: string; line: number }): void {
    for (const [index, content] of linesOf(text).entries()) {
      const at = content.search(this.#pattern);
      if (at === -1) continue;
      if (this.#found.matches.length === MAX_MATCHES) return void (this.#stoppedFor = `at ${MAX_MATCHES} matches`);
      const start = content.length > EXCERPT_LENGTH ? Math.max(0, at - EXCERPT_LENGTH / 3) : 0;
      const excerpt = content.slice(start, start + EXCERPT_LENGTH).replace(/\p{Surrogate}/gu, "");
      this.#found.matches.push({ path, line: line + index, text: excerpt });
    }
  }

  #unlessUnreadable(path: string, read: () => void): void {
    try {
      read();
    } catch (error) {
      if (errnoOf(error) === undefined) throw error;
      this.#note(`${path || "."} could not be read.`);
    }
  }

  #note(note: string): void {
    const { notes } = this.#found;
    if (notes.length < MAX_NOTES && !notes.includes(note)) notes.push(note);
  }
}

/** Takes the `(?i)` of other dialects, and escapes such as `\-` that the Unicode mode refuses. */
function compile(regex: string): RegExp {
  const [source, flags] = regex.startsWith("(?i)") ? [regex.slice(4), "im"] : [regex, "m"];
  try {
    return new RegExp(source, /\\[pP]\{|\\u\{|\P{ASCII}/u.test(source) && isValid(source, "u") ? `${flags}u` : flags);
  } catch (cause) {
    throw new BorError("invalid", `${messageOf(cause)}. Escape ( ) [ ] { } + * ? with a backslash.`, { cause });
  }
}

function isValid(source: string, flags: string): boolean {
  try {
    return Boolean(new RegExp(source, flags));
  } catch {
    return false;
  }
}
