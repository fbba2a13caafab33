// Where the user is: at home, or in a chat. The address holds it, so Back, reloads and bookmarks work.
import { batch, state } from "./kernel/reactive.ts";
import { uncoverChat } from "./windows/store.ts";

const chatInAddress = (): string | undefined => new URLSearchParams(location.hash.slice(1)).get("chat") ?? undefined;

const current = state(chatInAddress());
addEventListener("hashchange", () => current.set(chatInAddress()));

/** `undefined` at home. */
export const currentChatId = current.get;
/** Whether the sidebar lies over the page, on a narrow screen. */
export const isDrawerOpen = state(false);

/** A message that the chat being opened should scroll to. */
export const soughtMessage = state<string>();

export const chatAddress = (chatId: string): string => `#${new URLSearchParams({ chat: chatId }).toString()}`;

/** Without an id it goes home, where the next message starts a new chat. */
export function openChat(chatId?: string, messageId?: string): void {
  if (chatId !== chatInAddress()) history.pushState(null, "", chatId ? chatAddress(chatId) : location.pathname);
  batch(() => {
    current.set(chatId);
    soughtMessage.set(messageId);
    isDrawerOpen.set(false);
    uncoverChat();
  });
}

/** Goes home from a chat that is gone, so that Back does not lead to it. The windows stay as they are. */
export function leaveChat(): void {
  history.replaceState(null, "", location.pathname);
  current.set(undefined);
}
