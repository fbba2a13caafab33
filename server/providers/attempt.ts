// A single request to a provider: watched for stalls, booked whatever its end, and never an empty success.
import { abortable } from "../platform/abortable.ts";
import { BorError, messageOf, toBorError } from "../platform/errors.ts";
import type { Profile } from "./catalog.ts";
import type { Completion } from "./completion.ts";
import { isLocal } from "./endpoints.ts";
import { brokenReply } from "./faults.ts";
import { fitRequest } from "./fit.ts";
import { ModelError } from "./model-error.ts";
import { costOf } from "./prices.ts";
import type { Endpoint, ModelCall } from "./provider.ts";
import { ReplyBuilder } from "./reply-builder.ts";
import type { AssistantMessage, Reply, Usage } from "./types.ts";
import { Watchdog } from "./watchdog.ts";

const CHARACTERS_PER_TOKEN = 4;
const toolCharacters = new WeakMap<ModelCall["tools"], number>();

export async function attempt(profile: Profile, completion: Completion): Promise<Reply> {
  const { kernel, connectivity, request, shown, signal } = completion;
  const { endpoint, stallMs } = profile;
  signal.throwIfAborted();
  const ending = new AbortController();
  const stop = (): void => ending.abort(signal.reason);
  const messages = shown.begin(request.messages);
  const call = fitRequest(messages === request.messages ? request : { ...request, messages }, profile, ending.signal);
  const watchdog: Watchdog = new Watchdog({
    clock: kernel.clock,
    stallMs,
    onSlow: () => void connectivity.silent(endpoint, () => watchdog.isSlow),
    onStall: () => ending.abort(stalled(profile)),
  });
  const reply = new ReplyBuilder({
    readsTextCalls: profile.toolProtocol === "text" && Boolean(request.tools?.length),
    onDeltas(deltas) {
      try {
        if (!signal.aborted) shown.show(deltas);
      } catch (error) {
        // A batch is passed on from a microtask, where nobody else would catch this.
        ending.abort(toBorError(error));
      }
    },
    onAlive() {
      watchdog.alive();
      connectivity.clear(endpoint);
    },
  });

  signal.addEventListener("abort", stop);
  try {
    await abortable(profile.provider.stream(call, reply), ending.signal);
    reply.finish();
    reply.close();
    checkNotEmpty(reply, call, shown.text);
  } catch (cause) {
    reply.close();
    if (reply.reported || writtenCharacters(reply) > 0) book(reply, call, profile, completion);
    const error = signal.aborted ? toBorError(signal.reason) : named(cause, endpoint);
    connectivity.failed(endpoint, error);
    throw error;
  } finally {
    signal.removeEventListener("abort", stop);
    watchdog.stop();
  }
  const usage = book(reply, call, profile, completion);
  const message = messageOfReply(reply, shown.text, profile.name);
  return { message, usage, model: profile.name, finish: reply.isCutOff ? "length" : "stop" };
}

function stalled({ endpoint, stallMs }: Profile): ModelError {
  const message = `${endpoint.name} stalled: it sent nothing for ${stallMs / 1000} s (providers.${endpoint.name}.stallSeconds).`;
  return new ModelError("transport", message, { code: "timeout", transient: true });
}

/** A model may have nothing to add to a tool's result. Anywhere else, silence is a fault. */
function checkNotEmpty(reply: ReplyBuilder, { endpoint, messages }: ModelCall, text: string): void {
  if (text.trim() !== "" || reply.made.calls.length > 0) return;
  if (reply.isCutOff) {
    const message =
      "The model reached its output limit before it answered. Lower reasoningEffort, or raise maxOutputTokens.";
    throw new ModelError("rejected", message, { code: "too_large" });
  }
  if (messages.at(-1)?.role !== "tool") throw brokenReply(endpoint, "sent an empty reply");
}

function named(cause: unknown, endpoint: Endpoint): BorError {
  if (cause instanceof ModelError || (cause instanceof BorError && !cause.transient)) return cause;
  if (cause instanceof BorError) {
    const advice = isLocal(endpoint)
      ? `Is ${endpoint.name} running?`
      : `Is this machine online, and ${endpoint.name} up?`;
    return new BorError(cause.code, `${cause.message} ${advice}`, cause);
  }
  const transient = cause instanceof Error && "transient" in cause && cause.transient === true;
  const message = endpoint.redact(`${endpoint.name} failed: ${messageOf(cause)}`);
  return new ModelError(transient ? "transport" : "rejected", message, { code: "failed", transient });
}

function messageOfReply(
  { made: { reasoning, calls }, replayData }: ReplyBuilder,
  text: string,
  model: string,
): AssistantMessage {
  return {
    role: "assistant",
    text,
    ...(reasoning && { reasoning }),
    ...(calls.length > 0 && { calls }),
    ...(replayData !== undefined && { replay: { model, data: replayData } }),
  };
}

function writtenCharacters({ made }: ReplyBuilder): number {
  return made.calls.reduce((sum, call) => sum + call.arguments.length, made.text.length + made.reasoning.length);
}

/** Tokens that the provider did not report are estimated, so that the token budget holds for every server. */
function book(reply: ReplyBuilder, call: ModelCall, profile: Profile, completion: Completion): Usage {
  if (profile.provider.unmetered) return { inputTokens: 0, outputTokens: 0, costUsd: 0 };
  const { reported } = reply;
  const { inputTokens: input = 0, outputTokens: output = 0 } = reported ?? {};
  const inputTokens = input || Math.ceil(sentCharacters(call) / CHARACTERS_PER_TOKEN);
  const outputTokens = output || Math.ceil(writtenCharacters(reply) / CHARACTERS_PER_TOKEN);
  const costUsd = costOf({ ...reported, inputTokens, outputTokens }, profile.price);
  completion.ledger.record({
    model: profile.name,
    inputTokens,
    outputTokens,
    cacheReadTokens: reported?.cacheReadTokens || undefined,
    costUsd,
    estimated: inputTokens !== input || outputTokens !== output || undefined,
    ...completion.spender,
  });
  completion.costUsd = costUsd === null || completion.costUsd === null ? null : completion.costUsd + costUsd;
  return { inputTokens, outputTokens, costUsd: completion.costUsd };
}

function sentCharacters({ system, tools, messages }: ModelCall): number {
  if (!toolCharacters.has(tools)) toolCharacters.set(tools, JSON.stringify(tools).length);
  let characters = system.length + (toolCharacters.get(tools) ?? 0);
  for (const message of messages) {
    characters += message.text.length;
    if (message.role === "assistant") for (const call of message.calls ?? []) characters += call.arguments.length;
  }
  return characters;
}
