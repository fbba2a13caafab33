// Lark's long connection: pings, events that may come in parts, and an acknowledgement for each.
import { BorError } from "../../platform/errors.ts";
import type { JsonObject } from "../../platform/json.ts";
import { openWebSocket, type WebSocket } from "../../platform/websocket.ts";
import { objectIn } from "../api-call.ts";
import type { ChannelLink } from "../types.ts";
import type { Endpoint } from "./api.ts";
import { decodeFrame, encodeFrame, type Frame, METHOD } from "./frames.ts";

export interface Listener {
  onOpen(): void;
  /** Must be quick: Lark waits three seconds, and then delivers the event again. May give an answer to it. */
  onEvent(event: JsonObject): Promise<object | undefined>;
}

const DEFAULT_PING_SECONDS = 120;
const MAX_UNANSWERED_PINGS = 2;
const MAX_PARTS = 64;
const MAX_UNFINISHED_EVENTS = 16;

export async function listen(endpoint: Endpoint, { signal, log }: ChannelLink, listener: Listener): Promise<void> {
  const url = new URL(endpoint.URL);
  const socket = await openWebSocket(url, signal);
  const pinger = new Pinger(socket, Number(url.searchParams.get("service_id")) || 0);
  const parts = new Parts();
  try {
    pinger.start(endpoint.ClientConfig?.PingInterval);
    listener.onOpen();
    for await (const bytes of socket.messages) {
      const frame = decodeFrame(bytes);
      pinger.hear(frame);
      const payload = frame.method === METHOD.data ? parts.add(frame) : undefined;
      if (!payload) continue;
      const answer = await listener.onEvent(objectIn(payload)).then(
        (data) => ({ code: 200, data: data && Buffer.from(JSON.stringify(data)).toString("base64") }),
        (error: unknown) => {
          if (!signal.aborted) log.warn("An event of Lark was not taken", error);
          return { code: 500 };
        },
      );
      socket.send(encodeFrame({ ...frame, payload: Buffer.from(JSON.stringify(answer)) }));
    }
  } finally {
    pinger.stop();
  }
}

/** Lark asks for pings. They also show when a connection has died without a word, as one does when a machine sleeps. */
class Pinger {
  readonly #socket: WebSocket;
  readonly #service: number;
  #seconds = DEFAULT_PING_SECONDS;
  #unanswered = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(socket: WebSocket, service: number) {
    this.#socket = socket;
    this.#service = service;
  }

  start(seconds: unknown): void {
    this.#setInterval(seconds);
    this.#ping();
  }

  hear({ method, payload }: Frame): void {
    this.#unanswered = 0;
    if (method === METHOD.control) this.#setInterval(objectIn(payload).PingInterval);
  }

  stop(): void {
    clearTimeout(this.#timer);
  }

  #setInterval(seconds: unknown): void {
    if (typeof seconds === "number" && seconds > 0) this.#seconds = seconds;
  }

  #ping(): void {
    if (this.#unanswered++ >= MAX_UNANSWERED_PINGS)
      return this.#socket.fail(new BorError("timeout", "Lark stopped answering.", { transient: true }));
    const empty = { seqId: 0n, logId: 0n, payload: Buffer.alloc(0) };
    this.#socket.send(
      encodeFrame({ ...empty, service: this.#service, method: METHOD.control, headers: [["type", "ping"]] }),
    );
    this.#timer = setTimeout(() => this.#ping(), this.#seconds * 1000);
  }
}

/** A large event comes as `sum` frames, numbered by `seq`, in any order. */
class Parts {
  readonly #unfinished = new Map<string, Map<number, Buffer>>();

  /** Gives the whole payload with its last part. */
  add({ headers, payload }: Frame): Buffer | undefined {
    const named = new Map(headers);
    const [id, sum, seq] = [
      named.get("message_id") ?? "",
      Number(named.get("sum") ?? 1),
      Number(named.get("seq") ?? 0),
    ];
    if (!(Number.isInteger(seq) && seq >= 0 && seq < sum && sum <= MAX_PARTS)) return undefined;
    const parts = (this.#unfinished.get(id) ?? new Map<number, Buffer>()).set(seq, payload);
    this.#unfinished.delete(id);
    if (parts.size >= sum) return Buffer.concat([...parts].sort(([a], [b]) => a - b).map(([, part]) => part));
    this.#unfinished.set(id, parts);
    for (const oldest of this.#unfinished.keys()) {
      if (this.#unfinished.size > MAX_UNFINISHED_EVENTS) this.#unfinished.delete(oldest);
    }
    return undefined;
  }
}
