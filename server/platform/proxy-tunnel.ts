// How a request travels through an HTTP proxy. https goes in a CONNECT tunnel, and its certificate proves where that led.
// Plain http goes as a request for the whole URL, or in a tunnel to the address that the guard has checked.
import type { LookupAddress } from "node:dns";
import { type ClientRequest, type OutgoingHttpHeaders, request as plainRequest, type RequestOptions } from "node:http";
import { Agent, request as secureRequest } from "node:https";
import { isIP } from "node:net";
import { unescape as percentDecode } from "node:querystring";
import type { Duplex } from "node:stream";
import { connect } from "node:tls";
import { BorError, messageOf } from "./errors.ts";
import { bareHostname, hostAndPort, portOf } from "./url.ts";

type Options = Omit<RequestOptions, "headers"> & { headers?: OutgoingHttpHeaders };
type Connected = (error: Error | null, socket: Duplex) => void;

const TUNNEL_TIMEOUT_MS = 30_000;
const IDLE_TIMEOUT_MS = 5000;
const REFUSALS: Record<number, string> = {
  403: "it forbids a tunnel there (HTTP 403). Many proxies allow one only for https",
  407: "it wants a valid user name and password in its URL",
};

/** Keeps tunnels open between requests, as the usual agent keeps connections. */
class TunnelAgent extends Agent {
  readonly #proxy: URL;

  constructor(proxy: URL) {
    super({ keepAlive: true, timeout: IDLE_TIMEOUT_MS });
    this.#proxy = proxy;
  }

  override createConnection(options: RequestOptions, done?: Connected): undefined {
    const host = options.host ?? "";
    const secure = (socket: Duplex): Duplex => connect({ socket, host, servername: isIP(host) ? undefined : host });
    handOver(openTunnel(this.#proxy, authority(host, Number(options.port))).then(secure), done);
  }
}

const agents = new Map<string, TunnelAgent>();

export function requestThrough(
  proxy: URL,
  url: URL,
  { addresses = [], ...options }: Options & { addresses?: readonly LookupAddress[] },
): ClientRequest {
  if (url.protocol === "https:") {
    const agent = agents.get(proxy.href) ?? new TunnelAgent(proxy);
    agents.set(proxy.href, agent);
    return secureRequest(url, { ...options, agent });
  }
  const plain = { ...options, auth: loginOf(url), headers: { ...options.headers, host: url.host } };
  const target = tunnelTarget(url, addresses);
  if (target === hostAndPort(url)) return askProxy(proxy, { ...plain, path: url.origin + url.pathname + url.search });
  // The address cannot simply stand in the URL, because a proxy rewrites the Host header to match that.
  return plainRequest(url, {
    ...plain,
    createConnection: (_options, done) => handOver(openTunnel(proxy, target, options.signal), done),
  });
}

/** The `host:port` to ask a proxy for. It would look a name up again, and could get another answer than the guard did. */
export function tunnelTarget(url: URL, addresses: readonly LookupAddress[]): string {
  const checked = addresses.find(({ family }) => family === 4) ?? addresses[0];
  return checked && url.protocol === "http:" ? authority(checked.address, portOf(url)) : hostAndPort(url);
}

function loginOf({ username, password }: URL): string | undefined {
  return username || password ? percentDecode(`${username}:${password}`) : undefined;
}

function authority(host: string, port: number): string {
  return `${isIP(host) === 6 ? `[${host}]` : host}:${port}`;
}

function handOver(opening: Promise<Duplex>, done: Connected | undefined): undefined {
  opening.then((socket) => done?.(null, socket), done as (error: Error) => void);
}

/** A raw connection to `target`, which is a `host:port`. */
export function openTunnel(proxy: URL, target: string, signal?: AbortSignal): Promise<Duplex> {
  return new Promise((resolve, reject) => {
    const fail = (reason: string, transient: boolean): void =>
      reject(
        new BorError("unavailable", `The proxy ${proxy.host} did not connect to ${target}: ${reason}.`, { transient }),
      );
    const request = askProxy(proxy, {
      method: "CONNECT",
      path: target,
      headers: { host: target },
      agent: false,
      signal,
    });
    const timer = setTimeout(() => request.destroy(new Error("it gave no answer")), TUNNEL_TIMEOUT_MS).unref();
    request.once("close", () => clearTimeout(timer)).on("error", (error) => fail(messageOf(error), true));
    request.end().once("connect", ({ statusCode = 0 }, socket) => {
      if (statusCode === 200) return resolve(socket);
      socket.destroy();
      fail(REFUSALS[statusCode] ?? `HTTP ${statusCode}`, statusCode >= 500);
    });
  });
}

function askProxy(proxy: URL, options: Options): ClientRequest {
  const host = bareHostname(proxy);
  const login = loginOf(proxy);
  const headers = {
    ...options.headers,
    ...(login && { "proxy-authorization": `Basic ${Buffer.from(login).toString("base64")}` }),
  };
  const target = { ...options, host, port: portOf(proxy), headers };
  return proxy.protocol === "https:"
    ? secureRequest({ ...target, servername: isIP(host) ? "" : host })
    : plainRequest(target);
}
