// Streamable HTTP: each message is a POST, and a reply is JSON or a stream of events.
import type { IncomingMessage } from "node:http";
import { MAX_REPLY_BYTES, statusError } from "../../../bus/transport.ts";
import { type Clock, sleep } from "../../../platform/clock.ts";
import { BorError } from "../../../platform/errors.ts";
import { readResponse, send } from "../../../platform/http-client.ts";
import type { JsonObject } from "../../../platform/json.ts";
import { parseRetryAfter } from "../../../platform/retry.ts";
import { META, type Message, objectAt, RpcError, STATELESS_VERSION } from "../protocol.ts";
import { mirroredHeaders } from "./http-headers.ts";
import { isReplyTo, messagesIn, readEventStream } from "./messages.ts";
import type { Transport, TransportListener } from "./peer.ts";

/** Supplies OAuth tokens. */
export interface Authorizer {
  token(): Promise<string | undefined>;
  /** Resolves when there is a newer token than the one refused, and otherwise throws what the owner must do. */
  recover(refusal: { status: number; challenge: string; token: string | undefined; isRepeat: boolean }): Promise<void>;
}

export interface HttpOptions {
  url: URL;
  headers: Record<string, string>;
  clock: Clock;
  authorizer?: Authorizer;
}

/** The server did nothing with the request, so it is safe to send again on a new session. */
export class SessionLost extends BorError {
  constructor() {
    super("unavailable", "It no longer knows our session.", { transient: true });
  }
}

interface Outgoing {
  method: string;
  headers: Record<string, string>;
  body?: string;
  signal: AbortSignal;
}

const DEFAULT_RESUME_MS = 1000;
const MAX_RESUME_MS = 30_000;
const MAX_RESUMES = 100;
const GOODBYE_MS = 1000;
const MOVED = 'It redirects elsewhere, so its "url" in mcp.json needs the new address.';

export class HttpTransport implements Transport {
  version: string | undefined;
  readonly #options: HttpOptions;
  readonly #listener: TransportListener;
  readonly #exchanges = new Set<AbortController>();
  #url: URL;
  #sessionId: string | undefined;
  #listening: "no" | "yes" | "unsupported" = "no";

  constructor(options: HttpOptions, listener: TransportListener) {
    this.#options = options;
    this.#listener = listener;
    this.#url = options.url;
  }

  async send(message: Message, options: { signal?: AbortSignal; inputSchema?: JsonObject } = {}): Promise<void> {
    const isStateless = this.version === STATELESS_VERSION || META.version in objectAt(message.params, "_meta");
    const isRequest = message.method !== undefined && message.id !== undefined;
    // In the stateless revision, a request is cancelled by closing its stream.
    if (isStateless && !isRequest) return;
    if (isRequest && this.version && !isStateless && this.#listening === "no") void this.#listen();
    const headers = {
      accept: "application/json, text/event-stream",
      "content-type": "application/json",
      ...(isStateless && {
        "mcp-protocol-version": STATELESS_VERSION,
        ...mirroredHeaders(message, options.inputSchema),
      }),
    };
    await this.#exchange(options.signal, async (signal) => {
      const response = await this.#open({ method: "POST", headers, body: JSON.stringify(message), signal });
      if (message.method === "initialize") this.#sessionId = response.headers["mcp-session-id"]?.toString();
      if (isRequest) await this.#awaitReply(response, message.id, signal);
      else response.resume();
    });
  }

  async close(): Promise<void> {
    for (const exchange of this.#exchanges) exchange.abort();
    if (!this.#sessionId) return;
    // A courtesy: a server that does not hear it ends the session by itself.
    const goodbye = this.#open({ method: "DELETE", headers: {}, signal: AbortSignal.timeout(GOODBYE_MS) });
    (await goodbye.catch(() => undefined))?.resume();
  }

  async #exchange(outer: AbortSignal | undefined, work: (signal: AbortSignal) => Promise<void>): Promise<void> {
    const exchange = new AbortController();
    const abort = (): void => exchange.abort(outer?.reason);
    outer?.addEventListener("abort", abort);
    this.#exchanges.add(exchange);
    await work(exchange.signal).finally(() => {
      outer?.removeEventListener("abort", abort);
      this.#exchanges.delete(exchange);
    });
  }

  /** The stream on which an older server speaks first. When it ends, the next request opens it again. */
  async #listen(): Promise<void> {
    this.#listening = "yes";
    let hasOpened = false;
    await this.#exchange(undefined, async (signal) => {
      const response = await this.#open({ method: "GET", headers: { accept: "text/event-stream" }, signal });
      hasOpened = true;
      await readEventStream(response, this.#listener);
    }).catch(() => undefined);
    this.#listening = hasOpened ? "no" : "unsupported";
  }

  /** A stream that ends before its reply is taken up again from its last event. */
  async #awaitReply(first: IncomingMessage, id: Message["id"], signal: AbortSignal): Promise<void> {
    if (!first.headers["content-type"]?.includes("text/event-stream")) {
      const messages = messagesIn(await this.#text(first, signal));
      for (const message of messages) this.#listener.onMessage(message);
      if (messages.some((message) => isReplyTo(message, id))) return;
      throw new BorError("failed", `${this.#url.host} did not answer as an MCP server. Check the URL.`);
    }
    let response = first;
    let lastEventId: string | undefined;
    let waitMs = DEFAULT_RESUME_MS;
    for (let resumes = 0; ; resumes++) {
      const read = await readEventStream(response, this.#listener, id);
      if (read.hasReply) return;
      lastEventId = read.lastEventId ?? lastEventId;
      waitMs = Math.min(read.retryMs ?? waitMs, MAX_RESUME_MS);
      if (!lastEventId || resumes === MAX_RESUMES) {
        throw new BorError("unavailable", "Its reply was cut off.", { transient: true });
      }
      await sleep(this.#options.clock, waitMs, signal);
      const headers = { accept: "text/event-stream", "last-event-id": lastEventId };
      response = await this.#open({ method: "GET", headers, signal }).catch(afterDelivery);
    }
  }

  /** Gives a successful response. It follows a redirect within the origin, and gets a new token once. */
  async #open(outgoing: Outgoing, tried: { token?: true; redirect?: true } = {}): Promise<IncomingMessage> {
    const { authorizer } = this.#options;
    const token = await authorizer?.token();
    const headers = {
      ...this.#options.headers,
      ...(token && { authorization: `Bearer ${token}` }),
      ...(this.version && { "mcp-protocol-version": this.version }),
      ...(this.#sessionId && { "mcp-session-id": this.#sessionId }),
      ...outgoing.headers,
    };
    const response = await send({ ...outgoing, url: this.#url, headers });
    const status = response.statusCode ?? 0;
    if (status < 300) return response;
    const text = await this.#text(response, outgoing.signal);
    const { location = "", "www-authenticate": challenge = "" } = response.headers;
    const target = URL.canParse(location, this.#url.href) ? new URL(location, this.#url) : undefined;
    if ((status === 307 || status === 308) && target?.origin === this.#url.origin && !tried.redirect) {
      this.#url = target;
      return await this.#open(outgoing, { ...tried, redirect: true });
    }
    const wantsToken = status === 401 || (status === 403 && challenge.includes("insufficient_scope"));
    if (!authorizer || !wantsToken || outgoing.method === "DELETE") throw this.#refusal(response, text);
    await authorizer.recover({ status, challenge, token, isRepeat: tried.token === true });
    return await this.#open(outgoing, { ...tried, token: true });
  }

  #refusal({ statusCode: status = 0, headers }: IncomingMessage, text: string): BorError {
    if (this.#sessionId && (status === 404 || (status === 400 && /session|not initialized/i.test(text)))) {
      return new SessionLost();
    }
    const stated = messagesIn(text)[0]?.error;
    if (stated && (status === 400 || status === 404)) return new RpcError(stated.code, stated.message, stated.data);
    const hint = status === 401 || status === 403 ? "Check its key." : status < 400 ? MOVED : stated?.message;
    const retryAfterMs = parseRetryAfter(headers["retry-after"], this.#options.clock.now());
    return statusError(status, `${this.#url.host} answered HTTP ${status}. ${hint ?? ""}`.trim(), retryAfterMs);
  }

  async #text(response: IncomingMessage, signal: AbortSignal): Promise<string> {
    return new TextDecoder().decode(await readResponse(response, { url: this.#url, signal }, MAX_REPLY_BYTES));
  }
}

/** Once the server has taken a request, a lost session no longer means that it was not carried out. */
function afterDelivery(error: unknown): never {
  throw error instanceof SessionLost ? new BorError("unavailable", error.message, { transient: true }) : error;
}
