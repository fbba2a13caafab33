import type { Kernel } from "../../extensions/host.ts";
import { DAY_MS } from "../../platform/clock.ts";
import { Pace } from "../../platform/pace.ts";
import { hashesIn, hashesOf } from "../../store/history.ts";

/** Keeps the newest turns that fit the age and size caps, and removes the content that nothing refers to. */
export async function pruneHistory({ history, checkpoints, config, clock }: Kernel): Promise<void> {
  const { historyDays, historyBytes } = config.limits;
  const sinceMs = clock.now() - historyDays * DAY_MS;
  await history.blobs.sweep(async () => {
    const used = new Set<string>();
    let bytes = 0;
    const pace = new Pace();
    const count = async (hashes: readonly string[]): Promise<void> => {
      for (const hash of hashes) {
        if (!used.has(hash)) bytes += history.blobs.sizeOf(hash) ?? 0;
        used.add(hash);
        if (pace.isDue()) await pace.rest();
      }
    };
    await count((await checkpoints.heldEntries(sinceMs)).flatMap(({ version }) => hashesOf(version)));

    const turns = [...history.turns()];
    // The turn that crosses the size cap stays, so the newest one can always be undone.
    let kept = 0;
    for (const turn of turns) {
      if (Date.parse(turn.at) < sinceMs || (kept > 0 && bytes > historyBytes)) break;
      await count(hashesIn(history.recordsOf(turn.id)));
      kept++;
    }
    const dropped = new Set(turns.slice(kept).map(({ id }) => id));
    history.dropTurns(({ id }) => dropped.has(id));
    history.notePruned(turns[kept]?.at);
    return used;
  });
}
