import { fstatSync } from "node:fs";
import type { TurnEvent } from "../agent/events.ts";
import { BorError } from "../platform/errors.ts";
import { readBody } from "../platform/read-body.ts";
import { decodeText } from "../platform/text.ts";
import { Questions } from "./ask-questions.ts";
import type { Client } from "./client.ts";
import { command } from "./command.ts";
import { withPresence } from "./connect.ts";
import { print, printError, printExactly, printJson } from "./output.ts";
import { TurnDisplay } from "./turn-display.ts";

type Done = Extract<TurnEvent, { type: "done" }>;

const PIPED = "The piped input";
const MAX_PIPED_BYTES = 8 * 1024 * 1024;
/** A program that spawns us often leaves its end of stdin open, and never writes. A shell's pipe is waited for. */
const SILENT_PARENT_MS = 1000;

export default command({
  help: `
Usage: bor ask [--model M] [--agent A] [--chat ID] [--allow TOOL] [--json] [TEXT]

Runs one turn, with or without a running presence. Piped input is appended to TEXT. The reply goes to stdout, and
progress to stderr if that is a terminal. Exits 1 unless the model answered.

  --model M     <provider>/<id>, for this turn; also BOR_MODEL
  --agent A     The agent to run
  --chat ID     Continue this chat, or start it under this id
  --allow TOOL  Let a tool or URI run without asking; repeat it, or separate names by commas
  --json        Print {chatId, turnId, text, reason, usage, error}`,
  options: {
    model: { type: "string" },
    agent: { type: "string" },
    chat: { type: "string" },
    allow: { type: "string", multiple: true },
    json: { type: "boolean" },
  },
  maxWords: Infinity,
  async run({ model = process.env.BOR_MODEL || undefined, agent, chat: chatId, allow, json = false }, words) {
    const typed = words.join(" ");
    const piped = await readPiped({ isOptional: typed !== "" });
    if (typed.trim() === "" && piped === "")
      throw new BorError("invalid", "Give a message, or pipe one in. See --help.");
    const body = {
      ...(typed && piped ? { message: `${typed}\n\n${piped}`, typed } : { message: typed || piped }),
      chatId,
      model,
      agent,
      allow: allow?.flatMap((names) => names.split(",").map((name) => name.trim())),
      unattended: !process.stderr.isTTY,
    };
    return await withPresence((client) => ask(client, body, json));
  },
});

async function readPiped({ isOptional }: { isOptional: boolean }): Promise<string> {
  const kind = fstatSync(0);
  if (kind.isCharacterDevice()) return "";
  if (isOptional && kind.isSocket() && !(await saysSomething(process.stdin))) {
    printError("bor: nothing came on stdin within a second, so the message goes without it.");
    return "";
  }
  const text = process.stdin.readableEnded
    ? ""
    : decodeText(await readBody(process.stdin, MAX_PIPED_BYTES, PIPED), PIPED);
  return text.trim() === "" ? "" : text.trimEnd();
}

function saysSomething(input: NodeJS.ReadStream): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(() => setImmediate(resolve, false), SILENT_PARENT_MS);
    input.once("readable", () => {
      clearTimeout(timer);
      resolve(true);
    });
  });
}

async function ask(client: Client, body: object, asJson: boolean): Promise<number> {
  const isLive = process.stdout.isTTY && !asJson;
  const screen = terminalDisplay(isLive);
  const questions = new Questions(client);
  let ids = {};
  let reply = "";
  let isStepOver = false;
  for await (const frame of client.events({ method: "POST", path: "/api/chat", body })) {
    const event = { type: frame.event, ...JSON.parse(frame.data) } as TurnEvent;
    screen.display.show(event);
    if (event.type === "turn_start") {
      ids = { chatId: event.chatId, turnId: event.turnId };
      stopOnSignal(client, event.chatId);
    } else if (event.type === "text") {
      reply = (isStepOver ? "" : reply) + event.delta;
      isStepOver = false;
    } else if (event.type === "approval") questions.add(event);
    else if (event.type === "tool_result") {
      isStepOver = true;
      questions.withdraw(event.callId);
      if (event.error?.code === "denied" && !process.stderr.isTTY) printError(`bor: ${event.error.message}`);
    } else if (event.type === "done") {
      screen.endLine();
      const { type: _type, ...ending } = event;
      if (asJson) printJson({ ...ids, text: reply, ...ending });
      else if (!isLive && reply !== "") printExactly(reply.replace(/\n$/, ""));
      return exitCodeFor(event);
    }
  }
  throw new BorError("unavailable", "The presence stopped before it answered.");
}

function terminalDisplay(isLive: boolean): { display: TurnDisplay; endLine: () => void } {
  let isMidLine = false;
  const endLine = (): void => {
    if (isMidLine) print("");
    isMidLine = false;
  };
  const display = new TurnDisplay({
    text(piece) {
      if (!isLive) return;
      process.stdout.write(piece);
      isMidLine = !piece.endsWith("\n");
    },
    progress(line) {
      endLine();
      if (process.stderr.isTTY) process.stderr.write(`${line}\n`);
    },
  });
  return { display, endLine };
}

/** A turn outlives its connection, so leaving would not end it. A second signal ends this process as usual. */
function stopOnSignal(client: Client, id: string): void {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.once(signal, () => void client.call("bos://chats/turn/stop", { id }).catch(() => process.exit(1)));
  }
}

function exitCodeFor({ reason, error, cutShort }: Done): number {
  if (cutShort) printError("bor: the model's output limit cut the reply short.");
  if (reason === "answered") return 0;
  printError(`bor: ${error?.message ?? "The turn was stopped."}`);
  return 1;
}
