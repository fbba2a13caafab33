// A surface as one file, and the starters, which arrive the same way. Neither brings any grant along.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type Infer, s } from "../../bus/schema.ts";
import { parse, parseStored } from "../../bus/schema-check.ts";
import { BorError, unlessMissing } from "../../platform/errors.ts";
import { isObject, parseJson } from "../../platform/json.ts";
import { packageRoot } from "../../platform/package-root.ts";
import { emptyStateFor } from "./empty-state.ts";
import type { Library } from "./store/library.ts";
import { blueprintFields, fields, ID_PATTERN, kindOf } from "./surface.ts";
import type { NewSurface } from "./workshop.ts";

const FORMAT = "bor-surface/1";
const STARTERS = join(packageRoot, "surfaces/starters");

const exportSchema = s.object({
  format: s.enum([FORMAT]),
  kind: fields.kind,
  ...blueprintFields,
  state: s.optional(s.json()),
  files: s.optional(s.array(s.object({ mimeType: s.string(), base64: s.string() }))),
});

const starterSchema = s.object(
  { name: fields.name, icon: fields.icon, description: s.string(), permissions: s.optional(s.json()) },
  { open: true },
);

export type Starter = Infer<typeof starterSchema> & { id: string };

export function exportSurface({ shelf, states }: Library, id: string, withData: boolean): Infer<typeof exportSchema> {
  const code = { format: FORMAT, kind: kindOf(id), ...shelf.blueprintOf(id) } as const;
  if (!withData) return { ...code, state: emptyStateFor(code.html, states.get(id).state) };
  const files = Array.from(shelf.attachmentsOf(id).all(), ({ mimeType, bytes }) => ({
    mimeType,
    base64: bytes.toString("base64"),
  }));
  return { ...code, state: states.get(id).state, files };
}

export function readExport(content: unknown): NewSurface {
  if (!isObject(content) || content.format !== FORMAT) {
    throw new BorError("invalid", `This is not an exported surface: its "format" is not "${FORMAT}".`);
  }
  const { files = [], ...surface } = parse(exportSchema, content, "The exported surface");
  return {
    ...surface,
    files: files.map(({ mimeType, base64 }) => ({ mimeType, bytes: Buffer.from(base64, "base64") })),
  };
}

export function listStarters(): Starter[] {
  return readdirSync(STARTERS)
    .filter((id) => ID_PATTERN.test(id))
    .map((id) => ({ ...parseStored(starterSchema, textOf(id, "surface.json"), id), id }));
}

export function readStarter(id: string): NewSurface {
  const starters = listStarters();
  const starter = starters.find((candidate) => candidate.id === id);
  if (!starter) throw new BorError("not_found", `The starters are ${starters.map((one) => one.id).join(", ")}.`);
  const state = parseJson(unlessMissing(() => textOf(id, "state.json")) ?? "{}", id);
  return { ...starter, kind: kindOf(id), html: textOf(id, "index.html"), doc: textOf(id, "surface.md"), state };
}

function textOf(id: string, file: string): string {
  return readFileSync(join(STARTERS, id, file), "utf8");
}
