// Plans the undo of files, folders and links. No link is followed, and nothing is removed that has no kept copy.
import { chmodSync, symlinkSync } from "node:fs";
import { basename, dirname } from "node:path";
import type { Kernel } from "../../extensions/host.ts";
import { BorError } from "../../platform/errors.ts";
import { sha256 } from "../../platform/ids.ts";
import { Pace } from "../../platform/pace.ts";
import { FILE_KIND } from "../../store/checkpoints.ts";
import { isSameVersion, placeAt, readVersion } from "../../store/file-version.ts";
import type { TurnRef, Version } from "../../store/history.ts";
import type { ItemChanges } from "./changes.ts";
import { CHANGED_SINCE, COPY_GONE, type Step, type UndoItem } from "./outcome.ts";

/** A path's way back: from what the turn left, to what it found. */
interface Return {
  item: UndoItem;
  absolute: string;
  from: Version | undefined;
  to: Version | undefined;
  /** Why it cannot be told what to restore. */
  doubt?: string;
}

const NOUNS = { content: "file", pieces: "file", folder: "folder", link: "link", skipped: "item" };

export class FileUndo {
  readonly #kernel: Kernel;
  readonly #undoTurn: TurnRef;

  constructor(kernel: Kernel, undoTurn: TurnRef) {
    this.#kernel = kernel;
    this.#undoTurn = undoTurn;
  }

  /** In the order in which to apply them: moves, then removals from the inside out, then the rest from the outside in. */
  async plan(items: readonly ItemChanges[]): Promise<Step[]> {
    const returns = items
      .map((item) => this.#returnOf(item))
      .filter(({ from, to, doubt }) => doubt ?? !isSameVersion(from, to));
    const moves = this.#planMoves(returns);
    const rest = returns.filter((one) => !moves.paired.has(one)).sort((a, b) => a.absolute.length - b.absolute.length);
    spareSuccessors(rest);
    const leaving = new Set(moves.leaving);
    const steps = moves.steps;
    const pace = new Pace();
    for (const one of [...rest.filter(({ to }) => !to).reverse(), ...rest.filter(({ to }) => to)]) {
      const step = this.#planReturn(one, leaving);
      if (step) steps.push(step);
      if (step?.verdict === "restore" && !one.to) leaving.add(one.absolute);
      if (pace.isDue()) await pace.rest();
    }
    return steps;
  }

  #returnOf({ target, changes }: ItemChanges): Return {
    const [to, from] = [changes[0]?.before, changes.at(-1)?.after];
    const item = { kind: FILE_KIND, target, summary: `the ${NOUNS[(to ?? from)?.type ?? "content"]} ${target}` };
    const wasInterrupted = changes.some(
      (change, index) => index > 0 && !isSameVersion(changes[index - 1]?.after, change.before),
    );
    const doubt = changes.some(({ unclear }) => unclear)
      ? "a command was running at the same time, and it is unclear who changed it"
      : wasInterrupted
        ? "someone else changed it during the turn"
        : undefined;
    return { item, absolute: this.#kernel.checkpoints.absoluteOf(target), from, to, doubt };
  }

  /** What was too large to keep can still be moved back: it shows as gone from one path and new at another. */
  #planMoves(returns: readonly Return[]): { steps: Step[]; paired: Set<Return>; leaving: string[] } {
    const arrivals = new Map(
      returns.flatMap((one) => (one.from?.type === "skipped" && !one.to && !one.doubt ? [[one.from.stamp, one]] : [])),
    );
    const moves = returns.flatMap((origin) => {
      const arrival =
        origin.to?.type === "skipped" && !origin.from && !origin.doubt ? arrivals.get(origin.to.stamp) : undefined;
      return arrival && this.#isAsLeft(origin) && this.#isAsLeft(arrival) ? [{ origin, arrival }] : [];
    });
    const steps = moves.map(
      ({ origin, arrival }): Step => ({
        item: origin.item,
        verdict: "restore",
        apply: () =>
          this.#change([arrival, origin], () =>
            placeAt(arrival.absolute).root.rename(placeAt(arrival.absolute).path, placeAt(origin.absolute).path),
          ),
      }),
    );
    return {
      steps,
      paired: new Set(moves.flatMap(({ origin, arrival }) => [origin, arrival])),
      leaving: moves.map(({ arrival }) => arrival.absolute),
    };
  }

  #planReturn(one: Return, leaving: ReadonlySet<string>): Step | undefined {
    const { item, from, to, doubt, absolute } = one;
    const current = this.#versionAt(absolute, from);
    if (isSameVersion(current, to)) return undefined;
    if (doubt ?? !isSameVersion(current, from)) return { item, verdict: "conflict", reason: doubt ?? CHANGED_SINCE };
    for (const version of [to, from])
      if (version?.type === "skipped") return { item, verdict: "irreversible", reason: version.why };
    if (to?.type === "content" && this.#kernel.history.blobs.sizeOf(to.hash) === undefined)
      return { item, verdict: "irreversible", reason: COPY_GONE };
    if (from?.type === "folder" && to?.type !== "folder") {
      const { root, path } = placeAt(absolute);
      // A folder that holds later work stays, which is a conflict only if something else was to take its place.
      const isKept = root.list(path).some(({ name }) => !leaving.has(root.absolute(`${path}/${name}`)));
      if (isKept) return to && { item, verdict: "conflict", reason: "it is now a folder that holds later work" };
    }
    return { item, verdict: "restore", apply: () => this.#change([one], () => this.#put(one)) };
  }

  #change(returns: readonly Return[], write: () => void): void {
    const { history, disk } = this.#kernel;
    if (!returns.every((one) => this.#isAsLeft(one))) throw new BorError("conflict", CHANGED_SINCE);
    write();
    history.record(
      this.#undoTurn,
      returns.map(({ item: { kind, target }, from, to }) => ({
        type: "change",
        kind,
        target,
        before: from,
        after: to,
      })),
    );
    for (const { absolute } of returns) disk.flushSoon(absolute);
  }

  #put({ absolute, from, to }: Return): void {
    const { root, path } = placeAt(absolute);
    const { blobs } = this.#kernel.history;
    const content = to?.type === "content" ? blobs.get(to.hash) : undefined;
    if (to?.type === "content" && !content) throw new BorError("not_found", COPY_GONE);
    // Kept again from the file itself, so that undoing the undo does not rest on an unflushed copy.
    if (from?.type === "content") blobs.put(root.read(path, Number.POSITIVE_INFINITY));
    if (from && (from.type !== to?.type || from.type === "link")) root.remove(path);

    if (to?.type === "content" && content) root.write(path, content, to.mode);
    else if (to?.type === "link") {
      root.makeFolder(dirname(path));
      root.atEntry(path, (entry) => symlinkSync(to.to, entry));
    } else if (to?.type === "folder") {
      root.makeFolder(path);
      root.inFolder(path, (here) => chmodSync(here, to.mode));
    }
  }

  #isAsLeft({ absolute, from, to }: Return): boolean {
    const current = this.#versionAt(absolute, from);
    // Moving something back may already have made the folder that it lay in.
    return isSameVersion(current, from) || (!from && current?.type === "folder" && to?.type === "folder");
  }

  #versionAt(absolute: string, expected: Version | undefined): Version | undefined {
    const place = placeAt(absolute);
    try {
      const stats = place.root.stat(place.path);
      const maxBytes = expected?.type === "skipped" ? -1 : this.#kernel.config.limits.historyFileBytes;
      return stats && readVersion(place, stats, { maxBytes, hash: sha256 });
    } catch (error) {
      // Behind a link or a closed folder nothing is ours to see. Writing there is refused by the path guard.
      if (error instanceof BorError) return undefined;
      throw error;
    }
  }
}

/** `big.csv.gz` may be all that is left of a `big.csv` that was too large to keep, so it must not go as well. */
function spareSuccessors(returns: readonly Return[]): void {
  const stemOf = ({ absolute }: Return): string => basename(absolute).replace(/\..*/s, "");
  const lost = new Map(
    returns.flatMap((one) =>
      one.to?.type === "skipped" && !one.from && stemOf(one) ? [[stemOf(one), one.item.target]] : [],
    ),
  );
  for (const one of returns) {
    const original = !one.to && one.from?.type === "content" && lost.get(stemOf(one));
    if (original) one.doubt ??= `it may be all that is left of ${original}, which cannot be brought back`;
  }
}
