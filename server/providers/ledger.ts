// One line for each request to a model, in a file for each UTC day, and the daily budgets that those lines meet.
import { type Infer, s } from "../bus/schema.ts";
import { parser } from "../bus/schema-check.ts";
import type { Kernel } from "../extensions/host.ts";
import { DAY_MS, isoNow } from "../platform/clock.ts";
import { Pace } from "../platform/pace.ts";
import { AppendLog, linesBackwards } from "../store/append-log.ts";
import { ModelError } from "./model-error.ts";

const DEFAULT_BUDGET = { dailyUsd: 10, dailyTokens: 20_000_000 };

const count = s.number({ minimum: 0 });
const id = s.optional(s.string());
const spentSchema = s.object({ tokens: count, usd: count });
const entrySchema = s.object(
  {
    at: s.string({ pattern: "^\\d{4}-\\d\\d-\\d\\dT[\\d:.]+Z$" }),
    model: s.string(),
    inputTokens: count,
    outputTokens: count,
    cacheReadTokens: s.optional(count),
    costUsd: s.union([count, s.null()]),
    estimated: s.optional(s.boolean()),
    turnId: id,
    chatId: id,
    jobId: id,
    surfaceId: id,
    /** The sum of its file up to and with this line, so that a start reads one line of each day. */
    daySoFar: s.optional(spentSchema),
  },
  { open: true },
);
const parseEntry = parser(entrySchema);

export type UsageEntry = Infer<typeof entrySchema>;
export type Budget = typeof DEFAULT_BUDGET;

declare module "../bus/events.ts" {
  interface PresenceEventMap {
    usage: UsageEntry;
  }
}

type Spent = Infer<typeof spentSchema>;

const NOTHING: Spent = { tokens: 0, usd: 0 };

/** The present UTC day. All of the owner's today lies in it and the one before, wherever the owner is. */
interface Day {
  number: number;
  log: AppendLog<UsageEntry>;
  sum: Spent;
  /** Never less than what the owner has spent today. */
  ceiling: Spent;
  /** The owner's date for which the ceiling is exact. */
  exactOn?: string;
}

export class Ledger {
  readonly #kernel: Kernel;
  /** What a full disk kept out of the files. */
  readonly #unstored: UsageEntry[] = [];
  #day: Day | undefined;

  constructor(kernel: Kernel) {
    this.#kernel = kernel;
    kernel.events.on("config", ({ keys }) => {
      if (keys.includes("timeZone")) this.#day = undefined;
    });
  }

  get budget(): Budget {
    return { ...DEFAULT_BUDGET, ...this.#kernel.config.current.budget };
  }

  /** Throws `budget` once the day's is used up. A model that is known to be free needs no money. */
  async checkBudget({ isFree }: { isFree: boolean }): Promise<void> {
    const day = this.#today();
    if (!this.#overrun(day.ceiling, isFree)) return;
    await this.#countExactly(day);
    const overrun = this.#overrun(day.ceiling, isFree);
    if (!overrun) return;
    const message = `Today's budget of ${overrun} is used up. Raise it in Settings, or wait until midnight.`;
    throw new ModelError("budget", message, { code: "rate_limited" });
  }

  /** The money is spent whether or not the line can be written, so a full disk does not cost the reply too. */
  record(spent: Omit<UsageEntry, "at" | "daySoFar">): void {
    const { clock, events, log } = this.#kernel;
    const entry = { at: isoNow(clock), ...spent };
    const day = this.#today();
    day.sum = plus(day.sum, spentBy(entry));
    day.ceiling = plus(day.ceiling, spentBy(entry));
    try {
      day.log.append({ ...entry, daySoFar: day.sum });
    } catch (error) {
      this.#unstored.push(entry);
      log.warn("A model's usage could not be stored", error);
    }
    events.emit({ type: "usage", ...entry });
  }

  /** The entries of the UTC day that holds this instant, newest first. A damaged line is reported and passed over. */
  *entriesOn(atMs: number): Generator<UsageEntry> {
    const path = this.#pathFor(atMs);
    let number = 0;
    for (const line of linesBackwards(path)) {
      const source = `Line ${++number} from the end of ${path}`;
      try {
        if (line.trim() !== "") yield parseEntry(JSON.parse(line.trim()), source);
      } catch (error) {
        this.#kernel.log.warn(`${source} is damaged, and is not counted`, error);
      }
    }
  }

  #overrun({ tokens, usd }: Spent, isFree: boolean): string | undefined {
    const { dailyTokens, dailyUsd } = this.budget;
    if (tokens >= dailyTokens) return `${dailyTokens} tokens (budget.dailyTokens)`;
    return usd >= dailyUsd && !isFree ? `$${dailyUsd} (budget.dailyUsd)` : undefined;
  }

  #today(): Day {
    const now = this.#kernel.clock.now();
    const number = Math.floor(now / DAY_MS);
    if (this.#day?.number === number) return this.#day;
    const log = new AppendLog(this.#kernel.disk, this.#pathFor(now), parseEntry);
    const sum = this.#sumOn(now);
    const ceiling = [this.#sumOn(now - DAY_MS), ...this.#unstored.map(spentBy)].reduce(plus, sum);
    return (this.#day = { number, log, sum, ceiling });
  }

  #sumOn(atMs: number): Spent {
    let sum = NOTHING;
    for (const entry of this.entriesOn(atMs)) {
      if (entry.daySoFar) return plus(sum, entry.daySoFar);
      sum = plus(sum, spentBy(entry));
    }
    return sum;
  }

  /** Only near the limit does it matter when the owner's day began, and loading a time zone is too slow for every start. */
  async #countExactly(day: Day): Promise<void> {
    const { dayReader } = await import("./local-day.ts");
    const dateOf = dayReader(this.#kernel.config.current.timeZone);
    const now = this.#kernel.clock.now();
    const today = dateOf(now);
    if (day.exactOn === today) return;
    const [before, pace] = [day.sum, new Pace()];
    let exact = NOTHING;
    for (const entries of [this.entriesOn(now), this.entriesOn(now - DAY_MS), this.#unstored]) {
      for (const entry of entries) {
        if (dateOf(Date.parse(entry.at)) === today) exact = plus(exact, spentBy(entry));
        if (pace.isDue()) await pace.rest();
      }
    }
    const meanwhile = { tokens: day.sum.tokens - before.tokens, usd: day.sum.usd - before.usd };
    day.ceiling = plus(exact, meanwhile);
    day.exactOn = today;
  }

  #pathFor(atMs: number): string {
    return this.#kernel.paths.at("usage", `${new Date(atMs).toISOString().slice(0, 10)}.jsonl`);
  }
}

function spentBy({ inputTokens, outputTokens, costUsd }: UsageEntry): Spent {
  return { tokens: inputTokens + outputTokens, usd: costUsd ?? 0 };
}

function plus(a: Spent, b: Spent): Spent {
  return { tokens: a.tokens + b.tokens, usd: a.usd + b.usd };
}
