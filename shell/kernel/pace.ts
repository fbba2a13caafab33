// Spreads large drawings over frames. Work is counted in elements, since most of its cost is the layout that follows.
import { effect, state, untracked } from "./reactive.ts";

const ELEMENTS_PER_FRAME = 400;
const CHARACTERS_PER_ELEMENT = 40;

const frames = state(0);
let spent = 0;
let frame = 0;

export function spend(elements: number): void {
  spent += elements;
  frame ||= requestAnimationFrame(() => {
    [spent, frame] = [0, 0];
    frames.update((count) => count + 1);
  });
}

export const spendOnText = ({ length }: string): void => spend(length / CHARACTERS_PER_ELEMENT);

/** Whether this frame can take more. If not, the binding or effect that asks runs again in the next one. */
export function hasRoom(): boolean {
  if (spent < ELEMENTS_PER_FRAME) return true;
  frames.get();
  return false;
}

export type Steps = Generator<void, void>;

/** Does `work` for the source's value, pausing at a `yield` when the frame is full. A newer value waits its turn. */
export function inSteps<T>(source: () => T, work: (value: T) => Steps): void {
  let job: { value: T; steps: Steps; isDone?: boolean } | undefined;
  effect(() => {
    const value = source();
    while (!(job?.isDone && job.value === value) && hasRoom()) {
      if (!job || job.isDone) job = { value, steps: work(value) };
      const { steps } = job;
      job.isDone = untracked(() => steps.next().done);
    }
  });
}
