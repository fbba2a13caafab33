import { abortable } from "../platform/abortable.ts";
import { newId } from "../platform/ids.ts";
import type { NumberedEvent, TurnEvent } from "./events.ts";
import type { AgentKernel, Turn, TurnOutcome } from "./types.ts";

type Listener = (events: readonly NumberedEvent[]) => void;

/** Live output past this much in a turn still streams, but is not replayed to whoever joins later. */
const MAX_REPLAYED_OUTPUT_CHARACTERS = 1_000_000;
const STOP_GRACE_MS = 250;

/** A turn as its listeners see it. It runs whether or not there are any. */
export class LiveTurn implements Turn {
  readonly id: string = newId("turn");
  readonly chatId: string;
  readonly done: Promise<TurnOutcome>;
  readonly #kernel: AgentKernel;
  readonly #stop = new AbortController();
  readonly #events: NumberedEvent[] = [];
  readonly #listeners = new Set<Listener>();
  #resolve: ((outcome: TurnOutcome) => void) | undefined;
  #lastId = 0;
  #outputCharacters = 0;

  constructor(kernel: AgentKernel, chatId: string) {
    this.#kernel = kernel;
    this.chatId = chatId;
    this.done = new Promise((resolve) => {
      this.#resolve = resolve;
    });
  }

  get signal(): AbortSignal {
    return this.#stop.signal;
  }

  stop(): void {
    this.#stop.abort();
  }

  /** Waits for a tool or an extension. After a stop, it has a moment to end by itself and hand over what it has. */
  waitFor<T>(work: T | Promise<T>): Promise<T> {
    return abortable(work, this.signal, STOP_GRACE_MS);
  }

  subscribe(listener: Listener, afterId = 0): () => void {
    const missed = this.#events.filter(({ id }) => id > afterId);
    if (this.#resolve) this.#listeners.add(listener);
    if (missed.length > 0) listener(missed);
    return () => this.#listeners.delete(listener);
  }

  /** Does nothing once the turn has ended, so `done` is always last. */
  emit(...events: readonly TurnEvent[]): void {
    if (!this.#resolve) return;
    const numbered = events.map((event) => ({ id: ++this.#lastId, event }));
    for (const each of numbered) {
      if (each.event.type === "tool_output") this.#outputCharacters += each.event.delta.length;
      if (each.event.type !== "tool_output" || this.#outputCharacters <= MAX_REPLAYED_OUTPUT_CHARACTERS)
        this.#events.push(each);
    }
    for (const listener of this.#listeners) {
      try {
        listener(numbered);
      } catch (error) {
        this.#kernel.log.warn("A listener of a turn failed", error);
      }
    }
    this.#kernel.events.emit({ type: "turn_events", chatId: this.chatId, turnId: this.id, events: numbered });
  }

  end(outcome: TurnOutcome): void {
    const { reason, usage, error, cutShort } = outcome;
    this.emit({ type: "done", reason, usage, error, cutShort });
    this.#resolve?.(outcome);
    this.#resolve = undefined;
    this.#listeners.clear();
  }
}
