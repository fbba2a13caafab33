import { getEventListeners, once } from "node:events";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { expect, test } from "vitest";
import { withinTime } from "../../server/platform/within-time.ts";

const untilAborted = async (signal) => (await once(signal, "abort")) && signal.reason;

test("a limit fires after a garbage collection too, a stop passes through, and neither leaves a listener", async () => {
  setFlagsFromString("--expose-gc");
  const stop = new AbortController();
  const limit = { timeoutMs: 50, signal: stop.signal, source: "The site" };
  const late = withinTime(limit, untilAborted);
  setImmediate(() => runInNewContext("gc()"));
  expect(await late).toMatchObject({ code: "timeout", message: "The site did not answer in 0.05 s." });
  expect(getEventListeners(stop.signal, "abort")).toEqual([]);

  const stopped = withinTime(limit, untilAborted);
  stop.abort("stopped");
  expect(await stopped).toBe("stopped");
});
