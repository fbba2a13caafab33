import { describeUndo } from "../../features/activity/describe-undo.ts";
import type { UndoResult } from "../../features/activity/outcome.ts";
import type { ChatHit, ChatRow, ChatView } from "../../features/chats/views.ts";
import { BorError } from "../../platform/errors.ts";
import { printable } from "../output.ts";
import { oneLine, paint } from "../turn-display.ts";
import type { Session } from "./session.ts";

interface SlashCommand {
  help: string;
  run(argument: string): void | Promise<void>;
}

const LISTED_CHATS = 15;
const SEARCHED_HITS = 100;
const KEYS = `Enter sends. Alt-Enter, Ctrl-J or a final \\ starts a new line. Up and Down recall, Tab completes.
A message sent during a turn steers it. Ctrl-C stops the turn, and Ctrl-D leaves.`;

export function slashCommands(session: Session, leave: () => void): Record<string, SlashCommand> {
  const { client, screen } = session;
  /** The chats of the last listing, which `/resume 2` counts in. */
  let listed: string[] = [];
  const list = (rows: { id: string; line: string }[]): void => {
    listed = rows.map(({ id }) => id);
    screen.print(
      rows.map(({ line }, index) => `${String(index + 1).padStart(3)}  ${line}`).join("\n") || "No chats found.",
    );
  };
  const recent = async (): Promise<ChatRow[]> =>
    (await client.call<{ chats: ChatRow[] }>("bos://chats/history/list", { limit: LISTED_CHATS })).chats;
  const commands: Record<string, SlashCommand> = {
    "/new": {
      help: "Start a new chat",
      run() {
        session.startNew();
        screen.print(paint("bold", "── New chat ──"));
      },
    },
    "/chats": {
      help: "List the latest chats; /chats WORDS searches them",
      async run(query) {
        if (!query)
          return list(
            (await recent()).map(({ id, title, updatedAt }) => ({
              id,
              line: `${paint("dim", updatedAt.slice(0, 10))}  ${oneLine(title, 60)}`,
            })),
          );
        const { hits } = await client.call<{ hits: ChatHit[] }>("bos://chats/history/search", {
          query,
          limit: SEARCHED_HITS,
        });
        const bestOfEach = hits.filter((hit) => hit === hits.find(({ chatId }) => chatId === hit.chatId));
        list(
          bestOfEach.slice(0, LISTED_CHATS).map(({ chatId, title, excerpt }) => ({
            id: chatId,
            line: `${oneLine(title, 24)}  ${paint("dim", oneLine(excerpt, 100))}`,
          })),
        );
      },
    },
    "/resume": {
      help: "Open a chat by its number in the list or its id; by default the latest",
      async run(choice) {
        const id = choice ? (listed[Number(choice) - 1] ?? choice) : (await recent())[0]?.id;
        if (id === undefined) throw new BorError("not_found", "There is no chat yet.");
        await session.resume(id);
      },
    },
    "/model": {
      help: "Use this model from now on; with no name, the default again",
      run(model) {
        session.model = model || undefined;
        screen.print(paint("dim", `Model: ${model || "the default"}`));
      },
    },
    "/retry": {
      help: "Have the last reply written again",
      run: () => session.begin(`/api/chats/${session.chatId}/regenerate`),
    },
    "/continue": {
      help: "Go on with an interrupted turn",
      run: () => session.begin(`/api/chats/${session.chatId}/continue`),
    },
    "/stop": { help: "Stop the turn", run: () => session.stop() },
    "/undo": {
      help: "Take back what this chat's last turn changed",
      async run() {
        const id = (await client.call<ChatView>("bos://chats/history/get", { id: session.chatId })).messages.at(
          -1,
        )?.turnId;
        if (id === undefined) throw new BorError("not_found", "This chat has no turn yet.");
        screen.print(printable(describeUndo(await client.call<UndoResult>("bos://history/turns/undo", { id }))));
      },
    },
    "/help": {
      help: "Show this",
      run: () =>
        screen.print(
          [...Object.entries(commands).map(([name, { help }]) => `${name.padEnd(11)}${help}`), KEYS].join("\n"),
        ),
    },
    "/quit": { help: "Leave; a running turn goes on", run: leave },
  };
  return commands;
}
