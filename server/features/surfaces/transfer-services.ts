import { formatBytes } from "../../../common/format-bytes.ts";
import { s } from "../../bus/schema.ts";
import { service } from "../../bus/service.ts";
import { BorError } from "../../platform/errors.ts";
import { parseJsonBytes } from "../../platform/json.ts";
import { readBody } from "../../platform/read-body.ts";
import { describeBuilt } from "./model-views.ts";
import type { Parts } from "./parts.ts";
import { fields } from "./surface.ts";

const IMPORT_URI = "bos://surfaces/transfer/import";
const MAX_EXPORTED_FILE_BYTES = 32 * 1024 * 1024;
/** Room for those files as base64, with the state and the HTML. */
const MAX_IMPORT_BYTES = 2 * MAX_EXPORTED_FILE_BYTES;

export function setUpTransfer({ host, library, workshop }: Parts): void {
  const transfer = (): Promise<typeof import("./transfer.ts")> => import("./transfer.ts");
  host.bus.register(
    service({
      uri: "bos://surfaces/transfer/export",
      description: "Give a surface as one JSON document, with its state and files if `data` is true.",
      effect: "read",
      input: s.object({ id: fields.id, data: s.optional(s.boolean()) }),
      route: "GET /api/surfaces/:id/export",
      async run({ id, data = false }) {
        if (data && library.shelf.attachmentsOf(id).totalBytes() > MAX_EXPORTED_FILE_BYTES) {
          const limit = formatBytes(MAX_EXPORTED_FILE_BYTES);
          throw new BorError(
            "too_large",
            `Its files pass an export's limit of ${limit}. Export it without data, or use bor backup.`,
          );
        }
        return (await transfer()).exportSurface(library, id, data);
      },
    }),
    service({
      uri: IMPORT_URI,
      description: "Add a surface from an export. It is checked and tried like a new one, and has no grants.",
      effect: "write",
      input: s.json(),
      run: async (content, context) =>
        await (await workshop()).create((await transfer()).readExport(content), context, "Imported"),
    }),
    service({
      uri: "bos://surfaces/starters/list",
      description: "List the ready-made surfaces: spending, habits, notes and a focus timer.",
      effect: "read",
      input: s.object({}),
      callers: ["model"],
      route: "GET /api/surface-starters",
      run: async () => ({ starters: (await transfer()).listStarters() }),
    }),
    service({
      uri: "bos://surfaces/starters/install",
      description: "Add a ready-made surface to the library.",
      effect: "write",
      input: s.object({ id: fields.id }),
      callers: ["model"],
      route: "POST /api/surface-starters/:id",
      refs: (input) => ({ surfaceId: input.id }),
      async run({ id }, context) {
        const starter = { ...(await transfer()).readStarter(id), id: library.shelf.has(id) ? undefined : id };
        return await (await workshop()).create(starter, context, "Starter");
      },
      forModel: describeBuilt,
    }),
  );
  host.router.add({
    spec: "POST /api/surfaces/import",
    async handle({ request, caller, signal }) {
      const source = "The file";
      const content = await parseJsonBytes(await readBody(request, MAX_IMPORT_BYTES, source), source);
      return await host.bus.call(IMPORT_URI, content, { caller, signal });
    },
  });
}
