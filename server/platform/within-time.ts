import { BorError } from "./errors.ts";

export interface TimeLimit {
  timeoutMs: number;
  signal: AbortSignal;
  /** Who is waited for, as the subject of a sentence. */
  source: string;
  /** Whether another try is worth as long a wait again. */
  transient?: boolean;
}

/**
 * Runs work under a signal that also aborts, with a `timeout` error, when the time is up. `AbortSignal.any` will not do:
 * on Node 20 a timeout inside it can be collected before it fires, and each use leaves a trace on a lasting signal.
 */
export async function withinTime<T>(
  { timeoutMs, signal, source, transient }: TimeLimit,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  signal.throwIfAborted();
  const limit = new AbortController();
  const abort = (): void => limit.abort(signal.reason);
  const expire = (): void =>
    limit.abort(new BorError("timeout", `${source} did not answer in ${timeoutMs / 1000} s.`, { transient }));
  const timer = setTimeout(expire, timeoutMs);
  signal.addEventListener("abort", abort);
  try {
    return await work(limit.signal);
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", abort);
  }
}
