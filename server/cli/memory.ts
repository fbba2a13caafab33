import { MAX_MEMORY_LENGTH, type Memory, type MemoryStatus } from "../features/memory/memory.ts";
import { BorError } from "../platform/errors.ts";
import { command } from "./command.ts";
import { withPresence } from "./connect.ts";
import { report } from "./output.ts";
import { oneLine } from "./turn-display.ts";

function statusLines({ actor, memories, profile, waiting, unread, file }: MemoryStatus): string[] {
  return [
    `Actor:    ${actor}`,
    `Memories: ${memories}, of which ${profile} in the profile`,
    `Waiting:  ${waiting} to keep or drop, ${unread} messages to learn from`,
    `File:     ${file}`,
  ];
}

function memoryLines({ memories }: { memories: Memory[] }): string[] {
  if (memories.length === 0) return ["No memory matches."];
  return memories.map(
    ({ id, updatedAt, text }) => `${id}  ${updatedAt.slice(0, 10)}  ${oneLine(text, MAX_MEMORY_LENGTH)}`,
  );
}

export default command({
  help: `
Usage: bor memory status [--actor NAME] [--json]
       bor memory recall QUERY [--actor NAME] [--as-of DATE] [--json]

Counts an actor's memories, or searches them, best first. --as-of searches what held on that date.`,
  options: { json: { type: "boolean" }, actor: { type: "string" }, "as-of": { type: "string" } },
  maxWords: Infinity,
  async run({ json, actor, "as-of": asOf }, [action = "status", ...words]) {
    async function show<Result>(input: object, lines: (result: Result) => string[]): Promise<void> {
      const result = await withPresence((client) => client.call<Result>(`bos://memory/mos/${action}`, input));
      report(json, result, lines(result).join("\n"));
    }
    if (action === "status") return await show({ actor }, statusLines);
    if (action !== "recall") throw new BorError("invalid", "Choose status or recall. See --help.");
    if (words.length === 0) throw new BorError("invalid", "Say what to look for, as in `bor memory recall birthday`.");
    await show({ query: words.join(" "), actor, as_of: asOf }, memoryLines);
  },
});
