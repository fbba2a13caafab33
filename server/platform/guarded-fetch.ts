// Fetches an address that the owner did not configure. It loads zlib and dns, so import it on first use.
import type { IncomingHttpHeaders } from "node:http";
import { promisify } from "node:util";
import { brotliDecompress, inflateRaw, unzip } from "node:zlib";
import { type AddressPolicy, checkAddress, parseWebUrl } from "./address-guard.ts";
import { BorError, errnoOf } from "./errors.ts";
import { type OutboundRequest, readResponse, send } from "./http-client.ts";
import { tooLarge } from "./read-body.ts";
import { withinTime } from "./within-time.ts";

/** One request of a chain of redirects. */
export interface Hop {
  url: URL;
  method: string;
  headers: Record<string, string>;
  body?: string | Buffer;
}

export interface GuardedRequest extends Partial<Hop> {
  url: URL;
  signal: AbortSignal;
  /** The limit of the body, both as sent and after decompression. */
  maxBytes: number;
  /** For each request. The wait for an approval does not count. */
  timeoutMs?: number;
  /** `manual` gives a redirect back as the reply. */
  redirect?: "follow" | "manual";
  /** Runs before a redirect's host is even looked up. It refuses by throwing. */
  beforeRedirect?(next: Hop): void | Promise<void>;
}

export interface Fetched {
  /** Where the redirects ended. */
  url: URL;
  status: number;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

const MAX_REDIRECTS = 10;
const TIMEOUT_MS = 30_000;
const ZLIB_METHOD = 8;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);
/** Any other header may be a credential, and stays with the origin that it was meant for. */
const HARMLESS_HEADER = /^(accept|accept-language|user-agent|content-type)$/i;

/** Resolves whatever the status. The address guard judges the first request and each redirect. */
export async function guardedFetch(request: GuardedRequest, policy: AddressPolicy): Promise<Fetched> {
  const { method = "GET", headers = {}, body, timeoutMs = TIMEOUT_MS } = request;
  let hop: Hop = { url: parseWebUrl(request.url.href), method, headers, body };
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const addresses = await checkAddress(hop.url, policy, request.signal);
    const limit = { timeoutMs, signal: request.signal, source: hop.url.host };
    const outcome = await withinTime(limit, (signal) => take(hop, request, { signal, addresses }));
    if ("status" in outcome) return outcome;
    hop = outcome;
    await request.beforeRedirect?.(hop);
  }
  throw new BorError("failed", `${request.url.host} redirected more than ${MAX_REDIRECTS} times.`);
}

/** Gives the reply, or the hop that it redirects to. */
async function take(
  hop: Hop,
  { redirect, maxBytes }: GuardedRequest,
  checked: Pick<OutboundRequest, "signal" | "addresses">,
): Promise<Fetched | Hop> {
  const { url, body } = hop;
  // Node gives the body of a DELETE or an OPTIONS no length, and a server would read it as the next request.
  const length = body !== undefined && { "content-length": Buffer.byteLength(body) };
  const outbound = {
    ...hop,
    ...checked,
    headers: { "accept-encoding": "gzip, deflate, br", ...hop.headers, ...length },
  };
  const response = await send(outbound);
  const { statusCode: status = 0, headers } = response;
  if (REDIRECTS.has(status) && headers.location !== undefined && redirect !== "manual") {
    response.destroy();
    // Node reads a header as Latin-1, and servers write raw UTF-8 in this one.
    return redirected(hop, status, parseWebUrl(Buffer.from(headers.location, "latin1").toString(), url));
  }
  const sent = { url, status, headers, body: await readResponse(response, outbound, maxBytes) };
  return { ...sent, body: await decompress(sent, maxBytes) };
}

function redirected(hop: Hop, status: number, url: URL): Hop {
  const becomesGet = status === 303 ? hop.method !== "HEAD" : status < 303 && hop.method === "POST";
  const isKept = (name: string): boolean =>
    (url.origin === hop.url.origin || HARMLESS_HEADER.test(name)) && !(becomesGet && /^content-/i.test(name));
  const headers = Object.fromEntries(Object.entries(hop.headers).filter(([name]) => isKept(name)));
  return becomesGet ? { url, method: "GET", headers } : { ...hop, url, headers };
}

async function decompress({ url, headers, body: sent }: Fetched, maxBytes: number): Promise<Buffer> {
  const encoding = headers["content-encoding"]?.trim().toLowerCase() ?? "";
  if (sent.length === 0 || !/gzip|deflate|br|zstd|compress/.test(encoding)) return sent;
  const limit = { maxOutputLength: maxBytes };
  try {
    if (encoding === "br") return await promisify(brotliDecompress)(sent, limit);
    // Some servers send `deflate` without its zlib header, whose first byte names the method.
    const isRaw = encoding === "deflate" && (sent.readUInt8(0) & 15) !== ZLIB_METHOD;
    return await promisify(isRaw ? inflateRaw : unzip)(sent, limit);
  } catch (cause) {
    if (errnoOf(cause) === "ERR_BUFFER_TOO_LARGE") throw tooLarge(`The reply from ${url.host}`, maxBytes);
    throw new BorError("failed", `The reply from ${url.host} could not be decompressed as ${encoding}.`, { cause });
  }
}
