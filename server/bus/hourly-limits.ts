import type { Kernel } from "../extensions/host.ts";
import { BorError } from "../platform/errors.ts";
import { AppendLog } from "../store/append-log.ts";
import { type Infer, s } from "./schema.ts";
import { parser } from "./schema-check.ts";
import type { Caller } from "./service.ts";

const HOUR_MS = 3_600_000;
/** Lines that may pile up, beyond twice those that counted when the file was last written afresh. */
const SPARE_LINES = 200;

const NOUNS = {
  surfaceModelCallsPerHour: "model calls",
  surfaceSearchesPerHour: "searches",
  surfaceFetchesPerHour: "fetches",
  surfaceImagesPerHour: "images",
};

const callSchema = s.object({ surface: s.string(), limit: s.string(), at: s.string() });

type Call = Infer<typeof callSchema>;
type Parts = Pick<Kernel, "clock" | "config" | "disk" | "paths">;

/**
 * Counts each surface's outward calls over the last hour, whether its page or one of its jobs made them. The calls are
 * logged, since a presence that sleeps starts anew many times an hour. The log is read at the first call.
 */
export class HourlyLimits {
  readonly #parts: Parts;
  readonly #log: AppendLog<Call>;
  /** Oldest first, by surface and limit. */
  #calls: Map<string, Call[]> | undefined;
  #linesUntilTrim = 0;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#log = new AppendLog(parts.disk, parts.paths.at("surface-calls.jsonl"), parser(callSchema));
  }

  /** Counts one call, or throws `rate_limited`. Other callers than surfaces have no such limit. */
  count(caller: Caller, limit: keyof typeof NOUNS): void {
    if (caller.kind !== "surface") return;
    const now = this.#parts.clock.now();
    if (!this.#calls || this.#linesUntilTrim <= 0) this.#calls = this.#readAndTrim(now);
    const call = { surface: caller.id, limit, at: new Date(now).toISOString() };
    const calls = listFor(call, this.#calls);
    while (calls[0] && !isRecent(calls[0], now)) calls.shift();
    const max = this.#parts.config.limits[limit];
    if (calls.length >= max) {
      const retryAfterMs = Date.parse((calls.at(-max) ?? call).at) + HOUR_MS - now;
      const advice = `Try again in ${Math.ceil(retryAfterMs / 60_000)} min, or raise limits.${limit}.`;
      throw new BorError("rate_limited", `A surface gets ${max} ${NOUNS[limit]} an hour. ${advice}`, { retryAfterMs });
    }
    this.#log.append(call);
    this.#linesUntilTrim--;
    calls.push(call);
  }

  #readAndTrim(now: number): Map<string, Call[]> {
    const logged = this.#log.readAll();
    const recent = logged.filter((call) => isRecent(call, now));
    if (recent.length < logged.length) this.#log.replace(recent);
    this.#linesUntilTrim = recent.length + SPARE_LINES;
    const calls = new Map<string, Call[]>();
    for (const call of recent) listFor(call, calls).push(call);
    return calls;
  }
}

/** A call far ahead of the clock is not recent either, or a clock that was set back would shut a surface out. */
function isRecent({ at }: Call, now: number): boolean {
  return Math.abs(now - Date.parse(at)) < HOUR_MS;
}

function listFor({ surface, limit }: Call, lists: Map<string, Call[]>): Call[] {
  const key = `${surface} ${limit}`;
  const list = lists.get(key) ?? [];
  lists.set(key, list);
  return list;
}
