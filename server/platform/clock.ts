import { rememberLast } from "./remember-last.ts";

export const DAY_MS = 86_400_000;
/** Every time zone begins its day, and changes its offset, on a quarter of an hour. */
export const QUARTER_HOUR_MS = 900_000;

export interface Clock {
  now(): number;
  /** Calls back once after a delay. Returns a function that cancels. */
  after(delayMs: number, callback: () => void): () => void;
}

export const systemClock: Clock = {
  now: () => Date.now(),
  after(delayMs, callback) {
    const timer = setTimeout(callback, delayMs);
    return () => clearTimeout(timer);
  },
};

const isoAt = rememberLast((atMs: number) => new Date(atMs).toISOString());

export function isoNow(clock: Clock): string {
  return isoAt(clock.now());
}

/** Waits on the clock, and rejects as soon as the signal aborts. */
export function sleep(clock: Clock, delayMs: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const cancel = clock.after(delayMs, () => {
      signal?.removeEventListener("abort", abort);
      resolve();
    });
    function abort(): void {
      cancel();
      reject(signal?.reason);
    }
    signal?.addEventListener("abort", abort, { once: true });
  });
}
