// The terminal: finished lines scroll away above, and the line being streamed and the input are redrawn below.
// Readline edits the input's last line and measures it; all else that is live rides along in its prompt.
import {
  clearScreenDown,
  createInterface,
  cursorTo,
  emitKeypressEvents,
  type Interface,
  type Key,
  moveCursor,
} from "node:readline";
import { PassThrough } from "node:stream";
import { printable } from "../output.ts";
import { paint } from "../turn-display.ts";

export interface Handlers {
  submit(text: string): void;
  /** Ctrl-C with nothing typed. */
  interrupt(): void;
  /** Ctrl-D with nothing typed. */
  leave(): void;
  /** The words that Tab may complete to. */
  words(): string[];
}

const BRACKETED_PASTE = { on: "\x1b[?2004h", off: "\x1b[?2004l" };
const MAX_LIVE_LINES = 8;
/** CJK, which takes two columns for one UTF-16 unit and may break anywhere. */
const WIDE_RANGES = "\\u2e80-\\ua4cf\\uac00-\\ud7a3\\uff01-\\uff60";
const WIDE = new RegExp(`[${WIDE_RANGES}]`, "gu");
const WORD = new RegExp(`[^ ${WIDE_RANGES}]{1,200}|.`, "gsu");
/** The keys that readline may have. It would act on the others itself, as by closing or by printing a line. */
const EDITING_KEYS = new Set(["left", "right", "home", "end", "backspace", "delete", ..."a b e f k u w y".split(" ")]);

export class Screen {
  readonly #handlers: Handlers;
  readonly #editor: Interface;
  readonly #history: string[] = [];
  #historyAt = 0;
  /** The input's finished lines. */
  #lines: string[] = [];
  #streamed = "";
  #label = "";
  #paste: string | undefined;

  constructor(handlers: Handlers) {
    this.#handlers = handlers;
    this.#editor = createInterface({
      input: new PassThrough(),
      output: process.stdout,
      terminal: true,
      historySize: 0,
    });
    emitKeypressEvents(process.stdin);
    process.stdin.setRawMode(true).on("keypress", (text: string | undefined, key: Key) => this.#press(text, key));
    process.stdin.on("end", () => handlers.leave());
    process.stdout.write(BRACKETED_PASTE.on);
  }

  /** What stands before the input. */
  set label(label: string) {
    this.#label = label;
    this.#draw();
  }

  print(line: string): void {
    const finished = this.#streamed === "" ? [line] : [this.#streamed, line];
    this.#streamed = "";
    this.#draw(finished);
  }

  /** Adds to the running text, which is wrapped between words. */
  stream(piece: string): void {
    const lines = (this.#streamed + piece)
      .split("\n")
      .flatMap((line) => wrap(line, (process.stdout.columns || 80) - 1));
    this.#streamed = lines.pop() ?? "";
    this.#draw(lines);
  }

  /** Makes these reachable with the Up key. */
  remember(...inputs: string[]): void {
    this.#historyAt = this.#history.push(...inputs);
  }

  close(): void {
    this.#erase();
    this.#editor.close();
    process.stdout.write(`${this.#streamed && `${this.#streamed}\n`}${BRACKETED_PASTE.off}`);
    process.stdin.setRawMode(false).pause();
  }

  get #input(): string {
    return [...this.#lines, this.#editor.line].join("\n");
  }

  #press(text: string | undefined, key: Key): void {
    const { name = "", ctrl, meta } = key;
    if (name === "paste-start") this.#paste = "";
    else if (name === "paste-end") this.#endPaste();
    else if (this.#paste !== undefined) this.#paste += text ?? "";
    else if (name === "return" && !meta) this.#enter();
    else if (name === "return" || name === "enter") this.#setInput(`${this.#input}\n`);
    else if (ctrl && name === "c" && this.#input === "") this.#handlers.interrupt();
    else if (ctrl && name === "c") this.#setInput("");
    else if (ctrl && name === "d" && this.#input === "") this.#handlers.leave();
    else if (name === "up" || name === "down") this.#recall(name === "up" ? -1 : 1);
    else if (name === "tab") this.#complete();
    else if (name === "backspace" && this.#editor.cursor === 0 && this.#lines.length > 0) {
      this.#setInput(this.#lines.join("\n") + this.#editor.line);
    } else if (EDITING_KEYS.has(name) || (!ctrl && !meta && text === printable(text ?? "")))
      this.#editor.write(text ?? "", key);
  }

  #endPaste(): void {
    const pasted = printable((this.#paste ?? "").replace(/\r\n?/g, "\n"));
    this.#paste = undefined;
    const { line, cursor } = this.#editor;
    this.#setInput([...this.#lines, line.slice(0, cursor) + pasted + line.slice(cursor)].join("\n"));
  }

  #enter(): void {
    const input = this.#input;
    if (input.endsWith("\\")) return this.#setInput(`${input.slice(0, -1)}\n`);
    this.#setInput("");
    if (input.trim() !== "") this.#handlers.submit(input);
  }

  /** A draft that is not from the history stays, so that a slip of the finger loses nothing. */
  #recall(step: number): void {
    if (this.#input !== "" && this.#input !== this.#history[this.#historyAt]) return;
    this.#historyAt = Math.min(Math.max(0, this.#historyAt + step), this.#history.length);
    this.#setInput(this.#history[this.#historyAt] ?? "");
  }

  #complete(): void {
    const start = this.#input;
    const matches = start === "" ? [] : this.#handlers.words().filter((word) => word.startsWith(start));
    if (matches.length === 1) this.#setInput(`${matches[0]} `);
    else if (matches.length > 1) this.print(paint("dim", matches.join("  ")));
  }

  #setInput(text: string): void {
    this.#editor.write(null, { ctrl: true, name: "e" });
    this.#editor.write(null, { ctrl: true, name: "u" });
    this.#lines = text.split("\n");
    const last = this.#lines.pop() ?? "";
    this.#draw();
    this.#editor.write(last);
  }

  #draw(finished: readonly string[] = []): void {
    if (finished.length > 0) {
      // Readline moves up by as many rows as it last drew, so it is left that far below the finished lines.
      const rows = this.#erase();
      process.stdout.write(`${finished.join("\n")}\n${"\n".repeat(rows)}`);
    }
    const hidden = Math.max(0, this.#lines.length - MAX_LIVE_LINES);
    const lines = hidden > 0 ? [paint("dim", `(${hidden} more lines)`), ...this.#lines.slice(hidden)] : this.#lines;
    const input = [...lines, ""].map((line, index) => (index === 0 ? this.#label : "  ") + line);
    this.#editor.setPrompt([...(this.#streamed ? [this.#streamed] : []), ...input].join("\n"));
    this.#editor.prompt(true);
  }

  #erase(): number {
    const { rows } = this.#editor.getCursorPos();
    moveCursor(process.stdout, 0, -rows);
    cursorTo(process.stdout, 0);
    clearScreenDown(process.stdout);
    return rows;
  }
}

function wrap(line: string, columns: number): string[] {
  const rows: string[] = [];
  let row = "";
  let used = 0;
  for (const [word] of line.matchAll(WORD)) {
    const width = word.length + (word.match(WIDE)?.length ?? 0);
    const fits = used + width <= columns || row === "";
    if (!fits) rows.push(row);
    if (fits) [row, used] = [row + word, used + width];
    else [row, used] = word === " " ? ["", 0] : [word, width];
  }
  return [...rows, row];
}
