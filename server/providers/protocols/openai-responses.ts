// OpenAI's Responses API, used without its server-side storage: each request carries the whole chat.
import type { Media } from "../../bus/service.ts";
import { isObject, type JsonObject } from "../../platform/json.ts";
import { declined, providerFault } from "../faults.ts";
import type { ModelCall, ReplyWriter, ReportedUsage } from "../provider.ts";
import type { UserMessage } from "../types.ts";
import { bearer, requestStream } from "./http.ts";
import {
  argumentsOf,
  dataUrl,
  type Encoding,
  isPdf,
  mediaAfter,
  nameOf,
  replayOf,
  requestBody,
  textOf,
} from "./wire.ts";

export { generateImage, listModels } from "./openai-common.ts";

interface Item {
  type: string;
  id?: string;
  name?: string;
  arguments?: string;
  summary?: unknown[];
  encrypted_content?: string;
  phase?: string;
}

interface Outcome {
  error?: unknown;
  incomplete_details?: { reason?: string };
  usage?: {
    input_tokens: number;
    output_tokens: number;
    input_tokens_details?: { cached_tokens?: number; cache_write_tokens?: number };
  };
}

interface Event {
  type: string;
  /** Items are told apart by position, because some gateways give one item a new id in each event. */
  output_index?: number;
  summary_index?: number;
  delta?: string;
  item?: Item;
  response?: Outcome;
}

interface Replay {
  reasoning: Item[];
  phase?: string;
}

const mediaPart = (media: Media): object =>
  isPdf(media)
    ? { type: "input_file", filename: media.name ?? "document.pdf", file_data: dataUrl(media) }
    : { type: "input_image", detail: "auto", image_url: dataUrl(media) };

const userItem = (message: UserMessage): object => ({
  role: "user",
  content: [{ type: "input_text", text: textOf(message) }, ...(message.media ?? []).map(mediaPart)],
});

const encoding: Encoding = {
  key: "input",
  user: (message) => [userItem(message)],
  assistant(message) {
    const { reasoning = [], phase } = replayOf<Replay>(message) ?? {};
    const calls = (message.calls ?? []).map((call) => ({
      type: "function_call",
      call_id: call.id,
      name: nameOf(call),
      arguments: JSON.stringify(argumentsOf(call)),
    }));
    return [
      ...reasoning,
      ...(message.text.trim() ? [{ role: "assistant", content: message.text, phase }] : []),
      ...calls,
    ];
  },
  results: (results) => [
    ...results.map((result) => ({ type: "function_call_output", call_id: result.callId, output: textOf(result) })),
    ...mediaAfter(results).map(userItem),
  ],
  tools: (tools) =>
    tools.map(({ name, description, input }) => ({
      type: "function",
      name,
      description,
      parameters: input,
      strict: false,
    })),
};

function fieldsOf({ model, system, effort, plain, limitsOutput, maxOutputTokens }: ModelCall): JsonObject {
  return {
    model,
    stream: true,
    store: false,
    ...(!plain && { include: ["reasoning.encrypted_content"] }),
    ...(limitsOutput && { max_output_tokens: maxOutputTokens }),
    ...(effort && {
      reasoning: effort === "off" ? { effort: "none" } : { effort, ...(!plain && { summary: "auto" }) },
    }),
    ...(system && { instructions: system }),
  };
}

export async function stream(call: ModelCall, reply: ReplyWriter): Promise<void> {
  const { endpoint } = call;
  const calls = new Map<number | undefined, { write: (delta: string) => void; isStreamed: boolean }>();
  const replay: Replay = { reasoning: [] };

  function finishItem({ type, id, name = "", summary = [], encrypted_content, ...item }: Item, at?: number): void {
    // It goes back with every later request, so one of another shape would have them all refused.
    const isSound = Array.isArray(summary) && summary.every((part) => isObject(part) && typeof part.text === "string");
    if (type === "reasoning" && encrypted_content && isSound)
      replay.reasoning.push({ type, id, summary, encrypted_content });
    if (type === "message" && item.phase) replay.phase = item.phase;
    const open = calls.get(at);
    if (type === "function_call" && !open?.isStreamed) (open?.write ?? reply.call(name))(item.arguments ?? "");
  }

  function finish({ usage, incomplete_details, error }: Outcome, hasFailed: boolean): true {
    if (usage) reply.usage(usageOf(usage));
    if (hasFailed) throw providerFault(endpoint, { body: { error: error ?? "it gave no reason" } });
    if (incomplete_details?.reason === "content_filter")
      throw declined(endpoint, "its content filter stopped the reply");
    if (incomplete_details?.reason) reply.cutOff();
    if (replay.reasoning.length > 0 || replay.phase) reply.replay(replay);
    return true;
  }

  function read({ type, output_index: at, summary_index, delta = "", item, response = {} }: Event): boolean {
    switch (type) {
      case "response.output_text.delta":
      case "response.refusal.delta":
        reply.text(delta);
        break;
      case "response.reasoning_summary_text.delta":
      case "response.reasoning_text.delta":
        reply.reasoning(delta);
        break;
      case "response.reasoning_summary_part.added":
        if (summary_index) reply.reasoning("\n\n");
        break;
      case "response.output_item.added":
        if (item?.type === "function_call") calls.set(at, { write: reply.call(item.name ?? ""), isStreamed: false });
        break;
      case "response.function_call_arguments.delta": {
        const open = calls.get(at);
        if (open && delta) open.isStreamed = true;
        open?.write(delta);
        break;
      }
      case "response.output_item.done":
        if (item) finishItem(item, at);
        break;
      case "response.completed":
      case "response.incomplete":
      case "response.failed":
        return finish(response, type === "response.failed");
    }
    return false;
  }

  const body = requestBody(call, encoding, fieldsOf(call));
  await requestStream({ ...call, reply }, { path: "/responses", headers: bearer(endpoint), body }, { read });
}

export function usageOf({
  input_tokens,
  output_tokens,
  input_tokens_details,
}: NonNullable<Outcome["usage"]>): ReportedUsage {
  return {
    inputTokens: input_tokens,
    outputTokens: output_tokens,
    cacheReadTokens: input_tokens_details?.cached_tokens,
    cacheWriteTokens: input_tokens_details?.cache_write_tokens,
  };
}
