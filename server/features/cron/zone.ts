// Wall time is held as the instant at which a clock in UTC would show it, so `getUTC…` reads its parts.
import { DAY_MS } from "../../platform/clock.ts";
import { BorError } from "../../platform/errors.ts";

const MAX_CACHED_DAYS = 4000;
/** A name is taken in any case, so there is no end of them. */
const MAX_CACHED_ZONES = 500;

export class Zone {
  static readonly #known = new Map<string, Zone>();
  readonly name: string;
  /** Absent for UTC, which needs no zone data. */
  readonly #format: Intl.DateTimeFormat | undefined;
  readonly #offsetsByDay = new Map<number, number>();

  private constructor(name: string) {
    this.name = name;
    try {
      this.#format =
        name === "UTC" ? undefined : new Intl.DateTimeFormat("en", { timeZone: name, timeZoneName: "longOffset" });
    } catch (cause) {
      throw new BorError("invalid", `"${name}" is not a time zone. Use a name such as Europe/Berlin.`, { cause });
    }
  }

  /** Without a name, the machine's own. */
  static named(name: string = Intl.DateTimeFormat().resolvedOptions().timeZone ?? "UTC"): Zone {
    if (Zone.#known.size > MAX_CACHED_ZONES) Zone.#known.clear();
    const zone = Zone.#known.get(name) ?? new Zone(name);
    Zone.#known.set(name, zone);
    return zone;
  }

  wallAt(instant: number): number {
    const { before, after } = this.offsetsAround(instant);
    return instant + (before === after ? before : this.#offsetAt(instant));
  }

  /** When the clocks show this time. A repeated time has two instants, and a skipped one has none. */
  instantsOf(wall: number): number[] {
    const { before, after } = this.offsetsAround(wall);
    if (before === after) return [wall - before];
    return [wall - before, wall - after].filter((instant) => this.wallAt(instant) === wall);
  }

  /** The first time that the clocks show this time. A skipped time is moved on by the length of the gap. */
  instantOf(wall: number): number {
    return this.instantsOf(wall)[0] ?? wall - this.offsetsAround(wall).before;
  }

  /** The offsets from UTC at least a day earlier and later. They differ only near a clock change. */
  offsetsAround(time: number): { before: number; after: number } {
    const day = Math.floor(time / DAY_MS);
    return { before: this.#offsetOnDay(day - 1), after: this.#offsetOnDay(day + 2) };
  }

  #offsetOnDay(day: number): number {
    if (this.#offsetsByDay.size >= MAX_CACHED_DAYS) this.#offsetsByDay.clear();
    const offset = this.#offsetsByDay.get(day) ?? this.#offsetAt(day * DAY_MS);
    this.#offsetsByDay.set(day, offset);
    return offset;
  }

  #offsetAt(instant: number): number {
    const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d+):(\d+)/.exec(this.#format?.format(instant) ?? "") ?? [];
    return (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
  }
}
