import { BlockParser } from "./blocks.ts";
import type { Block } from "./nodes.ts";

const LINE_BREAK = /\r\n?|\n/;
/** A line that may yet become a marker of some kind. Showing it early would make the text flicker. */
const UNDECIDED = /^[\s>#*_=`~|:+\d.)-]*(\[[ xX]?\]? ?)?$/;
const MAX_MENDED_LENGTH = 4000;

/** Parses text that arrives in pieces. Nodes that are finished keep their identity, so a view can skip them. */
export class MarkdownStream {
  #parser = new BlockParser();
  readonly #lines: string[] = [];
  #unfinished = "";
  #endedInReturn = false;
  #isFinished = false;

  push(delta: string): void {
    if (delta === "") return;
    const lines = (this.#endedInReturn ? delta.replace(/^\n/, "") : delta).split(LINE_BREAK);
    this.#endedInReturn = delta.endsWith("\r");
    lines[0] = this.#unfinished + lines[0];
    this.#unfinished = lines.pop() ?? "";
    for (const line of lines) this.#read(line);
  }

  /** The document so far, with a guess at how its last line will end. */
  preview(): Block[] {
    const parser = this.#parser.fork();
    const line = this.#unfinished;
    if (!UNDECIDED.test(line)) parser.line(parser.isInCode || line.includes("```") ? line : mended(line));
    return parser.end();
  }

  /** The whole document. Nothing can be pushed after it. */
  end(): Block[] {
    Array.from(this.finish());
    return this.#parser.end();
  }

  /** The work of `end`, for a caller that must pause in it. It yields each line that it reads. */
  *finish(): Generator<string, void> {
    if (this.#isFinished) return;
    this.#isFinished = true;
    if (this.#unfinished) this.#read(this.#unfinished);
    const { definitions } = this.#parser;
    if (definitions.size === 0) return;
    // Links may stand before their definitions, and only a second reading finds those.
    this.#parser = new BlockParser(definitions);
    for (const line of this.#lines) {
      this.#parser.line(line);
      yield line;
    }
  }

  #read(line: string): void {
    const clean = this.#lines.length === 0 ? line.replace(/^\uFEFF/, "") : line;
    this.#lines.push(clean);
    this.#parser.line(clean);
  }
}

export function parseMarkdown(text: string): Block[] {
  const stream = new MarkdownStream();
  stream.push(text);
  return stream.end();
}

/** Closes the code span or the bold text that a line ends in, and hides a link's half-written target. */
function mended(line: string): string {
  if (line.length > MAX_MENDED_LENGTH) return line;
  const parts = line.replace(/!?\[([^\][]*)\]\([^()]*$/, "$1").split("`");
  const isInCode = parts.length % 2 === 0;
  const text = isInCode ? `${parts.join("`")}\``.replace(/``$/, "") : parts.join("`").replace(/(?<!\*)\*{1,2}$/, "");
  const prose = text.split("`").filter((_, index) => index % 2 === 0);
  return prose.join("").split("**").length % 2 === 0 ? `${text.trimEnd()}**` : text;
}
