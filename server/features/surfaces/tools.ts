// The five core tools. Their schemas go into every prompt, so the prompt section and the guide carry the detail.
import { requireTool } from "../../bus/caller.ts";
import { s } from "../../bus/schema.ts";
import { type CallContext, type Service, service } from "../../bus/service.ts";
import { describeBuilt, describeReading, sampled } from "./model-views.ts";
import type { Parts } from "./parts.ts";
import { fields } from "./surface.ts";
import type { Built } from "./workshop.ts";

const id = s.string({ maxLength: 80 });
const permissions = s.optional(s.object({}, { open: true }));

export function surfaceTools({ host, library, workshop, briefings }: Parts): Service[] {
  const { shelf, states } = library;
  const data = (): Promise<typeof import("./data.ts")> => import("./data.ts");

  /** A shortcut shows in its chat. An app opens for someone who is there to see it. */
  function arrived(made: Built, { turn }: CallContext): Built {
    briefings.note(made.id, turn?.chatId);
    if (made.kind === "app" && turn?.attendance === "present") host.events.emit({ type: "launch", id: made.id });
    return made;
  }

  return [
    service({
      uri: "bos://surfaces/library/create",
      description:
        "Build an app (a window) or a shortcut (a card in the chat). doc: its purpose and its state's shape.",
      effect: "write",
      input: s.object({
        kind: fields.kind,
        name: fields.name,
        html: s.string(),
        doc: s.string(),
        id: s.optional(fields.id),
        icon: s.optional(s.string({ maxLength: 32, description: "An emoji" })),
        state: s.optional(s.json()),
        permissions,
      }),
      tool: { name: "create_surface", tier: "essential" },
      summary: ({ kind, name }) => `Create the ${kind} ${name}`,
      refs: (input) => ({ surfaceId: input.id }),
      run: async (input, context) => arrived(await (await workshop()).createOrDraft(input, context), context),
      forModel: describeBuilt,
    }),
    service({
      uri: "bos://surfaces/library/update",
      description: "Change a surface; its data stays. Prefer edits to html.",
      effect: "write",
      input: s.object({
        id,
        html: s.optional(s.string()),
        edits: s.optional(s.array(s.object({ search: s.string({ minLength: 1 }), replace: s.string() }))),
        doc: s.optional(s.string()),
        permissions,
      }),
      tool: { name: "update_surface", tier: "core" },
      summary: (input) => `Update ${input.id}`,
      refs: (input) => ({ surfaceId: input.id }),
      async run(input, context) {
        const isNew = !shelf.has(input.id);
        const made = await briefings.around(
          input.id,
          context,
          async () => await (await workshop()).update(input, context),
        );
        return isNew ? arrived(made, context) : made;
      },
      forModel: describeBuilt,
    }),
    service({
      uri: "bos://surfaces/library/read",
      description: 'Read a surface: doc, state and HTML. With a pointer ("" for all), no HTML. toFile saves that JSON.',
      effect: "read",
      input: s.object({ id, pointer: s.optional(s.string()), toFile: s.optional(s.string()) }),
      tool: { name: "read_surface", tier: "core" },
      async run(input, context) {
        const reading = await (await data()).readSurface(library, input, context);
        briefings.note(input.id, context.turn?.chatId);
        return context.caller.kind === "model" && !context.turn?.jobId ? sampled(reading) : reading;
      },
      forModel: describeReading,
    }),
    service({
      uri: "bos://surfaces/library/launch",
      description: "Open a surface on the user's screen.",
      effect: "read",
      input: s.object({ id }),
      tool: { name: "launch_surface", tier: "core" },
      route: "POST /api/surfaces/:id/launch",
      callers: ["surface"],
      bridge: true,
      needs(input, { caller }) {
        if (caller.kind !== "surface" || caller.id === input.id) return [];
        return [{ key: `launch:${input.id}`, summary: `Open ${shelf.get(input.id).name}`, remember: "on-yes" }];
      },
      run(input) {
        const { kind, name } = shelf.lookUp(input.id);
        host.events.emit({ type: "launch", id: input.id });
        return { id: input.id, kind, name };
      },
    }),
    service({
      uri: "bos://surfaces/state/mutate",
      description:
        "Change a surface's state with JSON Patch ops, or a file that holds them. Open copies update at once.",
      effect: "write",
      input: s.object({
        id,
        ops: s.optional(
          s.array(
            s.object(
              { op: s.string(), path: s.string(), value: s.optional(s.json()), from: s.optional(s.string()) },
              { open: true },
            ),
          ),
        ),
        opsFile: s.optional(s.string()),
      }),
      tool: { name: "mutate_surface_data", tier: "core" },
      summary: (input) => `Change the data of ${input.id}`,
      refs: (input) => ({ surfaceId: input.id }),
      async run(input, context) {
        const { name } = shelf.lookUp(input.id);
        if (input.opsFile) requireTool(host.bus.registry, "read_file", context);
        const ops = await (await data()).opsOf(input, context, host.config.limits.jsonBodyBytes);
        return await briefings.around(input.id, context, async () => {
          const { revision } = await states.alone(input.id, () => states.change(input.id, { ops }, context));
          return { id: input.id, name, applied: ops.length, revision };
        });
      },
    }),
  ];
}
