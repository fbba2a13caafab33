import type { Host } from "../../extensions/host.ts";
import { bearerToken } from "../../http/credentials.ts";
import type { Route } from "../../http/router.ts";
import { openSse, sseFrame } from "../../http/sse.ts";

/** Streams the presence's events. An open stream keeps the presence awake. */
export function eventsRoute({ events, lifecycle, credentials }: Host): Route {
  return {
    spec: "GET /api/events",
    handle({ request, response, query }) {
      const wantsTurns = query.get("turns") === "1";
      const token = bearerToken(request);
      const write = openSse(response);
      const release = lifecycle.hold();
      let id = 0;
      const unsubscribe = events.subscribe((event) => {
        // A change of the config may have replaced the owner's key.
        const mayRevoke = event.type === "tokens" || event.type === "config";
        if (mayRevoke && token && !credentials.identify(token)) response.end();
        else if (wantsTurns || event.type !== "turn_events") write(sseFrame(event, ++id));
      });
      response.once("close", () => {
        unsubscribe();
        release();
      });
      write(": open\n\n");
    },
  };
}
