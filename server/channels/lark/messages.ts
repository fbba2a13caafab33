// Lark's `im.message.receive_v1`, as far as we read it, and how it becomes an `Incoming`.
import { objectIn } from "../api-call.ts";
import type { Incoming, IncomingFile } from "../types.ts";

export interface MessageEvent {
  sender: { sender_id?: { open_id?: string }; sender_type: string };
  message: {
    message_id: string;
    chat_id: string;
    chat_type: string;
    message_type: string;
    /** JSON, in the shape of its type. */
    content: string;
    mentions?: { key: string; id: { open_id?: string }; name: string }[];
  };
}

interface PostElement {
  tag: string;
  text?: string;
  href?: string;
  /** A mention's key. */
  user_id?: string;
  image_key?: string;
}

interface Content {
  text?: string;
  title?: string;
  content?: PostElement[][];
  image_key?: string;
  file_key?: string;
  file_name?: string;
}

const READ_TYPES = ["text", "post", "image", "file", "audio", "media"];

/** Gives nothing for a message that is not meant for the bot. */
export function toIncoming({ sender, message }: MessageEvent, botId: string): Incoming | undefined {
  const { message_id: id, message_type: type, mentions = [] } = message;
  const senderId = sender.sender_id?.open_id;
  const isGroup = message.chat_type !== "p2p";
  const names = new Map(mentions.map((each) => [each.key, each.id.open_id === botId ? "" : `@${each.name}`]));
  if (!senderId || sender.sender_type !== "user" || (isGroup && ![...names.values()].includes(""))) return undefined;
  const content: Content = objectIn(message.content);
  const isRead = READ_TYPES.includes(type);
  const text = isRead ? textOf(content).replace(/@_user_\d+/g, (key) => names.get(key) ?? key) : "";
  return {
    id,
    conversation: message.chat_id,
    sender: senderId,
    isGroup,
    text: text.trim(),
    files: isRead ? filesOf(id, type, content) : [],
    problem: isRead ? undefined : `A message of the type "${type}" cannot be read here. Send text, an image or a file.`,
  };
}

function textOf({ text, title, content = [] }: Content): string {
  const wordsOf = ({ tag, text = "", href, user_id = "" }: PostElement): string => {
    if (tag === "at") return user_id;
    if (tag === "code_block") return `\`\`\`\n${text}\n\`\`\``;
    return href && href !== text ? `${text} (${href})` : text;
  };
  return text ?? [...(title ? [title] : []), ...content.map((line) => line.map(wordsOf).join(""))].join("\n");
}

function filesOf(
  messageId: string,
  type: string,
  { image_key, file_key, file_name, content = [] }: Content,
): IncomingFile[] {
  const refOf = (key: string, kind: string): string =>
    `${encodeURIComponent(messageId)}/resources/${encodeURIComponent(key)}?type=${kind}`;
  const isVoice = type === "audio";
  if (file_key) return [{ ref: refOf(file_key, "file"), name: isVoice ? "voice.ogg" : (file_name ?? "file"), isVoice }];
  const keys = [image_key, ...content.flat().map((each) => each.image_key)];
  return keys.flatMap((key) => (key ? { ref: refOf(key, "image"), name: "image.jpg" } : []));
}
