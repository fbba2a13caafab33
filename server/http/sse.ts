import type { ServerResponse } from "node:http";
import { PRIVATE_HEADERS } from "./respond.ts";

/** A client that stays this far behind is cut off, so that it cannot grow our memory. It can rejoin. */
const MAX_BACKLOG_BYTES = 1024 * 1024;
const CATCH_UP_MS = 5000;
/** This far behind, it gets no time to catch up. The largest event, a whole state, fits. */
const HOPELESS_BACKLOG_BYTES = 8 * 1024 * 1024;

/** One frame: the event's type, and the rest of it as a line of JSON. */
export function sseFrame({ type, ...data }: { type: string }, id?: number): string {
  return `${id === undefined ? "" : `id: ${id}\n`}event: ${type}\ndata: ${JSON.stringify(data)}\n\n`;
}

/** Starts an event stream, and returns the function that writes frames. The headers leave with the first write. */
export function openSse(response: ServerResponse): (frames: string) => void {
  response.writeHead(200, {
    ...PRIVATE_HEADERS,
    "content-type": "text/event-stream; charset=utf-8",
    "x-accel-buffering": "no",
  });
  let deadline: NodeJS.Timeout | undefined;
  let isBehind = false;
  return (frames) => {
    if (response.writableEnded || response.destroyed) return;
    if (isBehind && response.writableLength > HOPELESS_BACKLOG_BYTES) return void response.destroy();
    isBehind = !response.write(frames);
    if (!isBehind || deadline || response.writableLength <= MAX_BACKLOG_BYTES) return;
    deadline = setTimeout(() => {
      deadline = undefined;
      if (response.writableLength > MAX_BACKLOG_BYTES) response.destroy();
    }, CATCH_UP_MS).unref();
  };
}
