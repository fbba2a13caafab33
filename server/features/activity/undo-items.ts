// Plans the undo of all that is not a file: surfaces, state, memories, jobs, and whatever else has an `UndoKind`.
import { messageOf } from "../../platform/errors.ts";
import { Pace } from "../../platform/pace.ts";
import type { History, TurnRef, UndoKind } from "../../store/history.ts";
import { type ItemChanges, itemKey } from "./changes.ts";
import { CHANGED_SINCE, type Step, type UndoItem } from "./outcome.ts";
import { isSame, type Reversal, readItem, reverse } from "./reversal.ts";

export async function planItems(history: History, items: readonly ItemChanges[], undoTurn: TurnRef): Promise<Step[]> {
  const steps: Step[] = [];
  const staying = new Set<string>();
  // Last changed first, so that what a thing contains is restored while the thing is still there.
  for (const changed of items.toReversed()) {
    const { kind: name, target } = changed;
    const kind = history.kinds.get(name);
    const item: UndoItem = { kind: name, target, summary: kind?.describe(target) ?? `${name} ${target}` };
    try {
      if (!kind) throw new Error("the plugin that made this change is not loaded");
      const earlier = await reverse(history, changed, { kind });
      const { current, content, conflicts } = earlier;
      const reason = conflicts.every((pointer) => pointer === "")
        ? CHANGED_SINCE
        : `${conflicts.slice(0, 5).join(", ")} changed since`;
      if (isSame(content, current)) {
        if (conflicts.length > 0) steps.push({ item, verdict: "conflict", reason });
      } else if (content === undefined && (await holdsLaterWork(history, changed, items))) {
        steps.push({ item, verdict: "conflict", reason: "it holds data that was added since" });
        for (const inner of kind.contains ?? []) staying.add(itemKey({ kind: inner, target }));
      } else {
        const work = (): Promise<void> => restore(history, changed, { kind, earlier, undoTurn });
        const apply = (): Promise<void> => (kind.alone ? kind.alone(target, work) : work());
        steps.push({ item, verdict: "restore", apply, partly: conflicts.length > 0 ? reason : undefined });
      }
    } catch (error) {
      steps.push({ item, verdict: "irreversible", reason: messageOf(error) });
    }
  }
  return steps.filter(({ item }) => !staying.has(itemKey(item)));
}

/** Works the reversal out again if an open app has written since the plan was made. */
async function restore(
  history: History,
  changed: ItemChanges,
  { kind, earlier, undoTurn }: { kind: UndoKind; earlier: Reversal; undoTurn: TurnRef },
): Promise<void> {
  const { current, content } = await reverse(history, changed, { kind, earlier });
  if (isSame(content, current)) return;
  const copies = [current, content].filter((bytes) => bytes !== undefined);
  if (kind.alone) await history.storeAhead(copies, new Pace());
  history.keep(undoTurn, { kind: changed.kind, target: changed.target, before: current, after: content });
  await kind.write(changed.target, content);
}

/** Whether removing an item would take along something that the turn did not put there, as an app does its data. */
async function holdsLaterWork(
  history: History,
  { kind, target }: ItemChanges,
  items: readonly ItemChanges[],
): Promise<boolean> {
  for (const name of history.kinds.get(kind)?.contains ?? []) {
    const inner = history.kinds.get(name);
    if (!inner) continue;
    const changed = items.find((item) => itemKey(item) === itemKey({ kind: name, target }));
    const rest = changed ? (await reverse(history, changed, { kind: inner })).content : await readItem(inner, target);
    if (rest && !/^\s*(\{\s*\}|\[\s*\])?\s*$/.test(rest.toString())) return true;
  }
  return false;
}
