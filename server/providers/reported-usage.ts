// One figure that is no number would spoil the day's running sum, and with it the budget and every later line.
import type { ReportedUsage } from "./provider.ts";

/** A provider's usage, with 0 for each count that is missing or makes no sense. */
export function soundUsage(usage: Partial<ReportedUsage> = {}): ReportedUsage {
  const { costUsd } = usage;
  return {
    inputTokens: counted(usage.inputTokens),
    outputTokens: counted(usage.outputTokens),
    cacheReadTokens: counted(usage.cacheReadTokens),
    cacheWriteTokens: counted(usage.cacheWriteTokens),
    costUsd: costUsd === counted(costUsd) ? costUsd : undefined,
  };
}

function counted(figure: unknown): number {
  return typeof figure === "number" && figure > 0 && Number.isFinite(figure) ? figure : 0;
}
