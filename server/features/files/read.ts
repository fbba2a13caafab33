import { closeSync } from "node:fs";
import { formatBytes } from "../../../common/format-bytes.ts";
import type { CallContext } from "../../bus/service.ts";
import { mediaTypeOf } from "../../http/media-types.ts";
import { BorError } from "../../platform/errors.ts";
import { findProgram } from "../../platform/find-program.ts";
import { Pace } from "../../platform/pace.ts";
import { tooLarge } from "../../platform/read-body.ts";
import { type OpenFile, readAt } from "../../platform/root.ts";
import { type FileKind, kindOf } from "./file-kinds.ts";
import { type PageRequest, pageOf } from "./paging.ts";
import type { Reading } from "./types.ts";
import { workers } from "./workers.ts";
import type { Asker, Workspace } from "./workspace.ts";

const BLOCK_BYTES = 64 * 1024;
const SNIFF_BYTES = 8192;
/** As base64 this is 5 MB, the most that every provider takes. */
const MAX_IMAGE_BYTES = 3.75 * 1024 * 1024;
const MAX_DOCUMENT_BYTES = 64 * 1024 * 1024;
const DOCUMENT_TIMEOUT_MS = 30_000;
/** The share of a tool result that a page may fill; the rest is for the note on how to go on. */
const PAGE_SHARE = 0.9;

export async function readFile(
  workspace: Workspace,
  { path: given, encoding, ...request }: PageRequest & { path: string; encoding?: string },
  context: CallContext,
): Promise<Reading> {
  const { root, path, shown } = workspace.locate(given, context);
  const file = root.open(path);
  const facts = { path: shown, size: file.stats.size };
  const maxBytes = Math.max(4, Math.floor(workspace.host.config.limits.toolResultBytes * PAGE_SHARE));
  try {
    const start = readAt(file.fd, 0, Math.min(file.stats.size, SNIFF_BYTES));
    const kind = encoding ? undefined : kindOf(start);
    if (kind?.reads?.startsWith("image/") && facts.size <= MAX_IMAGE_BYTES) {
      const [mimeType, bytes] = [kind.reads, readAt(file.fd, 0, facts.size)];
      // A function, so that the bytes stay out of events and replies, which are JSON.
      return { ...facts, kind: "image", mimeType, media: () => ({ mimeType, base64: bytes.toString("base64") }) };
    }
    const source = { ...file, name: shown, signal: context.signal };
    const text = kind ? await documentText(source, kind, workspace.host.secrets.env) : decoded(source, encoding);
    if ("description" in text) return { ...facts, kind: "binary", description: text.description };
    return { ...facts, kind: "text", ...(await pageOf(text, { ...request, maxBytes })) };
  } finally {
    closeSync(file.fd);
  }
}

export function readBytes(
  workspace: Workspace,
  { path: given, maxBytes = Infinity }: { path: string; maxBytes?: number },
  asker: Asker,
): { base64: string; mimeType: string; size: number } {
  const { root, path } = workspace.locate(given, asker);
  const bytes = root.read(path, Math.min(maxBytes, workspace.host.config.limits.attachmentBytes));
  const reads = kindOf(bytes.subarray(0, SNIFF_BYTES))?.reads;
  const mimeType = reads?.startsWith("image/") ? reads : mediaTypeOf(path);
  return { base64: bytes.toString("base64"), mimeType, size: bytes.length };
}

interface Source extends OpenFile {
  name: string;
  signal: AbortSignal;
}

async function* decoded({ fd, stats, name, signal }: Source, encoding = "utf-8"): AsyncGenerator<string> {
  const decode = decoderFor(encoding, name);
  const pace = new Pace();
  let held = "";
  for (let position = 0; position < stats.size; position += BLOCK_BYTES) {
    if (pace.isDue()) await pace.rest();
    signal.throwIfAborted();
    const text = held + decode(readAt(fd, position, Math.min(BLOCK_BYTES, stats.size - position)));
    held = text.endsWith("\r") ? "\r" : "";
    yield held ? text.slice(0, -1) : text;
  }
  yield held + decode();
}

/** Streaming also steers clear of Node 20's shortcut for windows-1252, which gets "€" wrong. */
function decoderFor(encoding: string, name: string): (bytes?: Buffer) => string {
  let decoder: InstanceType<typeof TextDecoder>;
  try {
    decoder = new TextDecoder(encoding, { fatal: true });
  } catch (cause) {
    throw new BorError("invalid", `"${encoding}" is not an encoding. Use a name such as windows-1252.`, { cause });
  }
  return (bytes) => {
    try {
      return decoder.decode(bytes, { stream: bytes !== undefined });
    } catch (cause) {
      throw new BorError(
        "invalid",
        `"${name}" is not ${decoder.encoding.toUpperCase()} text. Read it again with its encoding, such as "windows-1252" (Western Excel), "shift_jis" or "gbk".`,
        { cause },
      );
    }
  };
}

/** The text of a document, or else what to say about the file. */
async function documentText(source: Source, kind: FileKind, env: NodeJS.ProcessEnv): Promise<string[] | FileKind> {
  const { fd, stats, name, signal } = source;
  if (kind.reads === "pdf") return await pdfText(source, env);
  if (kind.reads?.startsWith("image/")) {
    return { description: `${kind.description} over ${formatBytes(MAX_IMAGE_BYTES)}. Make a smaller copy to see it` };
  }
  if (kind.reads !== "zip" || !/\.(xls|doc)[xm]$/i.test(name)) return kind;
  if (stats.size > MAX_DOCUMENT_BYTES) throw tooLarge(`"${name}"`, MAX_DOCUMENT_BYTES);
  const job = { fd, size: stats.size, name, maxBytes: MAX_DOCUMENT_BYTES };
  const late = `Reading "${name}" took too long. Convert it with a command.`;
  return [await workers.run("officeText", job, { signal, timeoutMs: DOCUMENT_TIMEOUT_MS, late })];
}

async function pdfText({ fd, name, signal }: Source, env: NodeJS.ProcessEnv): Promise<string[] | FileKind> {
  const program = findProgram(["pdftotext"], env);
  if (!program) return { description: "a PDF document. Its text needs pdftotext, from the package poppler-utils" };
  const { runProgram } = await import("../../platform/run-program.ts");
  const limits = { timeoutMs: DOCUMENT_TIMEOUT_MS, maxBytes: MAX_DOCUMENT_BYTES };
  const args = ["-layout", "-enc", "UTF-8", "-", "-"];
  const { code, stdout, stderr } = await runProgram(program, args, { env: {}, input: fd, signal, ...limits });
  if (code !== 0) throw new BorError("invalid", `"${name}" could not be read as a PDF: ${stderr.slice(0, 300).trim()}`);
  const pages = stdout.toString().split("\f").slice(0, -1);
  if (pages.every((page) => page.trim() === "")) return { description: "a PDF document with no text, such as a scan" };
  return pages.map((page, index) => `[Page ${index + 1}]\n${page.trimEnd()}\n`);
}
