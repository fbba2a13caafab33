import { createInterface } from "node:readline";
import { Writable } from "node:stream";
import { BorError } from "../platform/errors.ts";
import { printable } from "./output.ts";

/** Reads one line from the terminal on stdin. Throws `cancelled` on Ctrl-C or Ctrl-D. */
export async function askLine(question: string, { isHidden = false } = {}): Promise<string> {
  const output = isHidden ? new Writable({ write: (_chunk, _encoding, done) => done() }) : process.stderr;
  const terminal = createInterface({ input: process.stdin, output, terminal: true });
  if (isHidden) process.stderr.write(printable(question));
  const answer = await new Promise<string | void>((resolve) =>
    terminal.once("close", resolve).question(printable(question), resolve),
  );
  terminal.close();
  if (isHidden || answer === undefined) process.stderr.write("\n");
  if (answer === undefined) throw new BorError("cancelled", "Cancelled. Nothing was changed.");
  return answer;
}

export async function confirm(question: string, { byDefault = false } = {}): Promise<boolean> {
  const answer = (await askLine(`${question} ${byDefault ? "[Y/n]" : "[y/N]"} `)).trim();
  return answer === "" ? byDefault : /^y(es)?$/i.test(answer);
}
