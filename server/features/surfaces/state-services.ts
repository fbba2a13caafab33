import { type Infer, s } from "../../bus/schema.ts";
import type { CallContext, Service } from "../../bus/service.ts";
import { BorError } from "../../platform/errors.ts";
import { Pace } from "../../platform/pace.ts";
import { replacing, type States } from "./store/states.ts";
import { fields, type Snapshot } from "./surface.ts";

const MAX_WRITERS = 200;

const { id } = fields;
const baseRevision = s.optional(s.integer({ description: "Refuse the write unless the state is at this revision" }));
const writer = s.object(
  { name: s.string({ maxLength: 64 }), offset: s.integer({ minimum: 0 }) },
  { description: "Makes a repeat harmless. `offset` counts the operations that this writer had stored before these" },
);
const patchInput = s.object({
  id,
  ops: s.array(s.json(), { description: "RFC 6902 operations" }),
  baseRevision,
  brief: s.optional(s.boolean({ description: "Reply with the revision alone" })),
  writer: s.optional(writer),
  unprompted: s.optional(
    s.boolean({ description: "Nobody entered this, so it does not keep undo from removing the app" }),
  ),
});

export type PatchInput = Infer<typeof patchInput>;

/** Open to every kind of caller and never throttled, but a surface reaches only its own. */
function stateService<Input extends { id: string }>(definition: Service<Input>): Service<Input> {
  return {
    ...definition,
    callers: ["model", "surface", "mcp"],
    bridge: true,
    throttle: "never",
    refs: (input) => ({ surfaceId: input.id }),
    needs(input, { caller }) {
      if (caller.kind !== "surface" || caller.id === input.id) return [];
      throw new BorError("denied", "A surface reaches only its own state.");
    },
  };
}

export function stateServices(states: States): Service[] {
  const patch = skippingRepeats(states);
  return [
    stateService({
      uri: "bos://surfaces/state/get",
      description: "Read a surface's state.",
      effect: "read",
      input: s.object({ id }),
      route: "GET /api/widgets/:id/state",
      run: (input) => afterRest(states.get(input.id)),
    }),
    stateService({
      uri: "bos://surfaces/state/put",
      description: "Replace a surface's state.",
      effect: "write",
      input: s.object({ id, state: s.json(), baseRevision }),
      route: "PUT /api/widgets/:id/state",
      async run({ id, state, baseRevision }, context) {
        const write = { ops: replacing(state), baseRevision };
        return await forReply(await states.alone(id, () => states.change(id, write, context)), context);
      },
    }),
    stateService({
      uri: "bos://surfaces/state/patch",
      description: "Change a surface's state with a JSON Patch. All of it applies, or none.",
      effect: "write",
      input: patchInput,
      route: "PATCH /api/widgets/:id/state",
      async run(input, context) {
        const snapshot = await states.alone(input.id, () => patch(input, context));
        return input.brief ? { revision: snapshot.revision } : await forReply(snapshot, context);
      },
    }),
    stateService({
      uri: "bos://surfaces/state/reset",
      description: "Reset a surface's state to {}.",
      effect: "write",
      input: s.object({ id }),
      route: "DELETE /api/widgets/:id/state",
      run: ({ id }, context) => states.alone(id, () => states.change(id, { ops: replacing({}) }, context)),
    }),
  ];
}

/** A model has no use for what it has just written. */
async function forReply(snapshot: Snapshot, { caller }: CallContext): Promise<Partial<Snapshot>> {
  return caller.kind === "model" ? { revision: snapshot.revision } : await afterRest(snapshot);
}

/** Encoding a large state for the reply takes a turn of the event loop to itself. */
async function afterRest(snapshot: Snapshot): Promise<Snapshot> {
  await new Pace().rest();
  return snapshot;
}

/**
 * A tab that closes, or loses its connection, sends again what it has no answer for, and more behind it.
 * The operations that did arrive are skipped, and do not make the rest stale.
 */
function skippingRepeats(states: States): (input: PatchInput, context: CallContext) => Promise<Snapshot> {
  const stored = new Map<string, { count: number; revision: number }>();
  return async (input, context) => {
    if (!input.writer) return await states.change(input.id, input, context);
    const { name, offset } = input.writer;
    const key = `${input.id} ${name}`;
    const last = stored.get(key);
    const isRepeat = last !== undefined && last.count > offset;
    const ops = isRepeat ? input.ops.slice(last.count - offset) : input.ops;
    if (ops.length === 0) return states.get(input.id);
    const baseRevision = isRepeat && input.baseRevision === last.revision - 1 ? last.revision : input.baseRevision;
    const snapshot = await states.change(input.id, { ...input, ops, baseRevision }, context);
    stored.delete(key);
    stored.set(key, { count: offset + input.ops.length, revision: snapshot.revision });
    if (stored.size > MAX_WRITERS) stored.delete(stored.keys().next().value ?? key);
    return snapshot;
  };
}
