// Lark and Feishu, over the long connection, which needs no public address.
import { s } from "../../bus/schema.ts";
import type { JsonObject } from "../../platform/json.ts";
import { cleanApiBase, readSettings } from "../settings.ts";
import type { Channel, ChannelLink, Outgoing, OutgoingFile } from "../types.ts";
import { LarkApi } from "./api.ts";
import { toCard } from "./card.ts";
import { listen } from "./connection.ts";
import { type MessageEvent, toIncoming } from "./messages.ts";

interface PressEvent {
  operator?: { open_id?: string };
  action?: { value?: { data?: unknown } };
}

interface Envelope {
  header?: { event_type?: string };
  event?: unknown;
}

const text = s.string();
const settingsSchema = s.partial({ appId: text, appIdEnv: text, appSecretEnv: text, apiBase: text });

const MAX_IMAGE_BYTES = 10_000_000;

export function lark(link: ChannelLink, given: JsonObject): Channel {
  const settings = readSettings(settingsSchema, given, link);
  const {
    appIdEnv = "LARK_APP_ID",
    appSecretEnv = "LARK_APP_SECRET",
    apiBase = "https://open.larksuite.com",
  } = settings;
  const app = { appId: settings.appId?.trim() || link.secret(appIdEnv), appSecret: link.secret(appSecretEnv) };
  return new Lark(link, new LarkApi({ ...app, base: cleanApiBase(apiBase), signal: link.signal }));
}

class Lark implements Channel {
  /** A card may have 30 KB, and a character may take seven bytes of that. */
  readonly maxCharacters = 3500;
  readonly hasButtons = true;
  readonly #link: ChannelLink;
  readonly #api: LarkApi;

  constructor(link: ChannelLink, api: LarkApi) {
    this.#link = link;
    this.#api = api;
  }

  async run(): Promise<void> {
    const { bot } = await this.#api.call<{ bot: { open_id: string; app_name?: string } }>("GET", "/bot/v3/info");
    await listen(await this.#api.endpoint(), this.#link, {
      onOpen: () => this.#link.connected(bot.app_name),
      onEvent: (envelope) => this.#take(envelope, bot.open_id),
    });
  }

  send(conversation: string, message: Outgoing): Promise<string> {
    return this.#create(conversation, { type: "interactive", content: toCard(message), uuid: message.key });
  }

  async edit(_conversation: string, messageId: string, message: Outgoing): Promise<void> {
    const content = JSON.stringify(toCard(message));
    await this.#api.call("PATCH", `/im/v1/messages/${encodeURIComponent(messageId)}`, { content });
  }

  download(ref: string, maxBytes: number): Promise<Buffer> {
    return this.#api.download(`/im/v1/messages/${ref}`, maxBytes);
  }

  async sendFile(conversation: string, file: OutgoingFile): Promise<void> {
    const isImage = /^image\/(jpeg|png|webp|gif)$/.test(file.mimeType) && file.bytes.length <= MAX_IMAGE_BYTES;
    const { data } = await (isImage
      ? this.#api.upload<{ data: object }>("/im/v1/images", { image_type: "message", image: file })
      : this.#api.upload<{ data: object }>("/im/v1/files", { file_type: "stream", file_name: file.name, file }));
    await this.#create(conversation, { type: isImage ? "image" : "file", content: data, uuid: file.key });
  }

  /** A conversation is a chat's id, or the open id of an owner who has not written yet. Lark knows a `uuid` for an hour. */
  async #create(conversation: string, message: { type: string; content: object; uuid: string }): Promise<string> {
    const { type, content, uuid } = message;
    const path = `/im/v1/messages?receive_id_type=${conversation.startsWith("ou_") ? "open_id" : "chat_id"}`;
    const body = { receive_id: conversation, msg_type: type, content: JSON.stringify(content), uuid };
    return (await this.#api.call<{ data: { message_id: string } }>("POST", path, body)).data.message_id;
  }

  async #take({ header, event }: Envelope, botId: string): Promise<object | undefined> {
    if (header?.event_type === "card.action.trigger") {
      const { operator, action } = event as PressEvent;
      const content = await this.#link.press(operator?.open_id ?? "", String(action?.value?.data));
      return { toast: { type: "info", content } };
    }
    const incoming = header?.event_type === "im.message.receive_v1" && toIncoming(event as MessageEvent, botId);
    if (incoming) this.#link.receive(incoming);
    return undefined;
  }
}
