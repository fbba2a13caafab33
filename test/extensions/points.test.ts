// The examples of docs/extending.md, run from a data folder. test/agent/actors.test.ts runs those of the agent layer.
import { on } from "node:events";
import { connect } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect, test } from "vitest";
import { CORE_POINTS } from "../../server/extensions/points.ts";
import { GATE, untilState } from "../channels/support.ts";
import { onCleanup } from "../support/cleanup.ts";
import { EXAMPLE_CODE, examples } from "../support/examples.ts";
import { calls, prepareFolder, says, startPresence } from "../support/presence.ts";

test("the manual has one example for each point, and all of them load together", async () => {
  const points = [...EXAMPLE_CODE.values()].map((code) => [...code.matchAll(/register\("(\w+)"/g)].at(-1)[1]);
  expect(points).toEqual([...CORE_POINTS, "skillsLoader"]);
  const harness = {
    chatStore: "volatile",
    consolidator: "tail",
    mailRoute: "volatile",
    jobRunner: "one-at-a-time",
    interceptors: ["embargo"],
  };
  const bor = await prepareFolder({ files: examples(...EXAMPLE_CODE.keys()), config: { harness } });
  expect(await bor.cli(["ask", "--model", "echo/any", "--agent", "forecaster", "Rain?"])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^You said: .*Rain\?/s),
  });
});

test("tool", async () => {
  const bor = await startPresence({
    files: examples("greet"),
    config: { exts: { tool: { greet: { greeting: "Ahoy" } } } },
    model: [calls("greet", { who: "Ann" }), says("Done.")],
  });
  expect((await bor.chat("Greet Ann")).results).toMatchObject([{ ok: true, result: "Ahoy, Ann" }]);
});

test("a tool's result that is not JSON fails the call, and nothing else", async () => {
  const tool = `export default (bor) => bor.register("tool", "rows", {
    description: "Count rows", effect: "read", input: { type: "object" }, run: () => ({ count: 1n }) });`;
  const bor = await startPresence({
    files: { "extensions/rows.mjs": tool },
    model: [calls("rows", {}), says("Done.")],
  });
  const { results, done } = await bor.chat("Count");
  expect(results).toMatchObject([{ ok: false, error: { message: expect.stringContaining("BigInt") } }]);
  expect(done.reason).toBe("answered");
});

test("provider", async () => {
  const config = { model: "mine/any", providers: { mine: { protocol: "echo" } } };
  const bor = await startPresence({ files: examples("echo"), config });
  expect((await bor.chat("Hello")).text).toMatch(/^You said: .*Hello/s);
});

test("jobRunner", async () => {
  const bor = await startPresence({
    files: examples("one-at-a-time"),
    config: { harness: { jobRunner: "one-at-a-time" }, exts: { jobRunner: { "one-at-a-time": { tickMs: 20 } } } },
  });
  const schedule = { at: new Date(Date.now() + 1000).toISOString() };
  const { id } = await bor.api("POST", "/api/cron", { name: "Tea", schedule, action: { notify: { title: "Tea" } } });
  await expect
    .poll(async () => (await bor.api("GET", "/api/notifications")).notifications)
    .toMatchObject([{ title: "Tea" }]);
  await expect.poll(() => bor.output.stderr).toMatch(new RegExp(`Queued .*${id}`));
  expect((await bor.stop()).code).toBe(0);
});

test("channel, with pairing and approvals from the layer", async () => {
  const bor = await startPresence({
    files: { ...examples("socket"), ...GATE },
    config: { timeZone: "UTC", channels: [{ type: "socket", id: "desk" }] },
    model: [calls("open_gate"), says("It is **open**.")],
  });
  await untilState(bor, "connected");
  const socket = connect(join(bor.dataDir, "desk.sock"));
  onCleanup(() => socket.destroy());
  const lines = on(createInterface({ input: socket }), "line");
  async function say(text, pattern) {
    if (text) socket.write(`${text}\n`);
    let found;
    while (!found) found = pattern.exec((await lines.next()).value[0]);
    return found[0];
  }
  await bor.cli((await say("Hello", /^bor pair \w+/)).split(" ").slice(1));
  const allow = await say("Open the gate", /^\/allow \w+/);
  await say("/allow", /no longer open/);
  expect(await say(allow, /^It is .*/)).toBe("It is open.");
  expect(await bor.call("bos://test/gate/runs")).toBe(1);
  expect((await bor.stop()).code).toBe(0);
});

test("plugin, with a point of its own", async () => {
  const bor = await startPresence({
    files: {
      ...examples("weather"),
      "extensions/a.mjs": 'export default (bor) => bor.register("weatherSource", "knee", { read: () => "Rain." });',
    },
    config: {
      exts: { plugin: { weather: { town: "Oslo" } }, weatherSource: { window: { sky: "blue" } } },
      actors: { indoors: { agentConfig: { plugins: { disabled: ["weather"] } } } },
    },
    model: [calls("get_weather"), says("Mixed."), says("No idea.")],
  });
  expect((await bor.chat("Weather?")).results[0].result).toEqual(["Rain.", "The sky is blue."]);
  expect(await bor.api("GET", "/api/weather")).toEqual(["Rain.", "The sky is blue."]);
  await bor.chat("@indoors Weather?");
  expect(bor.model.transcripts[0].system).toContain("The user lives in Oslo.");
  expect(JSON.stringify(bor.model.requests[2])).not.toMatch(/Oslo|get_weather/);
});

test("skillsLoader", async () => {
  const bor = await startPresence({
    files: examples("house-style"),
    config: { exts: { skillsLoader: { "house-style": { tone: "dry" } } } },
    model: [calls("resolve_bos_uri", { uri: "use_skill", arguments: { name: "house-style" } }), says("Done.")],
  });
  await bor.chat("Write");
  expect(bor.model.transcripts[0].system).toContain("How we write");
  expect(bor.model.transcripts[1].messages.at(-1).text).toContain("Keep it dry.");
});
