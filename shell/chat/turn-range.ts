// Which turns of a chat are on the page. It opens at one, and widens turn by turn as the reader nears either side.
import { hasRoom } from "../kernel/pace.ts";
import { batch, derived, effect, state } from "../kernel/reactive.ts";

const TURNS_AT_A_TIME = 12;

export class TurnRange {
  readonly #count: () => number;
  readonly #start = state(Infinity);
  readonly #end = state(Infinity);
  readonly #wantedStart = state(Infinity);
  readonly #wantedEnd = state(Infinity);

  constructor(count: () => number) {
    this.#count = derived(count);
    effect(() => this.#widen());
  }

  of<T>(turns: readonly T[]): T[] {
    return turns.slice(this.#start.get(), this.#end.get());
  }

  readonly hasEarlier = (): boolean => this.#count() > 0 && this.#wantedStart.get() > 0;
  readonly hasLater = (): boolean => this.#end.get() < this.#count();
  readonly showEarlier = (): void => this.#wantedStart.set(this.#start.get() - TURNS_AT_A_TIME);
  readonly showLater = (): void => this.#wantedEnd.set(this.#end.get() + TURNS_AT_A_TIME);

  openAt(index: number): void {
    batch(() => {
      this.#start.set(index);
      this.#end.set(index + 1);
      this.#wantedStart.set(index + 1 - TURNS_AT_A_TIME);
      this.showLater();
    });
  }

  openAtEnd(): void {
    this.openAt(this.#count() - 1);
  }

  /** Takes one step, and thereby runs again. */
  #widen(): void {
    const [start, end, count] = [this.#start.get(), this.#end.get(), this.#count()];
    if (count === 0) return;
    // The chat has just loaded, or an edit has dropped all that was shown.
    if (start >= count) return this.openAtEnd();
    // Once the last turn is shown, so is each new one.
    if (end >= count && end !== Infinity) return this.#end.set(Infinity);
    if (end < this.#wantedEnd.get() && hasRoom()) this.#end.set(end + 1);
    else if (start > Math.max(0, this.#wantedStart.get()) && hasRoom()) this.#start.set(start - 1);
  }
}
