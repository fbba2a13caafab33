// Times and amounts, in the browser's language and zone.
import { h } from "../kernel/dom.ts";
import { state } from "../kernel/reactive.ts";

type Instant = string | number | Date;

const MINUTE_MS = 60_000;
export const DAY_MS = 24 * 60 * MINUTE_MS;
const UNITS = [
  ["day", DAY_MS],
  ["hour", 60 * MINUTE_MS],
  ["minute", MINUTE_MS],
] as const;
const RELATIVE_WITHIN_MS = 7 * DAY_MS;

/** Making a format takes far longer than using one, so each is made once, on first use. */
function once<T>(make: () => T): () => T {
  let made: T | undefined;
  return () => (made ??= make());
}
const dateTimes = once(() => new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" }));
const dates = once(() => new Intl.DateTimeFormat(undefined, { dateStyle: "medium" }));
const relatives = once(() => new Intl.RelativeTimeFormat("en"));
const counts = once(() => new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 }));

/** A stored file may hold a time that is none, and `format` throws on it. */
const formatWith = (format: Intl.DateTimeFormat, at: Instant): string =>
  Number.isNaN(new Date(at).getTime()) ? "an unknown time" : format.format(new Date(at));

export const deviceZone = (): string => dateTimes().resolvedOptions().timeZone;

export function formatDateTime(at: Instant): string {
  return formatWith(dateTimes(), at);
}

/** "5 minutes ago" or "in 2 days", and the date when it is over a week away. */
function formatRelative(at: Instant): string {
  const aheadMs = new Date(at).getTime() - Date.now();
  if (!(Math.abs(aheadMs) < RELATIVE_WITHIN_MS)) return formatWith(dates(), at);
  const unit = UNITS.find(([, ms]) => Math.abs(aheadMs) >= ms);
  if (!unit) return aheadMs > 1000 ? "in under a minute" : "just now";
  return relatives().format(Math.round(aheadMs / unit[1]), unit[0]);
}

export function formatDuration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return `${seconds} s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes} min ${seconds % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** As in "12.4K". */
export function formatCount(count: number): string {
  return counts().format(count);
}

/** `null` is a price that nobody knows. */
export function formatUsd(usd: number | null): string {
  if (usd === null) return "price unknown";
  if (usd > 0 && usd < 0.0001) return "< $0.0001";
  return `$${usd.toFixed(usd > 0 && usd < 0.1 ? 4 : 2)}`;
}

export function plural(count: number, noun: string, nouns: string = `${noun}s`): string {
  return `${count.toLocaleString("en")} ${count === 1 ? noun : nouns}`;
}

let minutes: (() => number) | undefined;

/** Makes the calling binding run again each minute. */
export function everyMinute(): void {
  if (!minutes) {
    const count = state(0);
    setInterval(() => count.update((last) => last + 1), MINUTE_MS);
    minutes = count.get;
  }
  minutes();
}

/** A relative time that stays current, with the full one as its tooltip. */
export function Time(at: Instant): HTMLElement {
  return h("time", { title: formatDateTime(at) }, () => {
    everyMinute();
    return formatRelative(at);
  });
}

/** Text as it is, and any other value as JSON. */
export function formatValue(value: unknown, maxLength: number): string {
  const text = typeof value === "string" ? value : JSON.stringify(value, null, 2);
  return text.length > maxLength ? `${text.slice(0, maxLength)}\n… cut short here` : text;
}
