import type { Host } from "../../extensions/host.ts";
import { DAY_MS } from "../../platform/clock.ts";
import { Pace } from "../../platform/pace.ts";
import type { UsageEntry } from "../../providers/ledger.ts";
import { dayReader } from "../../providers/local-day.ts";
import { PRICES_DATED } from "../../providers/prices.ts";
import type { Spent, Totals, UsageView } from "./views.ts";

const GROUPS = { models: "model", chats: "chatId", jobs: "jobId", surfaces: "surfaceId", turns: "turnId" } as const;
const MAX_ROWS = 200;

type Key = (typeof GROUPS)[keyof typeof GROUPS];
export type UsageQuery = { days?: number } & Partial<Record<Key, string>>;

/** Sums the ledger over the owner's last days. Turns come newest first, and the other groups largest first. */
export async function usageReport(
  { models, config, clock }: Host,
  { days = 30, ...only }: UsageQuery,
): Promise<UsageView> {
  const dayOf = dayReader(config.current.timeZone);
  const now = clock.now();
  const today = dayOf(now);
  const dates = Array.from({ length: days }, (_, index) => dateBefore(today, days - 1 - index));
  const byDay = new Map(dates.map((day) => [day, noTotals()]));
  const groups = new Map(Object.values(GROUPS).map((key) => [key, new Map<string, Totals>()]));
  const isAsked = (entry: UsageEntry): boolean =>
    Object.values(GROUPS).every((key) => !only[key] || only[key] === entry[key]);
  const total = noTotals();

  const pace = new Pace();
  for (let back = 0; back <= days; back++) {
    for (const entry of models.ledger.entriesOn(now - back * DAY_MS)) {
      if (pace.isDue()) await pace.rest();
      const day = byDay.get(dayOf(Date.parse(entry.at)));
      if (!day || !isAsked(entry)) continue;
      add(day, entry);
      add(total, entry);
      for (const [key, rows] of groups) {
        const id = entry[key];
        if (id) rows.set(id, add(rows.get(id) ?? noTotals(), entry));
      }
    }
  }

  function rowsOf(key: Key): Spent[] {
    const rows = Array.from(groups.get(key) ?? [], ([id, totals]) => ({ id, ...totals }));
    return (key === "turnId" ? rows : rows.sort(largestFirst)).slice(0, MAX_ROWS);
  }
  return {
    budget: models.ledger.budget,
    pricesDated: PRICES_DATED,
    today: byDay.get(today) ?? noTotals(),
    total,
    days: Array.from(byDay, ([day, totals]) => ({ day, ...totals })),
    models: rowsOf("model"),
    chats: rowsOf("chatId"),
    jobs: rowsOf("jobId"),
    surfaces: rowsOf("surfaceId"),
    turns: rowsOf("turnId"),
  };
}

function dateBefore(date: string, days: number): string {
  return new Date(Date.parse(date) - days * DAY_MS).toISOString().slice(0, 10);
}

function noTotals(): Totals {
  return { requests: 0, inputTokens: 0, outputTokens: 0, cacheReadTokens: 0, costUsd: 0, unpricedTokens: 0 };
}

function add(totals: Totals, { inputTokens, outputTokens, cacheReadTokens = 0, costUsd }: UsageEntry): Totals {
  if (costUsd !== null) totals.costUsd = (totals.costUsd ?? 0) + costUsd;
  else if (totals.requests === 0) totals.costUsd = null;
  if (costUsd === null) totals.unpricedTokens += inputTokens + outputTokens;
  totals.requests++;
  totals.inputTokens += inputTokens;
  totals.outputTokens += outputTokens;
  totals.cacheReadTokens += cacheReadTokens;
  return totals;
}

function largestFirst(a: Totals, b: Totals): number {
  return (b.costUsd ?? 0) - (a.costUsd ?? 0) || b.inputTokens + b.outputTokens - a.inputTokens - a.outputTokens;
}
