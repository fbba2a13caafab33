import { s } from "../../bus/schema.ts";
import { parseStored } from "../../bus/schema-check.ts";
import { parseJsonBytes } from "../../platform/json.ts";
import { Pace } from "../../platform/pace.ts";
import type { History } from "../../store/history.ts";
import { keptForm, type Library, SURFACE_KIND } from "./store/library.ts";
import { encodeAhead, piecesOf } from "./store/state-json.ts";
import { replacing, STATE_KIND } from "./store/states.ts";
import { blueprintFields, kindOf } from "./surface.ts";

const SOURCE = "The kept surface";

export function addUndoKinds(history: History, library: Library): void {
  const { shelf, states, trash } = library;
  const describe = (id: string): string => `the ${kindOf(id)} ${shelf.has(id) ? shelf.get(id).name : id}`;

  history.kinds.set(SURFACE_KIND, {
    describe,
    format: "bytes",
    contains: [STATE_KIND],
    read: (id) => (shelf.has(id) ? keptForm(shelf.blueprintOf(id)) : undefined),
    write(id, content) {
      if (!content) {
        if (shelf.has(id)) library.remove(id);
        return;
      }
      const blueprint = parseStored(s.object(blueprintFields), content, SOURCE);
      const trashed = shelf.has(id) ? undefined : trash.list().find((entry) => entry.id === id);
      if (trashed) library.restore(trashed);
      if (!shelf.has(id)) return void library.create(id, blueprint, { note: "Undo" });
      const afterOutside = shelf.versionsOf(id).cameAfterOutside(blueprint.html);
      library.update(id, { icon: undefined, ...blueprint }, { note: "Undo", afterOutside });
    },
  });

  history.kinds.set(STATE_KIND, {
    describe: (id) => `the data of ${describe(id)}`,
    format: "json",
    alone: (id, work) => states.alone(id, work),
    async read(id) {
      if (!shelf.has(id)) return undefined;
      const { state } = states.get(id);
      await encodeAhead(state, new Pace());
      return piecesOf(state);
    },
    isUnused: (id) => shelf.has(id) && states.isUnused(id),
    async write(id, content) {
      // No content means that the surface is about to go, and it takes its data to the trash.
      if (!content) return;
      const state = await parseJsonBytes(content, SOURCE);
      await states.change(id, { ops: replacing(state), unprompted: true });
    },
  });
}
