// What services.json and MCP servers have in common: both are programs or URLs that the owner configured.
import { BorError, type ErrorCode } from "../platform/errors.ts";

export const MAX_REPLY_BYTES = 32 * 1024 * 1024;

/** What a program needs to run at all. None of these is a secret. */
const BASIC_NAME =
  /^(PATH|HOME|USER|LOGNAME|SHELL|LANG|LC_ALL|TZ|TMPDIR|TEMP|(LOCAL)?APPDATA|USERPROFILE|SYSTEM(ROOT|DRIVE)|COMSPEC|PATHEXT|PROGRAMFILES)$/i;

/** A program's whole environment: the basics, and what its entry declares. */
export function programEnv(ours: NodeJS.ProcessEnv, declared: Record<string, string> = {}): NodeJS.ProcessEnv {
  const basics = Object.entries(ours).filter(([name]) => BASIC_NAME.test(name));
  return { ...Object.fromEntries(basics), ...declared };
}

/** A far side's 401 or 403 is no verdict on our own caller, so it is told as `failed`. */
const STATUS_CODES: Record<number, ErrorCode> = {
  400: "invalid",
  404: "not_found",
  408: "timeout",
  409: "conflict",
  413: "too_large",
  422: "invalid",
  429: "rate_limited",
};

export function statusError(status: number, message: string, retryAfterMs?: number): BorError {
  const transient = status >= 500 || status === 408 || status === 429;
  return new BorError(STATUS_CODES[status] ?? (transient ? "unavailable" : "failed"), message, {
    transient,
    retryAfterMs,
  });
}

export function isHttpUrl(text: string): boolean {
  return /^https?:\/\//i.test(text) && URL.canParse(text);
}
