// One request for a reply, from the budget check to the ledger: concessions inside retries inside fallbacks.
import type { Kernel } from "../extensions/host.ts";
import { abortable } from "../platform/abortable.ts";
import { BorError, toBorError } from "../platform/errors.ts";
import { withRetry } from "../platform/retry.ts";
import { attempt } from "./attempt.ts";
import type { Profile } from "./catalog.ts";
import { concession, windowIn } from "./fit.ts";
import { ModelError } from "./model-error.ts";
import { isFree } from "./prices.ts";
import { ShownReply } from "./shown-reply.ts";
import type { CompleteOptions, ModelRequest, Models, Reply, Usage } from "./types.ts";

export type ModelParts = Pick<Models, "catalog" | "ledger" | "connectivity"> & { kernel: Kernel };

/** What the attempts at one reply share. */
export interface Completion extends ModelParts, CompleteOptions {
  request: ModelRequest;
  shown: ShownReply;
  /** The sum over all attempts, since a broken one is paid for too. Tokens are those of the last attempt alone. */
  costUsd: Usage["costUsd"];
}

const MAX_ATTEMPTS = 4;
/** Five minutes, at the pace at which a loading model is asked again. */
const MAX_LOADING_ATTEMPTS = 150;
const FIRST_DELAY_MS = 400;
const MAX_CONCESSIONS = 8;

export async function complete(parts: ModelParts, request: ModelRequest, options: CompleteOptions): Promise<Reply> {
  const completion: Completion = Object.assign(
    { request, shown: new ShownReply(options.onDeltas), costUsd: 0 },
    parts,
    options,
  );
  const first = request.model ?? (await abortable(parts.catalog.defaultModel(), options.signal));
  const models = [...new Set([first, ...(parts.kernel.config.current.fallbackModels ?? [])])];
  const faults: BorError[] = [];
  for (const model of models) {
    const earlier = faults.at(-1);
    if (earlier)
      options.onRetry?.({ attempt: faults.length, reason: `${earlier.message} Trying ${model}.`, delayMs: 0 });
    try {
      return await completeWith(model, completion);
    } catch (cause) {
      const error = toBorError(options.signal.aborted ? options.signal.reason : cause);
      if (options.signal.aborted || (!earlier && isOfRequest(error))) throw error;
      faults.push(error);
    }
  }
  throw asModelError(faults);
}

/** No other model would mend these: the turn loop shortens the chat, or ends the turn. */
function isOfRequest(error: BorError): boolean {
  return error instanceof ModelError && (error.fault === "budget" || error.fault === "overflow");
}

function completeWith(model: string, completion: Completion): Promise<Reply> {
  const { kernel, signal, onRetry } = completion;
  const conceded: Partial<Profile> = {};
  return withRetry(() => attemptConceding(model, conceded, completion), {
    clock: kernel.clock,
    maxAttempts: (error) =>
      error instanceof ModelError && error.fault === "loading" ? MAX_LOADING_ATTEMPTS : MAX_ATTEMPTS,
    firstDelayMs: FIRST_DELAY_MS,
    signal,
    onRetry,
  });
}

/** What was conceded is remembered only once it has helped, since an error's words can mislead. */
async function attemptConceding(model: string, conceded: Partial<Profile>, completion: Completion): Promise<Reply> {
  const { catalog, ledger, request, signal } = completion;
  for (let count = 0; ; count++) {
    const known = await abortable(catalog.profile(model), signal);
    const hasConceded = Object.keys(conceded).length > 0;
    const profile = hasConceded ? { ...known, ...conceded } : known;
    if (!profile.provider.unmetered) await ledger.checkBudget({ isFree: isFree(profile.price) });
    try {
      const reply = await attempt(profile, completion);
      if (hasConceded) catalog.learn(model, conceded);
      return reply;
    } catch (error) {
      learnWindow(error, profile, completion);
      const next = count < MAX_CONCESSIONS && concession(error, request, profile);
      if (!next) throw error;
      Object.assign(conceded, next);
      completion.kernel.log.warn(`Asking ${model} again without what it refused`, error);
    }
  }
}

function learnWindow(error: unknown, profile: Profile, { catalog }: Completion): void {
  const contextTokens = error instanceof ModelError && error.fault === "overflow" && windowIn(error);
  if (contextTokens && contextTokens < profile.contextTokens) catalog.learn(profile.name, { contextTokens });
}

/** The first model's fault decides the kind, and the message has them all. */
function asModelError([first = new BorError("failed", "No model answered."), ...others]: BorError[]): ModelError {
  const message = [first.message, ...others.map((other) => `A fallback failed too: ${other.message}`)].join(" ");
  const fault = first instanceof ModelError ? first.fault : first.transient ? "transport" : "rejected";
  // No longer transient: it has had its retries, and a caller that added its own would multiply them.
  return new ModelError(fault, message, { code: first.code, cause: first, retryAfterMs: first.retryAfterMs });
}
