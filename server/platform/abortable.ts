import { isContainer } from "../../common/json-value.ts";

/**
 * Stops waiting when the signal aborts, for work that may pay no heed to it. The work itself goes on. `graceMs` gives
 * it that long to end by itself and hand over what it has.
 */
export function abortable<T>(work: T | Promise<T>, signal: AbortSignal, graceMs = 0): Promise<T> {
  if (!isThenable(work) && !signal.aborted) return Promise.resolve(work);
  return new Promise((resolve, reject) => {
    let timer: NodeJS.Timeout | undefined;
    function abort(): void {
      if (graceMs === 0) reject(signal.reason);
      else timer = setTimeout(() => reject(signal.reason), graceMs);
    }
    if (signal.aborted) abort();
    else signal.addEventListener("abort", abort);
    const ending =
      <Outcome>(settle: (outcome: Outcome) => void) =>
      (outcome: Outcome): void => {
        clearTimeout(timer);
        signal.removeEventListener("abort", abort);
        settle(outcome);
      };
    Promise.resolve(work).then(ending(resolve), ending(reject));
  });
}

function isThenable(value: unknown): boolean {
  return isContainer(value) && "then" in value;
}
