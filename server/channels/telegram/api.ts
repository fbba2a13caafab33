// Calls to the Telegram Bot API. The token is part of every path, so no error here ever holds a URL.
import { BorError } from "../../platform/errors.ts";
import type { Answer } from "../../platform/exchange.ts";
import { multipart, type Upload } from "../../platform/multipart.ts";
import { type ApiCall, callApi, FILE_TIMEOUT_MS, objectIn } from "../api-call.ts";

interface Envelope {
  ok?: boolean;
  result?: unknown;
  description?: string;
  parameters?: { retry_after?: number };
}

export class TelegramApi {
  readonly #base: string;
  readonly #token: string;
  readonly #signal: AbortSignal;

  constructor(base: string, token: string, signal: AbortSignal) {
    if (!/^[\w:-]+$/.test(token))
      throw new BorError(
        "invalid",
        "The bot token holds a character that no token has. Copy it again from @BotFather.",
      );
    this.#base = base;
    this.#token = token;
    this.#signal = signal;
  }

  call<Result>(method: string, parameters: object = {}, timeoutMs?: number): Promise<Result> {
    const headers = { "content-type": "application/json" };
    return this.#post(method, { headers, body: JSON.stringify(parameters), timeoutMs });
  }

  async upload(method: string, fields: Record<string, string | Upload | undefined>): Promise<void> {
    const { contentType, body } = multipart(fields);
    await this.#post(method, { headers: { "content-type": contentType }, body, timeoutMs: FILE_TIMEOUT_MS });
  }

  async download(filePath: string, maxBytes: number): Promise<Buffer> {
    const url = new URL(`${this.#base}/file/bot${this.#token}/${filePath}`);
    const answer = await callApi({ url, signal: this.#signal, maxBytes, timeoutMs: FILE_TIMEOUT_MS });
    if (answer.status !== 200) throw faultOf(answer);
    return answer.bytes;
  }

  async #post<Result>(method: string, request: Pick<ApiCall, "headers" | "body" | "timeoutMs">): Promise<Result> {
    const url = new URL(`${this.#base}/bot${this.#token}/${method}`);
    const answer = await callApi({ ...request, url, method: "POST", signal: this.#signal });
    const { ok, result }: Envelope = objectIn(answer.bytes);
    if (!ok) throw faultOf(answer);
    return result as Result;
  }
}

function faultOf({ status, bytes }: Answer): BorError {
  const { description, parameters }: Envelope = objectIn(bytes);
  if (description === undefined || status >= 500)
    return new BorError("unavailable", `Telegram gave no usable answer (HTTP ${status}).`, { transient: true });
  if (status === 401) return new BorError("unauthorized", "Telegram refused the bot token. Get it from @BotFather.");
  if (status === 404) return new BorError("invalid", "Telegram knows no such bot. Check the token, and apiBase.");
  if (status === 409) {
    const advice = /webhook is active/i.test(description)
      ? "This bot has a webhook, which takes its messages (409). Remove it with deleteWebhook, or use another bot."
      : "Another program is using this bot token (409 Conflict). Stop it, or give each its own bot.";
    return new BorError("conflict", advice);
  }
  const said = `Telegram said: ${description}`;
  if (status !== 429) return new BorError(status === 400 ? "invalid" : "denied", said);
  return new BorError("rate_limited", said, { transient: true, retryAfterMs: (parameters?.retry_after ?? 1) * 1000 });
}
