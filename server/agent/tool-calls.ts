// Runs the calls of one step through the bus: neighbouring reads side by side, and everything else in order.
import { setMaxListeners } from "node:events";
import { modelView, type Origin, type Service } from "../bus/service.ts";
import { isoNow } from "../platform/clock.ts";
import { BorError, toBorError } from "../platform/errors.ts";
import { didYouMean } from "../platform/nearest.ts";
import type { ToolCall } from "../providers/types.ts";
import type { Chat } from "./chat.ts";
import type { LiveTurn } from "./live-turn.ts";
import { sendable } from "./media.ts";
import { clip } from "./tokens.ts";
import { inputOf } from "./tool-input.ts";
import type { ResultEntry } from "./transcript.ts";
import type { AgentKernel } from "./types.ts";

export interface CallSite {
  kernel: AgentKernel;
  chat: Chat;
  turn: LiveTurn;
  origin: Origin;
}

export interface Finished {
  call: ToolCall;
  entry: ResultEntry;
  isRead: boolean;
}

type Plan = { call: ToolCall; isRead: boolean } & ({ service: Service; input: unknown } | { error: BorError });

const MAX_PARALLEL_CALLS = 16;
const MAX_STORED_TEXT_BYTES = 4 * 1024 * 1024;
const MAX_CARD_CHARACTERS = 256 * 1024;

export async function runCalls(calls: readonly ToolCall[], site: CallSite): Promise<Finished[]> {
  // Each running call listens for a stop, and Node would take more than ten listeners for a leak.
  setMaxListeners(0, site.turn.signal);
  const batches: Plan[][] = [];
  for (const next of calls.map((call) => plan(call, site))) {
    const last = batches.at(-1);
    if (next.isRead && last?.[0]?.isRead && last.length < MAX_PARALLEL_CALLS) last.push(next);
    else batches.push([next]);
  }
  const finished: Finished[] = [];
  for (const batch of batches) finished.push(...(await Promise.all(batch.map((each) => finish(each, site)))));
  return finished;
}

function plan(call: ToolCall, { kernel }: CallSite): Plan {
  const { registry } = kernel.bus;
  try {
    const service = registry.tool(call.name);
    if (!service) {
      const names = registry.tools().flatMap(({ tool }) => tool?.name ?? []);
      throw new BorError(
        "not_found",
        `There is no tool named "${call.name.slice(0, 100)}".${didYouMean(call.name, names)}`,
      );
    }
    const input = inputOf(call, service.input);
    return { call, service, input, isRead: registry.target(service, input).effect === "read" };
  } catch (cause) {
    return { call, error: toBorError(cause), isRead: true };
  }
}

/** The result is stored before it is announced, and before the next write begins. */
async function finish(planned: Plan, site: CallSite): Promise<Finished> {
  const { call, isRead } = planned;
  const { kernel, chat, turn } = site;
  let outcome: Pick<ResultEntry, "ok" | "text" | "result" | "error" | "media">;
  let result: unknown;
  try {
    if ("error" in planned) throw planned.error;
    result = await execute(planned, site);
    const { text, media } = sendable(modelView(kernel.bus.registry.target(planned.service, planned.input), result));
    const card = (JSON.stringify(result)?.length ?? 0) <= MAX_CARD_CHARACTERS ? result : undefined;
    outcome = { ok: true, text: clip(text, MAX_STORED_TEXT_BYTES) || "(empty)", result: card, media };
  } catch (cause) {
    result = undefined; // It may be the cause, as one that is not JSON is.
    const error = toBorError(cause).toJSON();
    outcome = { ok: false, text: `Error (${error.code}): ${error.message}`, error };
  }
  const entry: ResultEntry = { type: "result", turnId: turn.id, at: isoNow(kernel.clock), callId: call.id, ...outcome };
  await chat.append(entry);
  turn.emit({ type: "tool_result", callId: call.id, name: call.name, ok: entry.ok, result, error: entry.error });
  return { call, entry, isRead };
}

async function execute(
  { call, service, input }: Extract<Plan, { service: Service }>,
  { kernel, turn, origin }: CallSite,
): Promise<unknown> {
  const { signal } = turn;
  if (signal.aborted) throw new BorError("cancelled", "The turn was stopped, so this call did not run.");
  const callId = call.id;
  const running = kernel.bus.call(service.uri, input, {
    ...origin,
    callId,
    signal,
    onOutput: (delta) => turn.emit({ type: "tool_output", callId, delta }),
    onApproval(approval) {
      const { id, summary, detail, offersAlways } = approval;
      turn.emit({ type: "approval", id, callId, summary, detail, offersAlways });
      origin.onApproval?.(approval);
    },
  });
  try {
    return await turn.waitFor(running);
  } catch (error) {
    throw error === signal.reason ? new BorError("cancelled", "The turn was stopped while this call ran.") : error;
  }
}
