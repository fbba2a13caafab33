// Windows runs a batch file, such as the shim `npx.cmd`, only in cmd.exe, which reads its arguments as a command line.
import { BorError } from "./errors.ts";

export interface Launch {
  program: string;
  args: readonly string[];
  /** The arguments are quoted already. */
  isVerbatim: boolean;
}

/** Windows drops the dots and spaces that end a file's name. */
const BATCH_FILE = /\.(cmd|bat)[.\s]*$/i;
/** No start-up script; extensions on, for `withoutVariables`; `!name!` not expanded; one pair of outer quotes. */
const CMD_FLAGS = ["/d", "/e:on", "/v:off", "/s", "/c"];

/** What to spawn so that `program` gets exactly `args`. */
export function launchOf(
  program: string,
  args: readonly string[],
  { platform, env }: Pick<NodeJS.Process, "platform" | "env">,
): Launch {
  if (platform !== "win32" || !BATCH_FILE.test(program)) return { program, args, isVerbatim: false };
  const line = [program, ...args].map(quoted).join(" ");
  if (/[\r\n]/.test(line)) {
    throw new BorError("invalid", `${program} is a batch file, which cannot take a line break in an argument.`);
  }
  return { program: env.COMSPEC ?? "cmd.exe", args: [...CMD_FLAGS, `"${withoutVariables(line)}"`], isVerbatim: true };
}

/**
 * Quotes survive both readings, cmd.exe's own and that of the shim's `%*`, where a `^` would survive one. A quote inside
 * is doubled, and so are the backslashes before any quote.
 */
function quoted(word: string): string {
  const closed = `${word.replaceAll('"', '""')}"`;
  return `"${closed.replace(/\\+/g, (run, at: number) => (closed[at + run.length] === '"' ? run + run : run))}`;
}

/** `%name%` is expanded even in quotes. An empty slice of `%cd%` after each `%` keeps the two from pairing. */
function withoutVariables(line: string): string {
  return line.replaceAll("%", "%%cd:~,%");
}
