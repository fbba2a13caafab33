import { QUARTER_HOUR_MS } from "../platform/clock.ts";
import { BorError } from "../platform/errors.ts";

/** Gives a function from an instant to its date, as `2027-01-04`, in that zone or else the machine's. */
export function dayReader(timeZone: string | undefined): (atMs: number) => string {
  const format = formatFor({ timeZone, year: "numeric", month: "2-digit", day: "2-digit" });
  const days = new Map<number, string>();
  return (atMs) => {
    const quarter = Math.floor(atMs / QUARTER_HOUR_MS);
    const day = days.get(quarter) ?? format.format(atMs).replace(/(\d+)\/(\d+)\/(\d+)/, "$3-$1-$2");
    days.set(quarter, day);
    return day;
  };
}

/** How far the zone is ahead of UTC at that instant. */
export function zoneOffsetMinutes(timeZone: string, atMs: number): number {
  const text = formatFor({ timeZone, timeZoneName: "longOffset" }).format(atMs);
  const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(text) ?? [];
  return (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes));
}

function formatFor(options: Intl.DateTimeFormatOptions): Intl.DateTimeFormat {
  try {
    return new Intl.DateTimeFormat("en-US", options);
  } catch (cause) {
    throw new BorError("invalid", `"timeZone" in config.json is not a time zone. Use a name such as Europe/Berlin.`, {
      cause,
    });
  }
}
