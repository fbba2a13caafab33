// What the five protocols share of HTTP. A reply's JSON is given the type that its provider documents; one of
// another shape makes the reader throw, which ends as a named failure.
import type { IncomingMessage, OutgoingHttpHeaders } from "node:http";
import { type SseFrame, SseParser } from "../../../common/sse.ts";
import { BorError } from "../../platform/errors.ts";
import { type OutboundRequest, readResponse, send, transportError } from "../../platform/http-client.ts";
import { isContainer, isObject } from "../../platform/json.ts";
import { rememberLast } from "../../platform/remember-last.ts";
import { parseRetryAfter } from "../../platform/retry.ts";
import { brokenReply, providerFault } from "../faults.ts";
import type { Access, Endpoint, ReplyWriter } from "../provider.ts";
import { type OnlyText, TextFrames } from "./text-frames.ts";

export interface ApiRequest {
  path: string;
  headers: OutgoingHttpHeaders;
  /** With a body it is a POST. */
  body?: string | Buffer;
}

export interface StreamReader<Frame> {
  /** Newline-delimited JSON, in place of server-sent events. */
  lines?: boolean;
  /** Returns true for the last frame. */
  read(frame: Frame): boolean;
  /** Whether the reply is whole, should the stream end without a last frame. */
  isWhole?(): boolean;
  /** Lets frames of plain text that arrive together reach `read` as one. */
  onlyText?: OnlyText<Frame>;
}

const MAX_JSON_BYTES = 64 * 1024 * 1024;
const MAX_ERROR_BYTES = 1024 * 1024;
const MAX_STREAM_CHARACTERS = 256 * 1024 * 1024;
const KEPT_OPENING_CHARACTERS = 4096;
/** The start of a read shows how the rest can be joined. Nothing is learned until this much has come, so a first token never waits. */
const LESSON_CHARACTERS = 1024;
/** A read this long is mostly followed by more at once, and those are better taken with it. */
const FULL_READ_CHARACTERS = 32 * 1024;
/** How long a server may keep its response open after the last frame. Until then the connection can be used again. */
const LINGER_MS = 1000;

const urlOf = rememberLast((baseUrl: string, path: string) => new URL(baseUrl + path));

export function bearer({ apiKey }: Endpoint): OutgoingHttpHeaders {
  return apiKey ? { authorization: `Bearer ${apiKey}` } : {};
}

export async function requestJson<Reply>(access: Access, request: ApiRequest): Promise<Reply> {
  const { outbound, response } = await open(access, request);
  const body = jsonOrText(await readResponse(response, outbound, MAX_JSON_BYTES));
  if (!isContainer(body)) throw notAnApi(access.endpoint);
  if (isObject(body) && body.error) throw providerFault(access.endpoint, { body });
  return body as Reply;
}

export async function requestStream<Frame>(
  access: Access & { reply: ReplyWriter },
  request: ApiRequest,
  reader: StreamReader<Frame>,
): Promise<void> {
  const { endpoint, signal, reply } = access;
  const { outbound, response } = await open(access, request);
  const parser = new SseParser();
  const textFrames = new TextFrames(reader.onlyText);
  let opening = "";
  let size = 0;
  let sawFrame = false;

  function readFrame(sse: SseFrame): boolean {
    const { data } = sse;
    if (data === "") return false;
    sawFrame = true;
    if (data.startsWith("[DONE]")) return reader.isWhole !== undefined;
    const frame = JSON.parse(data);
    if (frame.error || frame.type === "error") throw providerFault(endpoint, { body: frame });
    if (size > LESSON_CHARACTERS) textFrames.learn(sse, frame);
    return reader.read(frame);
  }

  const read = (text: string): boolean => parser.push(text).some(readFrame);

  function take(text: string): boolean {
    if (size === 0 && reader.lines) parser.push("data:");
    if (size < KEPT_OPENING_CHARACTERS) opening += text;
    size += text.length;
    if (size > MAX_STREAM_CHARACTERS) throw new BorError("too_large", `The reply from ${endpoint.name} does not end.`);
    const lesson = textFrames.isLearning ? LESSON_CHARACTERS : 0;
    const isLast = reader.lines
      ? read(text.replaceAll("\n", "\n\ndata:"))
      : read(text.slice(0, lesson)) || read(textFrames.join(text.slice(lesson)));
    reply.alive();
    return isLast;
  }

  try {
    if (await readUntil(response, take)) return;
    if (parser.end().some(readFrame) || reader.isWhole?.()) return;
  } catch (cause) {
    response.destroy();
    if (signal.aborted || cause instanceof BorError) throw transportError(cause, outbound.url, signal);
    if (!response.errored) throw brokenReply(endpoint, "sent a reply that is cut short or cannot be read", cause);
    if (reader.isWhole?.()) return;
    throw brokenReply(endpoint, "dropped the connection before the reply was complete", cause);
  }
  if (!sawFrame) throw faultOfNonStream(endpoint, opening);
  throw brokenReply(endpoint, "ended the stream before the reply was complete");
}

/**
 * Feeds `take` until it returns true, and says whether it did. All that one network read brings is taken at once,
 * though a server sends each frame as a chunk of its own.
 */
function readUntil(response: IncomingMessage, take: (text: string) => boolean): Promise<boolean> {
  return new Promise((resolve, reject) => {
    let waiting = "";
    function collect(text: string): void {
      if (waiting === "") void Promise.resolve().then(afterRead);
      waiting += text;
    }
    function afterRead(): void {
      if (waiting.length < FULL_READ_CHARACTERS) takeWaiting();
      else setImmediate(takeWaiting);
    }
    function takeWaiting(): void {
      const text = waiting;
      waiting = "";
      try {
        if (text === "" || !take(text)) return;
        resolve(true);
      } catch (error) {
        reject(error);
      }
      response.off("data", collect);
      if (!response.complete) setTimeout(() => response.complete || response.destroy(), LINGER_MS).unref();
    }
    response.setEncoding("utf8").on("data", collect);
    response.on("end", () => {
      takeWaiting();
      resolve(false);
    });
    response.on("error", (error) => {
      takeWaiting();
      reject(error);
    });
  });
}

async function open(
  { endpoint, signal }: Access,
  { path, headers, body }: ApiRequest,
): Promise<{ outbound: OutboundRequest; response: IncomingMessage }> {
  if (!endpoint.baseUrl) throw new BorError("invalid", `The provider "${endpoint.name}" needs a baseUrl.`);
  const outbound = {
    url: urlOf(endpoint.baseUrl, path),
    method: body === undefined ? "GET" : "POST",
    headers: Object.assign(body === undefined ? {} : { "content-type": "application/json" }, headers, endpoint.headers),
    body,
    signal,
  };
  const response = await send(outbound);
  const status = response.statusCode ?? 0;
  if (status < 300) return { outbound, response };
  throw providerFault(endpoint, {
    status,
    body: jsonOrText(await readResponse(response, outbound, MAX_ERROR_BYTES)),
    retryAfterMs: parseRetryAfter(response.headers["retry-after"], Date.now()),
  });
}

function jsonOrText(content: Buffer | string): unknown {
  const text = content.toString();
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

function faultOfNonStream(endpoint: Endpoint, opening: string): BorError {
  const body = jsonOrText(opening);
  if (isObject(body) && body.error) return providerFault(endpoint, { body });
  if (opening.trimStart().startsWith("<") || typeof body === "object") return notAnApi(endpoint);
  return brokenReply(endpoint, "sent no reply that can be read");
}

function notAnApi({ name, protocol }: Endpoint): BorError {
  return new BorError("failed", `${name} did not answer in the ${protocol} protocol. Check its baseUrl and protocol.`);
}
