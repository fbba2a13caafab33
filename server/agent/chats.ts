import { BorError } from "../platform/errors.ts";
import { Pace } from "../platform/pace.ts";
import { Chat } from "./chat.ts";
import { ChatList, type ListedChat } from "./chat-list.ts";
import type { ChatStore } from "./chat-store.ts";
import { Draft } from "./drafts.ts";
import { type Entry, type Header, rewindFilter } from "./transcript.ts";
import type { AgentKernel } from "./types.ts";

interface Slot {
  chat: Chat;
  loaded: Promise<void>;
  users: number;
  characters: number;
}

const CHAT_ID = /^\w[\w.:@+-]{0,127}$/;
const MAX_IDLE_CHATS = 32;
const MAX_IDLE_CHARACTERS = 16_000_000;

export function checkChatId(chatId: string): void {
  if (CHAT_ID.test(chatId)) return;
  throw new BorError(
    "invalid",
    "A chat's id has at most 128 letters, digits and _ . : @ + -, and starts with a letter or digit.",
  );
}

/** All chats. Those used last stay in memory, within a bound. */
export class Chats {
  readonly #kernel: AgentKernel;
  readonly #store: ChatStore;
  readonly #list: ChatList;
  /** The least recently used comes first. */
  readonly #slots = new Map<string, Slot>();

  constructor(kernel: AgentKernel, store: ChatStore) {
    this.#kernel = kernel;
    this.#store = store;
    this.#list = new ChatList(kernel);
  }

  /** Everyone who works on a chat at the same time gets the same object. */
  async use<T>(chatId: string, work: (chat: Chat) => T | Promise<T>): Promise<T> {
    const slot = this.#slots.get(chatId) ?? this.#open(chatId);
    this.#slots.delete(chatId);
    this.#slots.set(chatId, slot);
    slot.users++;
    try {
      await slot.loaded;
      return await work(slot.chat);
    } finally {
      if (--slot.users === 0) this.#rest(slot);
    }
  }

  /** Absent for a chat that has no message yet. */
  async headerOf(chatId: string): Promise<Header | undefined> {
    return this.#slots.get(chatId)?.chat.header ?? (await this.use(chatId, ({ header }) => header));
  }

  /** The whole transcript. `withHidden` adds what an edit has replaced. */
  async *newestFirst(chatId: string, { withHidden = false } = {}): AsyncGenerator<Entry> {
    checkChatId(chatId);
    const isLive = rewindFilter();
    const pace = new Pace();
    for await (const entry of this.#store.newestFirst(chatId)) {
      if (withHidden || isLive(entry)) yield entry;
      if (pace.isDue()) await pace.rest();
    }
  }

  /** Every turn that the chat ever held, those that an edit has hidden too. */
  async turnIds(chatId: string): Promise<string[]> {
    const ids = new Set<string>();
    try {
      for await (const entry of this.newestFirst(chatId, { withHidden: true })) {
        if (entry.type === "user") ids.add(entry.turnId);
      }
    } catch (error) {
      this.#kernel.log.warn(`Not all turns of the chat ${chatId} could be read`, error);
    }
    return [...ids];
  }

  /** Newest first, hidden ones too. A damaged chat is left out, and named in the log. */
  async list(): Promise<ListedChat[]> {
    const pace = new Pace();
    const listed = await this.#list.rows();
    const rows: ListedChat[] = [];
    for (const id of await this.#store.ids()) {
      const open = this.#slots.get(id)?.chat;
      const row = open?.header ? rowOf(open) : (listed.get(id) ?? (await this.#relist(id)));
      if (row) rows.push(row);
      if (pace.isDue()) await pace.rest();
    }
    return rows.sort((a, b) => Number(a.updatedAt < b.updatedAt) - Number(a.updatedAt > b.updatedAt));
  }

  /** Call after a change that the list shows. */
  noteChange(chat: Chat): void {
    if (chat.header) this.#list.put(rowOf(chat));
  }

  /** Also removes a chat that is too damaged to load. Gives whether there was one. */
  async remove(chatId: string): Promise<boolean> {
    if (!(await this.#store.ids()).includes(chatId)) return false;
    const chat = this.#slots.get(chatId)?.chat ?? new Chat(chatId, this.#store);
    await chat.remove();
    this.#slots.delete(chatId);
    new Draft(this.#kernel, chat).discard();
    await this.#list.remove(chatId);
    return true;
  }

  #open(chatId: string): Slot {
    checkChatId(chatId);
    const chat = new Chat(chatId, this.#store);
    return { chat, loaded: chat.load().then(() => this.#recover(chat)), users: 0, characters: 0 };
  }

  async #recover(chat: Chat): Promise<void> {
    if (!chat.header) return;
    const isStored = async (messageId: string): Promise<boolean> => {
      for await (const entry of this.newestFirst(chat.id, { withHidden: true })) {
        if (entry.type === "assistant" && entry.id === messageId) return true;
      }
      return false;
    };
    await new Draft(this.#kernel, chat)
      .recover(isStored)
      .catch((error: unknown) => this.#kernel.log.warn(`The unfinished reply of ${chat.id} was not restored`, error));
  }

  async #relist(chatId: string): Promise<ListedChat | undefined> {
    try {
      return await this.use(chatId, (chat) => {
        this.noteChange(chat);
        return chat.header && rowOf(chat);
      });
    } catch (error) {
      this.#kernel.log.warn(`The chat ${chatId} is not listed`, error);
      return undefined;
    }
  }

  #rest(slot: Slot): void {
    if (this.#slots.get(slot.chat.id) !== slot) return;
    if (!slot.chat.header) return void this.#slots.delete(slot.chat.id);
    slot.characters = slot.chat.characters;
    const idle = [...this.#slots.values()].filter(({ users }) => users === 0);
    let characters = idle.reduce((sum, each) => sum + each.characters, 0);
    for (const [index, oldest] of idle.entries()) {
      if (idle.length - index <= MAX_IDLE_CHATS && characters <= MAX_IDLE_CHARACTERS) break;
      this.#slots.delete(oldest.chat.id);
      characters -= oldest.characters;
    }
  }
}

function rowOf(chat: Chat): ListedChat {
  const { title, actor, createdAt, hidden, parentId } = chat.existing();
  return {
    id: chat.id,
    title,
    actor,
    createdAt,
    updatedAt: chat.passages.at(-1)?.message.at ?? createdAt,
    hidden,
    parentId,
  };
}
