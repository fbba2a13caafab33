// Builds request bodies. A message is serialised once, so a long chat costs a copy for each step, and its bytes are
// the same each time, which is what a provider's cache needs.
import type { Media } from "../../bus/service.ts";
import { isObject, type JsonObject, parseJson } from "../../platform/json.ts";
import { rememberLast } from "../../platform/remember-last.ts";
import type { ModelCall } from "../provider.ts";
import type { AssistantMessage, Message, ToolCall, ToolMessage, ToolSpec, UserMessage } from "../types.ts";

/** How a protocol spells a chat. Each function gives any number of wire messages. */
export interface Encoding {
  /** The body's key for the list of messages. */
  key: string;
  /** Messages that go before the chat's own. */
  opening?(system: string): object[];
  user(message: UserMessage, call: ModelCall): object[];
  assistant(message: AssistantMessage, call: ModelCall): object[];
  /** All the results of one step. */
  results(messages: readonly ToolMessage[], call: ModelCall): object[];
  tools(tools: readonly ToolSpec[]): object[];
}

/** The wire form of the messages that a chat sent last. Its next request mostly adds to them. */
interface Sent {
  /** The protocol and model that it was made for. */
  target: string;
  messages: Message[];
  /** Longer than `size`, so that it can grow in place. */
  bytes: Buffer;
  size: number;
}

/** By the first message. */
const sentBefore = new WeakMap<Message, Sent>();
const LONE_SURROGATE = /\p{Surrogate}/gu;
const GROWTH = 1.5;
const NO_BYTES = Buffer.alloc(0);
const CLOSING = Buffer.from("]}");

/** `fields`, then the tools, then the messages. */
export function requestBody(call: ModelCall, encoding: Encoding, fields: JsonObject): Buffer {
  const { bytes: head, hasMessage } = headFor(encoding, toJson(fields), call.tools, call.system);
  const { bytes, size } = messagesFor(call, encoding);
  return Buffer.concat([head, bytes.subarray(hasMessage ? 0 : 1, size), CLOSING]);
}

const headFor = rememberLast((encoding: Encoding, fields: string, tools: readonly ToolSpec[], system: string) => {
  const listed = tools.length > 0 ? `,"tools":${toolsFor(encoding, tools)}` : "";
  const opening = items((system && encoding.opening?.(system)) || []);
  const head = `${fields.slice(0, -1)}${listed},"${encoding.key}":[${opening.slice(1)}`;
  return { bytes: Buffer.from(head), hasMessage: opening !== "" };
});

const toolsFor = rememberLast((encoding: Encoding, tools: readonly ToolSpec[]) => toJson(encoding.tools(tools)));

function messagesFor(call: ModelCall, encoding: Encoding): Sent {
  const { messages, endpoint } = call;
  const [first] = messages;
  const target = `${endpoint.protocol} ${endpoint.name}/${call.model}`;
  let sent = first && sentBefore.get(first);
  if (sent?.target !== target || !goesOn(sent.messages, messages))
    sent = { target, messages: [], bytes: NO_BYTES, size: 0 };
  const added = messages.slice(sent.messages.length);
  extend(sent, encodeAll(added, call, encoding));
  for (const message of added) sent.messages.push(message);
  if (first) sentBefore.set(first, sent);
  return sent;
}

/** The results of one step are spelt together, so none may be added to a step that was sent. */
function goesOn(earlier: readonly Message[], messages: readonly Message[]): boolean {
  for (let index = 0; index < earlier.length; index++) if (earlier[index] !== messages[index]) return false;
  return earlier.at(-1)?.role !== "tool" || messages[earlier.length]?.role !== "tool";
}

function extend(sent: Sent, text: string): void {
  const size = sent.size + Buffer.byteLength(text);
  if (size > sent.bytes.length) {
    const larger = Buffer.allocUnsafe(Math.ceil(size * GROWTH));
    sent.bytes.copy(larger, 0, 0, sent.size);
    sent.bytes = larger;
  }
  sent.size += sent.bytes.write(text, sent.size);
}

function encodeAll(messages: readonly Message[], call: ModelCall, encoding: Encoding): string {
  let text = "";
  const results: ToolMessage[] = [];
  for (const [index, message] of messages.entries()) {
    if (message.role === "user") text += items(encoding.user(message, call));
    else if (message.role === "tool") {
      results.push(message);
      if (messages[index + 1]?.role !== "tool") text += items(encoding.results(results.splice(0), call));
    } else if (message.text.trim() || message.calls?.length) {
      // Several providers refuse a chat that holds an empty reply, so one is left out.
      text += items(encoding.assistant(message, call));
    }
  }
  return text;
}

/** Each with a comma before it. */
function items(values: readonly object[]): string {
  return values.length > 0 ? `,${toJson(values).slice(1, -1)}` : "";
}

/** Half an emoji, left by a cut, makes JSON that providers refuse for as long as it is in the chat. */
function toJson(value: object): string {
  const json = JSON.stringify(value);
  if (!json.includes("\\ud")) return json;
  return JSON.stringify(value, (_key, item) =>
    typeof item === "string" ? item.replace(LONE_SURROGATE, "\ufffd") : item,
  );
}

/** A past call's arguments. Broken ones go back as `{}`, which every server parses; the result says what was wrong. */
export function argumentsOf(call: ToolCall): JsonObject {
  try {
    const value = parseJson(call.arguments, "A call");
    return isObject(value) ? value : {};
  } catch {
    return {};
  }
}

/** A model can call a tool by a name that its own provider then refuses to read back. */
export function nameOf({ name }: { name: string }): string {
  return name.replace(/[^\w-]/g, "_").slice(0, 64) || "unnamed";
}

export function textOf({ text }: UserMessage | ToolMessage): string {
  return text.trim() === "" ? "(empty)" : text;
}

export function isPdf({ mimeType }: Media): boolean {
  return mimeType === "application/pdf";
}

export function dataUrl({ mimeType, base64 }: Media): string {
  return `data:${mimeType};base64,${base64}`;
}

/** For protocols whose tool results hold only text: their media, as a message to follow them. */
export function mediaAfter(results: readonly ToolMessage[]): UserMessage[] {
  const media = results.flatMap((result) => result.media ?? []);
  return media.length > 0 ? [{ role: "user", text: "The files from the tool results above:", media }] : [];
}

/** What this model stored with an earlier reply. */
export function replayOf<Data>({ replay }: AssistantMessage): Data | undefined {
  return replay?.data as Data | undefined;
}

export function functionTools(tools: readonly ToolSpec[]): object[] {
  return tools.map(({ name, description, input }) => ({
    type: "function",
    function: { name, description, parameters: input },
  }));
}
