// All outbound HTTP. It is built on node:http because the first `fetch` costs about 35 ms and 20 MB.
import type { LookupAddress } from "node:dns";
import {
  type ClientRequest,
  type IncomingMessage,
  type OutgoingHttpHeaders,
  type RequestOptions,
  request,
} from "node:http";
import type { LookupFunction } from "node:net";
import { abortable } from "./abortable.ts";
import { BorError, errnoOf, messageOf, toBorError } from "./errors.ts";
import { proxyFor } from "./proxy.ts";
import { readBody } from "./read-body.ts";
import { bareHostname, portOf } from "./url.ts";

export interface OutboundRequest {
  url: URL;
  method?: string;
  headers?: OutgoingHttpHeaders;
  body?: string | Buffer;
  signal: AbortSignal;
  /** Dials these instead of looking the host up, as the address guard requires. */
  addresses?: readonly LookupAddress[];
}

const CAUSES: Record<string, string> = {
  ECONNREFUSED: "the connection was refused",
  ECONNRESET: "the connection was dropped",
  ENOTFOUND: "its name was not found",
  EAI_AGAIN: "its name could not be looked up",
  ENETUNREACH: "the network is unreachable",
  EHOSTUNREACH: "the host is unreachable",
  ETIMEDOUT: "the connection timed out",
  EPIPE: "the connection was dropped",
};

/**
 * Sends one request to an address that the owner configured, and resolves when the headers arrive, whatever the
 * status. It follows no redirect and checks no address; guarded-fetch.ts does both.
 * The caller reads or destroys the response.
 */
export async function send(outbound: OutboundRequest): Promise<IncomingMessage> {
  const { url, body, signal } = outbound;
  try {
    const proxy = proxyFor(url);
    const tunnels = proxy && (await import("./proxy-tunnel.ts"));
    const answered = new Promise<IncomingMessage>((resolve, reject) => {
      const { method, headers, addresses } = outbound;
      const opened = tunnels
        ? tunnels.requestThrough(proxy, url, { method, headers, signal, addresses })
        : openDirectly(outbound);
      // Unheard, this answer would end the request with neither a response nor an error.
      opened.on("upgrade", (_response, socket) => {
        socket.destroy();
        reject(new Error("it switched to another protocol"));
      });
      opened.on("response", resolve).on("error", reject).end(body);
    });
    // A request hears nothing of its signal while its tunnel is still opening.
    return await (tunnels ? abortable(answered, signal) : answered);
  } catch (error) {
    throw transportError(error, url, signal);
  }
}

function openDirectly({ url, method, headers, signal, addresses }: OutboundRequest): ClientRequest {
  const open = url.protocol === "https:" ? process.getBuiltinModule("node:https").request : request;
  signal.throwIfAborted();
  // Node copies these options three times, and a URL would add a dozen to them.
  const options: RequestOptions = {
    host: bareHostname(url),
    port: portOf(url),
    path: url.pathname + url.search,
    method,
    headers,
  };
  if (url.username || url.password) options.auth = decodeURIComponent(`${url.username}:${url.password}`);
  // A kept connection may lead to another address of the same name, so a checked request never takes one.
  if (addresses) Object.assign(options, { lookup: fixedLookup(addresses), agent: false });
  const opened = open(options);
  // The request's own `signal` option does the same, with a dozen listeners.
  const abort = (): void => void opened.destroy(new Error("it was aborted"));
  signal.addEventListener("abort", abort);
  return opened.on("close", () => signal.removeEventListener("abort", abort));
}

/** Answers a socket's look-up with addresses that are already known. */
export function fixedLookup(addresses: readonly LookupAddress[]): LookupFunction {
  return (_hostname, { all }, answer) => {
    const [first] = addresses;
    setImmediate(() => (all || !first ? answer(null, [...addresses]) : answer(null, first.address, first.family)));
  };
}

/** Collects a response of at most `maxBytes`. */
export async function readResponse(
  response: IncomingMessage,
  { url, signal }: OutboundRequest,
  maxBytes: number,
): Promise<Buffer> {
  try {
    return await readBody(response, maxBytes, `The reply from ${url.host}`);
  } catch (error) {
    response.destroy();
    throw transportError(error, url, signal);
  }
}

/** Names the host and the cause, and never the path, which may hold a token. */
export function transportError(cause: unknown, url: URL, signal: AbortSignal): BorError {
  if (signal.aborted) return toBorError(signal.reason);
  if (cause instanceof BorError) return cause;
  const known = CAUSES[errnoOf(cause) ?? ""];
  return new BorError("unavailable", `Could not reach ${url.host}: ${known ?? messageOf(cause)}.`, {
    cause,
    transient: known !== undefined,
  });
}
