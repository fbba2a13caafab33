// Calls to the open platform of Lark or Feishu, under a tenant token that is fetched and renewed here.
import { BorError } from "../../platform/errors.ts";
import type { Answer } from "../../platform/exchange.ts";
import { multipart, type Upload } from "../../platform/multipart.ts";
import { parseRetryAfter } from "../../platform/retry.ts";
import { type ApiCall, callApi, FILE_TIMEOUT_MS, objectIn } from "../api-call.ts";

export interface App {
  base: string;
  appId: string;
  appSecret: string;
  signal: AbortSignal;
}

export interface Endpoint {
  URL: string;
  ClientConfig?: { PingInterval?: number };
}

type Request = Omit<ApiCall, "url" | "signal">;

const RENEW_EARLY_SECONDS = 180;
const STALE_TOKEN_CODES = [99991661, 99991663];
const RATE_LIMIT_CODES = [99991400, 230020];
/** The long connection's "system busy", "internal error" and "too many connections". */
const PASSING_CODES = [1, 1000040343, 1000040350];

const asJson = (method: string, body: object): Request => ({
  method,
  headers: { "content-type": "application/json; charset=utf-8" },
  body: JSON.stringify(body),
});

export class LarkApi {
  readonly #app: App;
  #token: { value: string; untilMs: number } | undefined;

  constructor(app: App) {
    this.#app = app;
  }

  async endpoint(): Promise<Endpoint> {
    const body = { AppID: this.#app.appId, AppSecret: this.#app.appSecret };
    return (await this.#signIn<{ data: Endpoint }>("/callback/ws/endpoint", body)).data;
  }

  async call<Reply>(method: string, path: string, body?: object): Promise<Reply> {
    return replyIn(await this.#authorised(path, body ? asJson(method, body) : { method }));
  }

  async upload<Reply>(path: string, fields: Record<string, string | Upload>): Promise<Reply> {
    const { contentType, body } = multipart(fields);
    const request = { method: "POST", headers: { "content-type": contentType }, body, timeoutMs: FILE_TIMEOUT_MS };
    return replyIn(await this.#authorised(path, request));
  }

  async download(path: string, maxBytes: number): Promise<Buffer> {
    const answer = await this.#authorised(path, { maxBytes, timeoutMs: FILE_TIMEOUT_MS });
    if (answer.status !== 200) throw faultOf(answer);
    return answer.bytes;
  }

  /** A token can be revoked before its time, so a refused one is replaced once. */
  async #authorised(path: string, request: Request, mayRenew = true): Promise<Answer> {
    const headers = { ...request.headers, authorization: `Bearer ${await this.#currentToken()}` };
    const answer = await this.#exchange(`/open-apis${path}`, { ...request, headers });
    const isDownload = request.maxBytes !== undefined && answer.status === 200;
    if (!mayRenew || isDownload || !STALE_TOKEN_CODES.includes(Number(objectIn(answer.bytes).code))) return answer;
    this.#token = undefined;
    return await this.#authorised(path, request, false);
  }

  async #currentToken(): Promise<string> {
    if (this.#token && Date.now() < this.#token.untilMs) return this.#token.value;
    const { tenant_access_token: value, expire } = await this.#signIn<{ tenant_access_token: string; expire: number }>(
      "/open-apis/auth/v3/tenant_access_token/internal",
      { app_id: this.#app.appId, app_secret: this.#app.appSecret },
    );
    this.#token = { value, untilMs: Date.now() + (expire - RENEW_EARLY_SECONDS) * 1000 };
    return value;
  }

  async #signIn<Reply>(path: string, credentials: object): Promise<Reply> {
    const answer = await this.#exchange(path, asJson("POST", credentials));
    try {
      return replyIn(answer);
    } catch (error) {
      if (!(error instanceof BorError) || error.transient) throw error;
      const advice = "Check the App ID, the App Secret, and whether the app is Lark's or Feishu's.";
      throw new BorError("unauthorized", `${error.message} ${advice}`);
    }
  }

  #exchange(path: string, request: Request): Promise<Answer> {
    return callApi({ ...request, url: new URL(this.#app.base + path), signal: this.#app.signal });
  }
}

function replyIn<Reply>(answer: Answer): Reply {
  const reply = objectIn(answer.bytes);
  if (reply.code !== 0) throw faultOf(answer);
  return reply as Reply;
}

function faultOf({ status, headers, bytes }: Answer): BorError {
  const { code, msg } = objectIn(bytes);
  if (typeof code !== "number")
    return new BorError("unavailable", `Lark gave no usable answer (HTTP ${status}).`, { transient: true });
  const said = `Lark said: ${typeof msg === "string" ? msg : "no"} (${code}).`;
  if (status === 429 || RATE_LIMIT_CODES.includes(code)) {
    const retryAfterMs = parseRetryAfter(headers["x-ogw-ratelimit-reset"]?.toString(), Date.now());
    return new BorError("rate_limited", said, { transient: true, retryAfterMs });
  }
  if (status >= 500 || PASSING_CODES.includes(code)) return new BorError("unavailable", said, { transient: true });
  return new BorError("invalid", said);
}
