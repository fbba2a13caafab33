// How the built-in channels call their services.
import { type Answer, exchange } from "../platform/exchange.ts";
import type { OutboundRequest } from "../platform/http-client.ts";
import { isObject, type JsonObject } from "../platform/json.ts";

export interface ApiCall extends OutboundRequest {
  timeoutMs?: number;
  maxBytes?: number;
}

export const FILE_TIMEOUT_MS = 120_000;
const TIMEOUT_MS = 30_000;
const MAX_JSON_BYTES = 16 * 1024 * 1024;

export function callApi({ timeoutMs = TIMEOUT_MS, maxBytes = MAX_JSON_BYTES, ...request }: ApiCall): Promise<Answer> {
  return exchange({ ...request, timeoutMs, maxBytes, transient: true });
}

/** Empty for anything but a JSON object, such as a proxy's error page. */
export function objectIn(content: Buffer | string): JsonObject {
  try {
    const value: unknown = JSON.parse(content.toString());
    return isObject(value) ? value : {};
  } catch {
    return {};
  }
}
