// The "when" of the job editor. The common schedules get plain fields, and any other is edited as cron.
import type { Schedule } from "../../../server/features/cron/job.ts";
import { Select, TextField } from "../../controls/fields.ts";
import { deviceZone } from "../../controls/format.ts";
import { type Child, h, when } from "../../kernel/dom.ts";
import { state } from "../../kernel/reactive.ts";
import { config } from "../../link/config.ts";
import { loadPreview } from "./store.ts";

const KINDS = {
  once: "Once",
  daily: "Daily or weekly",
  interval: "At an interval",
  cron: "Cron expression",
  event: "On an event",
};
const DAYS = {
  "*": "Every day",
  "MON-FRI": "Weekdays",
  "SAT,SUN": "Weekends",
  MON: "Mondays",
  TUE: "Tuesdays",
  WED: "Wednesdays",
  THU: "Thursdays",
  FRI: "Fridays",
  SAT: "Saturdays",
  SUN: "Sundays",
};
const UNITS = { "1": "Seconds", "60": "Minutes", "3600": "Hours", "86400": "Days" };
const HOUR_MS = 3_600_000;

export const optionsOf = <Key extends string>(labels: Record<Key, string>): { value: Key; label: string }[] =>
  (Object.entries(labels) as [Key, string][]).map(([value, label]) => ({ value, label }));

/** As a `datetime-local` field holds it, in the browser's zone. */
function localTime(instant: number): string {
  return new Date(instant - new Date(instant).getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

function fieldsOf(given: Schedule | undefined) {
  const {
    at,
    cron = "0 9 * * *",
    everySeconds = 3600,
    event = "",
    timeZone,
  } = (given ?? {}) as Partial<Record<"at" | "cron" | "event" | "timeZone", string> & { everySeconds: number }>;
  const [, minute = "0", hour = "9", days = ""] = /^(\d+) (\d+) \* \* (\S+)$/.exec(cron.toUpperCase()) ?? [];
  const unit = Object.keys(UNITS).findLast((seconds) => everySeconds % Number(seconds) === 0) ?? "1";
  const kindOf = (schedule: Schedule): keyof typeof KINDS => {
    if ("cron" in schedule) return days in DAYS ? "daily" : "cron";
    return "at" in schedule ? "once" : "event" in schedule ? "event" : "interval";
  };
  return {
    kind: state(given ? kindOf(given) : "once"),
    at: state(localTime(at ? Date.parse(at) : Date.now() + HOUR_MS)),
    time: state(`${hour.padStart(2, "0")}:${minute.padStart(2, "0")}`),
    days: state(days in DAYS ? days : "*"),
    count: state(String(everySeconds / Number(unit))),
    unit: state(unit),
    cron: state(cron),
    event: state(event),
    timeZone: timeZone ?? config.value()?.timeZone ?? deviceZone(),
  };
}

export function scheduleFields(given: Schedule | undefined): { view: Child; read: () => Schedule } {
  const { kind, at, time, days, count, unit, cron, event, timeZone } = fieldsOf(given);
  // The browser reads a date and time in its own zone, while the preview is in the presence's.
  const zoneHint = timeZone !== deviceZone() && `In this device's zone, ${deviceZone()}.`;
  const readers: Record<keyof typeof KINDS, () => Schedule> = {
    once: () => ({ at: new Date(at.get()).toJSON() ?? at.get() }),
    daily: () => ({ cron: `${time.get().split(":").map(Number).reverse().join(" ")} * * ${days.get()}`, timeZone }),
    interval: () => ({ everySeconds: Number(count.get()) * Number(unit.get()) }),
    cron: () => ({ cron: cron.get(), timeZone }),
    event: () => ({ event: event.get().trim() }),
  };
  const views: Record<keyof typeof KINDS, () => Child> = {
    once: () =>
      TextField({ label: "Date and time", type: "datetime-local", value: at, required: true, hint: zoneHint }),
    daily: () => [
      Select<string>({ label: "Days", value: days, options: optionsOf(DAYS) }),
      TextField({ label: "Time", type: "time", value: time, required: true }),
    ],
    interval: () => [
      TextField({ label: "Every", type: "number", min: "1", step: "any", value: count, required: true }),
      Select<string>({ label: "Unit", value: unit, options: optionsOf(UNITS) }),
    ],
    cron: () => TextField({ label: "Expression", value: cron, required: true, spellcheck: false }),
    event: () => TextField({ label: "Topic", value: event, required: true, placeholder: "card_updated" }),
  };
  const read = (): Schedule => readers[kind.get()]();
  const preview = loadPreview(read);
  const previewText = (): string => {
    const now = preview.get();
    if (now.status !== "ready") return now.status === "failed" ? now.message : "";
    const { when: words, nextRuns } = now.value;
    return nextRuns.length > 1 ? `${words}. Next: ${nextRuns.join(" · ")}` : words;
  };
  const view = [
    h(
      "div",
      { className: "job-fields" },
      Select({ label: "When", value: kind, options: optionsOf(KINDS) }),
      when(kind.get, (shown) => views[shown]()),
    ),
    h("p", { className: "hint job-preview", ariaLive: "polite" }, previewText),
  ];
  return { view, read };
}
