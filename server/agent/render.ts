// Turns stored passages into messages for a model. The same passage and view always give the same bytes.
import type { Message, ToolCall, ToolMessage } from "../providers/types.ts";
import type { Passage } from "./chat.ts";
import { READ_RESULT } from "./rights.ts";
import { clip, estimateTokens, messageTokens } from "./tokens.ts";
import type { AssistantEntry, UserEntry } from "./transcript.ts";

export interface View {
  /** Differs whenever another field does. */
  key: string;
  actor: string;
  epoch: number;
  messageBytes: number;
  resultBytes: number;
  /** For all results of one step together. */
  stepBytes: number;
}

export interface Rendered {
  /** The view's. */
  key: string;
  messages: Message[];
  tokens: number;
  /** Whether some text was left out, and so points to the reader. */
  isCut: boolean;
}

export interface RenderedSummary {
  message: Message;
  tokens: number;
}

const TRIMMED_RESULT_BYTES = 400;
const MEDIA_GONE = "\n[An image or PDF here is no longer shown.]";
export const NO_RESULT = "The turn was interrupted here. The call may or may not have run: check before you repeat it.";

export function rendered(passage: Passage, view: View): Rendered {
  if (passage.rendered?.key !== view.key) {
    const { message } = passage;
    const whole = message.type === "user" ? [fromUser(message, view)] : fromAssistant(message, passage, view);
    const messages = passage.trimmed ? whole.map(withoutMedia) : whole;
    const tokens = messages.reduce((sum, each) => sum + messageTokens(each), 0);
    passage.rendered = {
      key: view.key,
      messages,
      tokens,
      isCut: messages.some(({ text }) => text.includes(READ_RESULT)),
    };
  }
  return passage.rendered;
}

export function renderSummary(summary: string, maxBytes: number): RenderedSummary {
  const text = `<context>\nA summary of this chat's earlier part:\n${clip(summary, maxBytes)}\n</context>`;
  return { message: { role: "user", text }, tokens: estimateTokens(text) };
}

function withoutMedia(message: Message): Message {
  return message.role !== "assistant" && message.media
    ? { ...message, text: message.text + MEDIA_GONE, media: undefined }
    : message;
}

function fromUser(entry: UserEntry, view: View): Message {
  const isCurrent = entry.added?.epoch === view.epoch && entry.actor === view.actor;
  const notes = [...(entry.notes ?? []), ...(isCurrent ? (entry.added?.notes ?? []) : [])];
  const context = notes.length > 0 ? `\n\n<context>\n${clip(notes.join("\n"), view.resultBytes)}\n</context>` : "";
  const text = readable(entry.text, { id: entry.id, maxBytes: view.messageBytes, view }) + context;
  return { role: "user", text, media: entry.media };
}

function fromAssistant({ text, reasoning, calls, replay }: AssistantEntry, passage: Passage, view: View): Message[] {
  if (!calls?.length) return text.trim() === "" ? [] : [{ role: "assistant", text, reasoning, replay }];
  const maxBytes = passage.trimmed === "output" ? TRIMMED_RESULT_BYTES : fairShare(passage, view);
  // Every call is paired here, so that no stop, crash or full disk can leave a chat that providers refuse.
  const paired = ({ id, name }: ToolCall): ToolMessage => {
    const result = passage.results.find(({ callId }) => callId === id);
    const base = { role: "tool", callId: id, name, ok: result?.ok ?? false } as const;
    if (!result) return { ...base, text: NO_RESULT };
    return { ...base, text: readable(result.text, { id, maxBytes, view }), media: result.media };
  };
  return [{ role: "assistant", text, reasoning, calls, replay }, ...calls.map(paired)];
}

/** The size above which this step's results are cut: short ones stay whole, and the long ones share what is left. */
function fairShare({ results }: Passage, { resultBytes, stepBytes }: View): number {
  const sizes = results.map(({ text }) => Buffer.byteLength(text)).sort((a, b) => a - b);
  let left = stepBytes;
  for (const [index, size] of sizes.entries()) {
    const share = Math.min(resultBytes, Math.floor(left / (sizes.length - index)));
    if (size > share) return Math.max(share, TRIMMED_RESULT_BYTES);
    left -= size;
  }
  return resultBytes;
}

function readable(text: string, { id, maxBytes, view }: { id: string; maxBytes: number; view: View }): string {
  return clip(text, maxBytes, (from, to) => {
    const input = JSON.stringify({ id, offset: from, maxBytes: Math.floor(view.resultBytes * 0.8) });
    return `\n[${to - from} characters left out. To read on, call ${READ_RESULT} with ${input}]\n`;
  });
}
