import { QUARTER_HOUR_MS } from "../platform/clock.ts";
import { rememberLast } from "../platform/remember-last.ts";
import { zoneOffsetMinutes } from "../providers/local-day.ts";

const WEEKDAYS = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];
const MINUTE_MS = 60_000;

/** Tells the model the owner's time, as in "Now: Monday 2027-01-04 09:00 +01:00 (Europe/Berlin)". */
export function clockNote(nowMs: number, timeZone: string | undefined): string {
  return noteAt(nowMs - (nowMs % MINUTE_MS), timeZone);
}

const offsetFrom = rememberLast(offsetIn);

const noteAt = rememberLast((atMs: number, timeZone: string | undefined) => {
  const offsetMinutes = offsetFrom(timeZone, atMs - (atMs % QUARTER_HOUR_MS));
  const local = new Date(atMs + offsetMinutes * MINUTE_MS);
  const offset = `${offsetMinutes < 0 ? "-" : "+"}${new Date(Math.abs(offsetMinutes) * MINUTE_MS).toISOString().slice(11, 16)}`;
  const time = local.toISOString().slice(0, 16).replace("T", " ");
  return `Now: ${WEEKDAYS[local.getUTCDay()]} ${time} ${offset}${timeZone ? ` (${timeZone})` : ""}`;
});

/** Borrows the process's zone for one reading, because `Intl` would load megabytes of locale data on the first turn. */
function offsetIn(timeZone: string | undefined, nowMs: number): number {
  if (timeZone === undefined) return -new Date(nowMs).getTimezoneOffset();
  const own = process.env.TZ;
  process.env.TZ = timeZone;
  const offset = -new Date(nowMs).getTimezoneOffset();
  if (own === undefined) delete process.env.TZ;
  else process.env.TZ = own;
  // The process reads a misspelt name or "europe/berlin" as UTC, and "GMT+1" as an hour behind it.
  const isSure = offset === 0 ? /^(?:Etc\/)?UTC$/.test(timeZone) : timeZone.includes("/");
  return isSure ? offset : zoneOffsetMinutes(timeZone, nowMs);
}
