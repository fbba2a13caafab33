// The `bor` command. It loads only the subcommand that it needs.
import { version } from "../package.json";
import { COMMANDS } from "./cli/commands.ts";
import { print, printError } from "./cli/output.ts";
import { BorError, errnoOf, toBorError } from "./platform/errors.ts";
import { own } from "./platform/json.ts";
import { didYouMean } from "./platform/nearest.ts";

async function main([name = "--help", ...args]: string[]): Promise<number | void> {
  if (name === "--version" || name === "-v") return print(version);
  if (name === "--help" || name === "-h" || name === "help") {
    const rows = Object.entries(COMMANDS).map(([command, { summary }]) => `  ${command.padEnd(11)}${summary}`);
    return print(`Usage: bor COMMAND [--help]\n\n${rows.join("\n")}\n\nBOR_DATA_DIR names the presence's folder.`);
  }
  const entry = own(COMMANDS, name);
  if (!entry)
    throw new BorError(
      "invalid",
      `There is no command "${name}".${didYouMean(name, Object.keys(COMMANDS))} See bor --help.`,
    );
  return await (await entry.load()).default(args);
}

/** Exits once all output is written, whatever an extension has left running. */
function exit(code: number): void {
  process.stdout.write("", () => process.stderr.write("", () => process.exit(code)));
}

process.stdout.on("error", (error) => {
  // A reader that left, as `head` does, is no fault of ours.
  if (errnoOf(error) !== "EPIPE") throw error;
});

main(process.argv.slice(2)).then(
  (code) => exit(code ?? 0),
  (error: unknown) => {
    printError(`bor: ${toBorError(error).message}`);
    exit(1);
  },
);
