// The one boundary for requests: who is asking, which route answers, and how an error is told.
import type { IncomingMessage, RequestListener, ServerResponse } from "node:http";
import { OWNER } from "../bus/caller.ts";
import type { Caller } from "../bus/service.ts";
import type { Kernel } from "../extensions/host.ts";
import { BorError, toBorError } from "../platform/errors.ts";
import { parseJsonBytes } from "../platform/json.ts";
import { readBody, tooLarge } from "../platform/read-body.ts";
import { bearerToken } from "./credentials.ts";
import { checkHostAndOrigin } from "./origin-check.ts";
import { sendError, sendJson } from "./respond.ts";
import type { Exchange, Route } from "./router.ts";

/** `local` is the socket in the data folder, which only the owner's account can open. */
export type Entrance = "network" | "local";

const BODY = "The request body";
/** How long a refused client may go on sending, so that it gets to read the refusal. */
const DRAIN_MS = 5000;

export function requestHandler(kernel: Kernel, entrance: Entrance): RequestListener {
  return (request, response) => {
    answer(kernel, entrance, { request, response }).catch((cause: unknown) => {
      const error = toBorError(cause);
      error.message = kernel.secrets.redactor.text(error.message);
      const hasLeft = cause === request.errored;
      if (error.code === "failed" && !hasLeft)
        kernel.log.warn(`${request.method} ${request.url?.split("?")[0]} failed`, error);
      sendError(response, error);
      if (request.complete) return;
      const timer = setTimeout(() => request.destroy(), DRAIN_MS).unref();
      request.once("end", () => clearTimeout(timer)).resume();
    });
  };
}

interface Connection {
  request: IncomingMessage;
  response: ServerResponse;
}

async function answer(kernel: Kernel, entrance: Entrance, connection: Connection): Promise<void> {
  const { request, response } = connection;
  if (entrance === "network") checkHostAndOrigin(request.headers, kernel.config.address);
  const target = request.url ?? "/";
  const queryAt = target.includes("?") ? target.indexOf("?") : target.length;
  const path = target.slice(0, queryAt);
  const match = kernel.router.match(request.method === "HEAD" ? "GET" : (request.method ?? ""), path);
  const identify = (route?: Route): Caller => (entrance === "local" ? OWNER : authenticate(kernel, request, route));
  if (!match) {
    if (path.startsWith("/api")) identify();
    throw new BorError("not_found", `There is no route for ${request.method} ${path.slice(0, 200)}.`);
  }

  const { route, params } = match;
  const exchange = <Who>(caller: Who): Exchange<Who> =>
    new LazyExchange(connection, {
      caller,
      params,
      query: target.slice(queryAt),
      maxBytes: kernel.config.limits.jsonBodyBytes,
    });
  const result: unknown = await (route.admits === "anyone"
    ? route.handle(exchange(undefined))
    : route.handle(exchange(identify(route))));
  if (result !== undefined) sendJson(response, result);
}

function authenticate({ credentials }: Kernel, request: IncomingMessage, route: Route | undefined): Caller {
  const admits: readonly string[] = Array.isArray(route?.admits) ? route.admits : [];
  const token = bearerToken(request);
  if (!token && admits.includes("signed") && credentials.isSigned(request.url ?? "")) return OWNER;
  const caller = token && credentials.identify(token);
  if (!caller) {
    throw new BorError(
      "unauthorized",
      `${token ? "That key is not valid" : "A key is needed"}. Send "Authorization: Bearer <key>", or sign in with \`bor open\`.`,
    );
  }
  if (caller.kind !== "owner" && route && !admits.includes(caller.kind))
    throw new BorError("denied", "This token does not open this route.");
  return caller;
}

interface Routed<Who> {
  caller: Who;
  params: Record<string, string>;
  query: string;
  maxBytes: number;
}

/** What few routes need is made on first use. */
class LazyExchange<Who> implements Exchange<Who> {
  readonly request: IncomingMessage;
  readonly response: ServerResponse;
  readonly caller: Who;
  readonly params: Record<string, string> = {};
  readonly #routed: Routed<Who>;
  #query: URLSearchParams | undefined;
  #signal: AbortSignal | undefined;

  constructor({ request, response }: Connection, routed: Routed<Who>) {
    this.request = request;
    this.response = response;
    this.caller = routed.caller;
    this.#routed = routed;
    for (const [name, part] of Object.entries(routed.params)) this.params[name] = decodePart(part);
  }

  get query(): URLSearchParams {
    return (this.#query ??= new URLSearchParams(this.#routed.query));
  }

  get signal(): AbortSignal {
    return (this.#signal ??= abortsOnDisconnect(this.response));
  }

  readonly bytes = (): Promise<Buffer> => {
    const { maxBytes } = this.#routed;
    const announced = Number(this.request.headers["content-length"]);
    if (announced > maxBytes) return Promise.reject(tooLarge(BODY, maxBytes));
    return readBody(this.request, maxBytes, BODY, announced);
  };

  readonly json = async (): Promise<unknown> => {
    const body = this.request.method === "GET" ? undefined : await this.bytes();
    return body?.length ? await parseJsonBytes(body, BODY) : {};
  };
}

function abortsOnDisconnect(response: ServerResponse): AbortSignal {
  if (response.destroyed) return AbortSignal.abort();
  const controller = new AbortController();
  response.once("close", () => response.writableFinished || controller.abort());
  return controller.signal;
}

function decodePart(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch (cause) {
    throw new BorError("invalid", "The path holds a broken % escape.", { cause });
  }
}
