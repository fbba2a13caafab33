import type { ActorStatus } from "../agent/actors.ts";
import type { PresenceEvent } from "../bus/events.ts";
import type { Status } from "../features/system/presence.ts";
import { SseParser } from "../../common/sse.ts";
import { BorError, messageOf } from "../platform/errors.ts";
import { own } from "../platform/json.ts";
import { didYouMean } from "../platform/nearest.ts";
import { Queue } from "../platform/queue.ts";
import type { Client } from "./client.ts";
import { command } from "./command.ts";
import { requireGateway } from "./connect.ts";
import { printable } from "./output.ts";
import { Screen } from "./tui/screen.ts";
import { Session } from "./tui/session.ts";
import { slashCommands } from "./tui/slash-commands.ts";
import { paint } from "./turn-display.ts";

export default command({
  help: `
Usage: bor tui [--chat ID]

Chats with the running presence of BOR_DATA_DIR. Type /help in it for the commands and keys.

  --chat ID   Resume this chat`,
  options: { chat: { type: "string" } },
  async run({ chat: chatId }) {
    const { client } = await requireGateway();
    if (!process.stdin.isTTY || !process.stdout.isTTY)
      throw new BorError("invalid", "bor tui needs a terminal. In a script, use `bor ask`.");
    await converse(client, chatId);
  },
});

async function converse(client: Client, chatId: string | undefined): Promise<void> {
  const { name, model } = await client.call<Status>("bos://system/presence/status");
  const { actors } = await client.call<{ actors: ActorStatus[] }>("bos://agents/actors/list");
  const events = await client.send({ method: "GET", path: "/api/events?turns=1" });
  let leave = (): void => undefined;
  const left = new Promise<void>((resolve, reject) => {
    leave = resolve;
    for (const ending of ["close", "error"])
      events.on(ending, () => reject(new BorError("unavailable", "The presence has stopped.")));
  });

  const work = new Queue();
  /** In the order typed, and a failure is shown without ending the session. */
  const attempt = (action: () => void | Promise<void>): void => {
    work.run(action).catch((error: unknown) => screen.print(paint("red", printable(messageOf(error)))));
  };
  const screen: Screen = new Screen({
    submit: (text) => attempt(() => submit(text)),
    interrupt: () => (session.isRunning ? attempt(() => session.stop()) : leave()),
    leave: () => leave(),
    words: () => [...Object.keys(commands), ...actors.map((actor) => `@${actor.name}`)],
  });
  const session: Session = new Session(client, screen, actors.find(({ isMain }) => isMain)?.name);
  const commands = slashCommands(session, () => leave());

  function submit(text: string): void | Promise<void> {
    const [, word, argument = ""] = /^(\/[a-z]+)(?:\s(.*))?$/s.exec(text.trim()) ?? [];
    if (word === undefined) return session.say(text);
    screen.remember(text);
    const known = own(commands, word);
    if (!known)
      throw new BorError(
        "invalid",
        `There is no command ${word}.${didYouMean(word, Object.keys(commands))} See /help.`,
      );
    return known.run(argument.trim());
  }

  const parser = new SseParser();
  events.setEncoding("utf8").on("data", (chunk: string) => {
    for (const { event, data } of parser.push(chunk))
      session.hear({ type: event, ...JSON.parse(data) } as PresenceEvent);
  });
  process.once("SIGTERM", () => leave());
  screen.print(`${paint("bold", printable(name))} ${paint("dim", `· ${model ?? "no model yet"} · /help`)}\n`);
  if (chatId !== undefined) attempt(() => session.resume(chatId));
  await left.finally(() => screen.close());
}
