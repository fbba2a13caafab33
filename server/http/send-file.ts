// Sends stored bytes. Anyone may have written them, so they never become a page of our origin.
import { closeSync, createReadStream } from "node:fs";
import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from "node:http";
import { pipeline } from "node:stream";
import type { OpenFile } from "../platform/root.ts";
import { mediaTypeOf } from "./media-types.ts";
import { PRIVATE_HEADERS } from "./respond.ts";

export interface StoredFile {
  name: string;
  /** Bytes, or a file from `Root.open`, which is closed once it is sent. */
  content: Buffer | OpenFile;
  /** By default, what the name's ending says. */
  mimeType?: string;
  download?: boolean;
  headers?: OutgoingHttpHeaders;
}

/** What a browser shows without running anything in it. */
const PASSIVE =
  /^(image\/(avif|gif|jpeg|png|webp)|(audio|video)\/[\w.-]+|application\/(pdf|json)|text\/(plain|csv|markdown))$/;
const INERT = "sandbox; default-src 'none'; img-src 'self' data:; media-src 'self'; style-src 'unsafe-inline'";

/** Each read is a trip to another thread, which at the usual 64 KB costs more than the copying. */
const READ_BYTES = 512 * 1024;

/** Answers a `GET` or `HEAD`, with support for one byte range. */
export function sendFile(
  { request, response }: { request: IncomingMessage; response: ServerResponse },
  file: StoredFile,
): void {
  const { content } = file;
  const isBytes = Buffer.isBuffer(content);
  const size = isBytes ? content.length : content.stats.size;
  const etag = isBytes ? undefined : `"${versionOf(content.stats)}"`;
  const { range: asked, "if-range": ifRange = etag } = request.headers;
  const range = ifRange === etag ? parseRange(asked, size) : undefined;
  const { start, end } = range ?? { start: 0, end: size - 1 };
  const length = Math.max(0, end - start + 1);
  response.writeHead(range ? (length > 0 ? 206 : 416) : 200, {
    ...safeHeaders(file),
    "accept-ranges": "bytes",
    "content-length": length,
    ...(etag && { etag }),
    ...(range && { "content-range": `bytes ${length > 0 ? `${start}-${end}` : "*"}/${size}` }),
  });
  if (isBytes) return void response.end(content.subarray(start, start + length));
  if (length === 0 || request.method === "HEAD") {
    closeSync(content.fd);
    return void response.end();
  }
  const stream = createReadStream("", { fd: content.fd, start, end, highWaterMark: READ_BYTES });
  // A file that shrank meanwhile would leave the client waiting for the rest.
  stream.once("end", () => stream.bytesRead < length && response.destroy());
  pipeline(stream, response, (error) => error && response.destroy());
}

/** Changes whenever the file does. It is the `ETag`, without its quotes. */
export function versionOf({ ino, size, mtimeMs }: OpenFile["stats"]): string {
  return `${ino}-${size}-${mtimeMs}`;
}

function safeHeaders({ name, mimeType = mediaTypeOf(name), download, headers }: StoredFile): OutgoingHttpHeaders {
  const isPassive = PASSIVE.test(mimeType);
  // SVG keeps its type, because an <img> needs it and runs no script. Opened by itself, it is a download.
  const otherType = mimeType.startsWith("text/") ? "text/plain" : "application/octet-stream";
  const type = isPassive || mimeType === "image/svg+xml" ? mimeType : otherType;
  const encodedName = encodeURIComponent(Buffer.from(name).toString()).replace(
    /['()*]/g,
    (character) => `%${character.charCodeAt(0).toString(16)}`,
  );
  const plainName = name.replace(/[^\w .()-]/g, "_");
  return {
    ...PRIVATE_HEADERS,
    ...headers,
    "content-type": type.startsWith("text/") ? `${type}; charset=utf-8` : type,
    "content-disposition": `${isPassive && !download ? "inline" : "attachment"}; filename="${plainName}"; filename*=UTF-8''${encodedName}`,
    "referrer-policy": "no-referrer",
    // A browser's PDF viewer has an origin of its own, and does not start in a sandbox.
    ...(type !== "application/pdf" && { "content-security-policy": INERT }),
  };
}

/** `undefined` for a header that is to be ignored. A range past the end comes back empty. */
function parseRange(header: string | undefined, size: number): { start: number; end: number } | undefined {
  const [, first, last] = /^bytes=(\d*)-(\d*)$/.exec(header ?? "") ?? [];
  if (!first) return last ? { start: Math.max(0, size - Number(last)), end: size - 1 } : undefined;
  if (last && Number(last) < Number(first)) return undefined;
  return { start: Number(first), end: Math.min(last ? Number(last) : size, size - 1) };
}
