// What a command prints often holds words of a model, a server or a stranger, which must not steer the terminal.

/** Control characters but tab and newline, and the marks that turn text around. */
// oxlint-disable-next-line no-control-regex -- these are the characters that it finds
const UNPRINTABLE = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

export function printable(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(UNPRINTABLE, "\ufffd");
}

export function print(text: string): void {
  printExactly(printable(text));
}

/** For a program to read. */
export function printExactly(text: string): void {
  process.stdout.write(`${text}\n`);
}

export function printJson(value: unknown): void {
  printExactly(JSON.stringify(value, null, 2));
}

export function printError(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

/** Prints the value under `--json`, and otherwise the words for it. */
export function report(json: boolean | undefined, value: unknown, text: string): void {
  if (json) printJson(value);
  else print(text);
}
