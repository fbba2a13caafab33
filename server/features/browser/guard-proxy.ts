// A tab's only way out: a proxy on loopback that has each address checked, and then dials exactly that address.
import type { LookupAddress } from "node:dns";
import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from "node:http";
import { type AddressInfo, connect } from "node:net";
import { type Duplex, pipeline } from "node:stream";
import { parseWebUrl } from "../../platform/address-guard.ts";
import { messageOf } from "../../platform/errors.ts";
import { fixedLookup, send, transportError } from "../../platform/http-client.ts";
import { sha256 } from "../../platform/ids.ts";
import { proxyFor } from "../../platform/proxy.ts";
import { openTunnel, tunnelTarget } from "../../platform/proxy-tunnel.ts";
import { readBody } from "../../platform/read-body.ts";
import { bareHostname, portOf } from "../../platform/url.ts";

export interface ProxyParts {
  /** Other users of the machine can reach the port too, so each request must bring this. */
  login: { username: string; password: string };
  /** Gives the addresses to dial, or throws. */
  check: (url: URL) => Promise<LookupAddress[]>;
  onFailure: (reason: string) => void;
  /** Closes the proxy and every connection through it. */
  signal: AbortSignal;
}

const HOP_HEADER = /^(connection|keep-alive|proxy-.*|transfer-encoding|upgrade|te|trailer)$/;
const CHALLENGE = 'Basic realm="BOR"';
const TLS_HANDSHAKE = 0x16;
const MAX_UPLOAD_BYTES = 10 * 1024 * 1024;

/** Gives the proxy's port. */
export async function startGuardProxy(parts: ProxyParts): Promise<number> {
  const { username, password } = parts.login;
  const expected = sha256(`Basic ${btoa(`${username}:${password}`)}`);
  const isOurs = ({ headers }: IncomingMessage): boolean => sha256(headers["proxy-authorization"] ?? "") === expected;
  const server = createServer((request, response) => {
    if (!isOurs(request)) return void response.writeHead(407, { "proxy-authenticate": CHALLENGE }).end();
    forward(request, response, parts).catch((error: unknown) => {
      if (!response.destroyed) parts.onFailure(messageOf(error));
      response.destroy();
    });
  });
  server.on("connect", (request: IncomingMessage, client: Duplex) => {
    client.on("error", () => client.destroy());
    if (!isOurs(request))
      return void client.end(
        `HTTP/1.1 407 Proxy Authentication Required\r\nproxy-authenticate: ${CHALLENGE}\r\nconnection: close\r\n\r\n`,
      );
    tunnel(request.url ?? "", client, parts).catch((error: unknown) => {
      parts.onFailure(messageOf(error));
      client.destroy();
    });
  });
  server.on("connection", (socket) => {
    const end = (): void => void socket.destroy();
    parts.signal.addEventListener("abort", end);
    socket.once("close", () => parts.signal.removeEventListener("abort", end));
  });
  await once(server.listen({ port: 0, host: "127.0.0.1", signal: parts.signal }), "listening");
  return (server.address() as AddressInfo).port;
}

async function forward(request: IncomingMessage, response: ServerResponse, { check }: ProxyParts): Promise<void> {
  const gone = new AbortController();
  response.once("close", () => gone.abort());
  const url = parseWebUrl(request.url ?? "");
  const body = await readBody(request, MAX_UPLOAD_BYTES, `The page's request to ${url.host}`);
  const headers = { ...endToEnd(request.headers), host: url.host };
  const reply = await send({
    url,
    method: request.method,
    headers,
    body,
    signal: gone.signal,
    addresses: await check(url),
  });
  response.writeHead(reply.statusCode ?? 502, endToEnd(reply.headers));
  pipeline(reply, response, () => reply.destroy());
}

/** Carries https and WebSockets. Only its first byte tells whether a certificate will be checked. */
async function tunnel(target: string, client: Duplex, { check, signal }: ProxyParts): Promise<void> {
  client.write("HTTP/1.1 200 OK\r\n\r\n");
  await once(client, "readable");
  const opening = client.read() as Buffer | null;
  if (!opening) return void client.destroy();
  const url = parseWebUrl(`${opening[0] === TLS_HANDSHAKE ? "https" : "http"}://${target}`);
  const addresses = await check(url);
  const upstream = proxyFor(url);
  const remote = await (upstream
    ? openTunnel(upstream, tunnelTarget(url, addresses), signal)
    : dial(url, addresses, signal));
  remote.write(opening);
  pipeline(client, remote, client, () => remote.destroy());
}

async function dial(url: URL, addresses: LookupAddress[], signal: AbortSignal): Promise<Duplex> {
  const socket = connect({ host: bareHostname(url), port: portOf(url), lookup: fixedLookup(addresses) });
  try {
    await once(socket, "connect", { signal });
    return socket;
  } catch (error) {
    socket.destroy();
    throw transportError(error, url, signal);
  }
}

function endToEnd(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !HOP_HEADER.test(name)));
}
