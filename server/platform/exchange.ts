import type { IncomingHttpHeaders } from "node:http";
import { type OutboundRequest, readResponse, send } from "./http-client.ts";
import { type TimeLimit, withinTime } from "./within-time.ts";

export interface Exchange extends OutboundRequest, Omit<TimeLimit, "source"> {
  maxBytes: number;
}

export interface Answer {
  status: number;
  headers: IncomingHttpHeaders;
  bytes: Buffer;
}

/** One request to an address that the owner configured, and its whole reply, whatever the status. */
export function exchange({ timeoutMs, transient, maxBytes, ...given }: Exchange): Promise<Answer> {
  return withinTime({ timeoutMs, transient, signal: given.signal, source: given.url.host }, async (signal) => {
    const request = { ...given, signal };
    const response = await send(request);
    const bytes = await readResponse(response, request, maxBytes);
    return { status: response.statusCode ?? 0, headers: response.headers, bytes };
  });
}
