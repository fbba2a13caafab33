import { messageOf } from "./errors.ts";

/** The operator's log. Secrets are redacted before a line is written. */
export interface Log {
  info(message: string): void;
  warn(message: string, cause?: unknown): void;
}

export function createLog(write: (line: string) => void, redact: (text: string) => string): Log {
  return {
    info: (message) => write(redact(message)),
    warn(message, cause) {
      const detail = cause === undefined ? "" : `: ${messageOf(cause)}`;
      write(redact(`warning: ${message}${detail}`));
    },
  };
}
