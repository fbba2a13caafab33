import { type ParseArgsConfig, parseArgs } from "node:util";
import { BorError, messageOf } from "../platform/errors.ts";
import { print } from "./output.ts";

type Options = NonNullable<ParseArgsConfig["options"]>;
type Parsed<O extends Options> = ReturnType<typeof parseArgs<{ options: O; allowPositionals: true }>>;

/** Runs a subcommand on its arguments, and gives the exit code if that is not 0. */
export type Command = (args: string[]) => Promise<number | void>;

interface Definition<O extends Options> {
  /** What `--help` prints. */
  help: string;
  options: O;
  /** How many words it takes beside its options; none by default. `bor stop work` must not stop another presence. */
  maxWords?: number;
  run(flags: Parsed<O>["values"], words: string[]): Promise<number | void>;
}

export function command<const O extends Options>(definition: Definition<O>): Command {
  return async (args) => {
    const beforeText = args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
    if (beforeText.includes("--help") || beforeText.includes("-h")) return print(definition.help.trim());
    let parsed: Parsed<O>;
    try {
      parsed = parseArgs({ args, options: definition.options, allowPositionals: true });
    } catch (cause) {
      throw new BorError("invalid", `${messageOf(cause).split(". ")[0]}. See --help.`, { cause });
    }
    const extra = parsed.positionals[definition.maxWords ?? 0];
    if (extra !== undefined) throw new BorError("invalid", `Unexpected argument "${extra}". See --help.`);
    return await definition.run(parsed.values, parsed.positionals);
  };
}
