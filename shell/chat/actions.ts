// How any part of the shell talks to the chat.
import { request } from "../link/api.ts";
import { readFrames } from "../link/sse.ts";
import { currentChatId, openChat } from "../navigation.ts";
import { setDraft } from "./drafts.ts";
import { chatPath } from "./store.ts";

let ownTurnId: string | undefined;

/** Says, once, that this tab started the turn. A quick one may be over before its chat is on screen, and is still live. */
export function takeOwnTurn(turnId: string): boolean {
  if (turnId !== ownTurnId) return false;
  ownTurnId = undefined;
  return true;
}

/** Starts or steers a turn, and gives its chat's id. The turn's events come on the stream that all tabs share. */
export async function startTurn(path: string, body: object): Promise<string> {
  const stop = new AbortController();
  try {
    for await (const frames of readFrames(await request("POST", path, { body, signal: stop.signal }))) {
      const start = frames.find(({ event }) => event === "turn_start");
      if (!start) continue;
      const { chatId, turnId } = JSON.parse(start.data) as { chatId: string; turnId: string };
      ownTurnId = turnId;
      return chatId;
    }
    throw new Error("The connection ended before the message was confirmed. Look at the chat before sending it again.");
  } finally {
    stop.abort();
  }
}

/** Sends a message as the owner and shows its chat: the one named, else the open one, else a new one. */
export async function sendToChat(
  message: string,
  options: { chatId?: string; attachments?: string[] } = {},
): Promise<void> {
  openChat(await startTurn("/api/chat", { message, chatId: currentChatId(), ...options }));
}

/** Puts text in the composer, for the owner to finish and send. */
export function draftInChat(text: string): void {
  openChat(currentChatId());
  setDraft(currentChatId(), text);
}

/** Answers the last message again, in place of its reply. */
export const regenerate = (chatId: string): Promise<string> => startTurn(chatPath(chatId, "regenerate"), {});
