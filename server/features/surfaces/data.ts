// Moves state to and from BOR Home, so that the model can work on thousands of rows without retyping one.
import { valueAt } from "../../../common/json-pointer.ts";
import type { CallContext } from "../../bus/service.ts";
import { BorError } from "../../platform/errors.ts";
import { isObject, parseJsonBytes } from "../../platform/json.ts";
import type { Library } from "./store/library.ts";
import { withPatchErrors } from "./store/states.ts";
import type { Surface } from "./surface.ts";

export interface Reading extends Pick<Surface, "id" | "kind" | "name" | "version" | "permissions"> {
  doc: string;
  revision: number;
  pointer?: string;
  /** The state, or its part at the pointer. Absent when it went to a file. */
  state?: unknown;
  savedTo?: string;
  html?: string;
  lastError?: string;
}

export async function readSurface(
  { shelf, states, faults }: Library,
  { id, pointer, toFile }: { id: string; pointer?: string; toFile?: string },
  context: CallContext,
): Promise<Reading> {
  const { kind, name, version, permissions } = shelf.lookUp(id);
  const { state: whole, revision } = states.get(id);
  const state = withPatchErrors(() => valueAt(whole, pointer ?? ""));
  if (state === undefined) {
    const keys = isObject(whole) ? Object.keys(whole).slice(0, 50).join(", ") : "";
    throw new BorError("not_found", `The state has nothing at ${pointer?.slice(0, 200)}. Its keys: ${keys || "none"}.`);
  }
  const doc = shelf.textOf(id, "surface.md");
  const about = { id, kind, name, version, permissions, doc, revision, pointer, lastError: faults.get(id) };
  if (toFile === undefined)
    return { ...about, state, html: pointer === undefined ? shelf.textOf(id, "index.html") : undefined };
  // As the caller, whose own right to write there is what counts.
  await context.call("bos://files/home/write", { path: toFile, content: `${JSON.stringify(state)}\n` });
  return { ...about, savedTo: toFile };
}

export async function readHomeFile(
  { path, maxBytes }: { path: string; maxBytes: number },
  context: CallContext,
): Promise<{ bytes: Buffer; mimeType: string }> {
  const file = await context.callAsSystem("bos://files/home/read-bytes", { path, maxBytes });
  const { base64, mimeType } = file as { base64: string; mimeType: string };
  return { bytes: Buffer.from(base64, "base64"), mimeType };
}

export async function opsOf(
  { ops, opsFile }: { ops?: unknown[]; opsFile?: string },
  context: CallContext,
  maxBytes: number,
): Promise<unknown[]> {
  if (ops && !opsFile) return ops;
  if (!opsFile || ops?.length) throw new BorError("invalid", 'Give either "ops" or "opsFile".');
  const { bytes } = await readHomeFile({ path: opsFile, maxBytes }, context);
  const content = await parseJsonBytes(bytes, opsFile);
  const listed = isObject(content) ? content.ops : content;
  if (Array.isArray(listed)) return listed;
  throw new BorError(
    "invalid",
    `${opsFile} must hold a JSON list of operations, like [{"op": "add", "path": "/items/-", "value": 1}].`,
  );
}
