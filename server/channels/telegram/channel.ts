// Telegram, by long polling.
import { s } from "../../bus/schema.ts";
import { sleep, systemClock } from "../../platform/clock.ts";
import { BorError, messageOf, toBorError } from "../../platform/errors.ts";
import { isObject, type JsonObject } from "../../platform/json.ts";
import type { Upload } from "../../platform/multipart.ts";
import { cleanApiBase, readSettings } from "../settings.ts";
import type { Channel, ChannelLink, Outgoing } from "../types.ts";
import { TelegramApi } from "./api.ts";
import { toHtml } from "./html.ts";
import { type Message, toIncoming, type User } from "./messages.ts";

interface Update {
  update_id: number;
  message?: Message;
  edited_message?: Message;
  callback_query?: { id: string; from: User; data?: string };
}

const settingsSchema = s.partial({ tokenEnv: s.string(), apiBase: s.string() });

const UPDATE_KINDS = ["message", "edited_message", "callback_query"];
const POLL_SECONDS = 50;
const POLL_TIMEOUT_MS = (POLL_SECONDS + 15) * 1000;
/** A server that does not hold a poll open would otherwise be asked without pause. */
const SHORTEST_EMPTY_POLL_MS = 500;
/** Telegram keeps an update for a day. After a quiet week its ids start anywhere, and an old offset could hide them. */
const OFFSET_LIFETIME_MS = 2 * 86_400_000;
const MAX_PHOTO_BYTES = 10_000_000;

export function telegram(link: ChannelLink, given: JsonObject): Channel {
  const settings = readSettings(settingsSchema, given, link);
  const { tokenEnv = "TELEGRAM_BOT_TOKEN", apiBase = "https://api.telegram.org" } = settings;
  return new Telegram(link, new TelegramApi(cleanApiBase(apiBase), link.secret(tokenEnv), link.signal));
}

class Telegram implements Channel {
  readonly maxCharacters = 4096;
  readonly hasButtons = true;
  readonly #link: ChannelLink;
  readonly #api: TelegramApi;
  #hasMenu = false;
  #isContested = false;

  constructor(link: ChannelLink, api: TelegramApi) {
    this.#link = link;
    this.#api = api;
  }

  async run(): Promise<void> {
    const bot = await this.#api.call<User>("getMe");
    if (!this.#hasMenu) void this.#setMenu();
    // A quick first poll shows at once that all is well. Against a rival it would succeed too, and hide the conflict.
    for (let timeout = this.#isContested ? POLL_SECONDS : 0; ; timeout = POLL_SECONDS) {
      const updates = await this.#poll(bot, timeout);
      this.#link.connected(`@${bot.username}`);
      for (const update of updates) this.#take(update, bot);
      const last = updates.at(-1);
      if (last) this.#link.cursor.set({ botId: bot.id, offset: last.update_id + 1, atMs: Date.now() });
    }
  }

  async send(conversation: string, message: Outgoing): Promise<string> {
    const parameters = { ...placeOf(conversation), ...contentOf(message), disable_notification: message.isQuiet };
    return String((await this.#api.call<Message>("sendMessage", parameters)).message_id);
  }

  async edit(conversation: string, messageId: string, message: Outgoing): Promise<void> {
    const { chat_id } = placeOf(conversation);
    await this.#api.call("editMessageText", { chat_id, message_id: Number(messageId), ...contentOf(message) });
  }

  async remove(conversation: string, messageId: string): Promise<void> {
    await this.#api.call("deleteMessage", { chat_id: placeOf(conversation).chat_id, message_id: Number(messageId) });
  }

  async showTyping(conversation: string): Promise<void> {
    await this.#api.call("sendChatAction", { ...placeOf(conversation), action: "typing" });
  }

  async download(ref: string, maxBytes: number): Promise<Buffer> {
    const file = await this.#api.call<{ file_path: string }>("getFile", { file_id: ref }).catch((error: unknown) => {
      if (!/too big/i.test(messageOf(error))) throw error;
      throw new BorError("too_large", "Telegram lets a bot fetch files of up to 20 MB. Upload this one in Files.");
    });
    return await this.#api.download(file.file_path, maxBytes);
  }

  /** A picture that Telegram refuses as a photo, as it does a very long one, still goes as a document. */
  async sendFile(conversation: string, file: Upload): Promise<void> {
    const [chat_id, message_thread_id] = conversation.split(":");
    const place = { chat_id, message_thread_id };
    if (/^image\/(jpeg|png|webp)$/.test(file.mimeType) && file.bytes.length <= MAX_PHOTO_BYTES) {
      try {
        return await this.#api.upload("sendPhoto", { ...place, photo: file });
      } catch (error) {
        if (toBorError(error).code !== "invalid") throw error;
      }
    }
    await this.#api.upload("sendDocument", { ...place, document: file });
  }

  async #poll(bot: User, timeout: number): Promise<Update[]> {
    const { cursor, signal } = this.#link;
    const saved = cursor.get();
    const startMs = Date.now();
    const isValid = isObject(saved) && saved.botId === bot.id && startMs < Number(saved.atMs) + OFFSET_LIFETIME_MS;
    const parameters = { offset: isValid ? saved.offset : undefined, timeout, allowed_updates: UPDATE_KINDS };
    try {
      const updates = await this.#api.call<Update[]>("getUpdates", parameters, POLL_TIMEOUT_MS);
      this.#isContested = false;
      const pauseMs = timeout > 0 && updates.length === 0 ? startMs + SHORTEST_EMPTY_POLL_MS - Date.now() : 0;
      if (pauseMs > 0) await sleep(systemClock, Math.min(pauseMs, SHORTEST_EMPTY_POLL_MS), signal);
      return updates;
    } catch (error) {
      this.#isContested = toBorError(error).code === "conflict";
      throw error;
    }
  }

  #take({ message, edited_message, callback_query: press }: Update, bot: User): void {
    const written = message ?? edited_message;
    const incoming = written && toIncoming(written, bot);
    if (incoming) this.#link.receive(incoming);
    if (!press) return;
    this.#link
      .press(String(press.from.id), press.data ?? "")
      .then((text) => this.#api.call("answerCallbackQuery", { callback_query_id: press.id, text }))
      .catch((error: unknown) => this.#warn("A pressed button was not answered", error));
  }

  async #setMenu(): Promise<void> {
    this.#hasMenu = true;
    const commands = this.#link.commands.map(({ name, description }) => ({ command: name, description }));
    await this.#api
      .call("setMyCommands", { commands })
      .catch((error: unknown) => this.#warn("Telegram's menu of commands was not set", error));
  }

  #warn(message: string, cause: unknown): void {
    if (!this.#link.signal.aborted) this.#link.log.warn(message, cause);
  }
}

/** A conversation is a chat's id, or `<chat>:<topic>`. */
function placeOf(conversation: string): { chat_id: number; message_thread_id?: number } {
  const [chat, topic] = conversation.split(":");
  return { chat_id: Number(chat), message_thread_id: topic ? Number(topic) : undefined };
}

function contentOf({ text, spans, buttons }: Outgoing): object {
  const row = buttons?.map(({ label, data }) => ({ text: label, callback_data: data }));
  return {
    ...(spans ? { text: toHtml(spans), parse_mode: "HTML" } : { text }),
    link_preview_options: { is_disabled: true },
    reply_markup: row && { inline_keyboard: [row] },
  };
}
