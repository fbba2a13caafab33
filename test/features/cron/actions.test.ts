import { expect, test } from "vitest";
import { fails } from "../../support/model.ts";
import { calls, prepareFolder, says, startPresence } from "../../support/presence.ts";
import { allowing, HOUR, MINUTE, startJobs, startSource, withJobs } from "./support.ts";

const hourly = { everySeconds: 3600 };
const lastMessage = (bor) => bor.model.transcripts.at(-1).messages.at(-1).text;

test("a prompt job starts fresh with its last reply, may stay silent, is costed, and can be replied to", async () => {
  const bor = await startJobs({
    model: [
      { ...says("Rain today."), usage: { input: 1000, output: 100 } },
      says("**NOTHING_TO_REPORT**"),
      says("Take one."),
    ],
    config: { models: { "mock/test": { price: { input: 1, output: 10 } } } },
  });
  const job = await bor.schedule(
    hourly,
    { prompt: "Check the weather" },
    { name: "Weather", deliverTo: "channel@phone/7" },
  );
  const events = await bor.watchEvents();
  await bor.pass(HOUR, job);
  await bor.pass(HOUR, job);
  expect(bor.model.transcripts[1].messages).toHaveLength(1);
  expect(lastMessage(bor)).toMatch(/Rain today\.[^]*Check the weather/);
  expect(await bor.runs(job)).toMatchObject([{ outcome: "ok", usage: { costUsd: 0.002 } }, { outcome: "silent" }]);
  // No such channel is set up, which the inbox is told a moment later.
  await expect.poll(bor.inbox).toMatchObject([
    { title: "Weather", body: "Rain today.", jobId: job.id },
    { failed: true, body: expect.stringContaining("No paired account is at channel@phone/7") },
  ]);
  const inbox = await bor.inbox();
  await expect
    .poll(() => events.filter(({ type }) => type === "notification").map(({ deliverTo }) => deliverTo))
    .toEqual(["channel@phone/7", undefined]);
  expect((await bor.api("GET", "/api/chats")).chats).toEqual([]);

  await bor.chat("Umbrella?", { chatId: inbox[0].chatId });
  expect(bor.model.transcripts[2].messages.map(({ text }) => text)).toEqual([
    expect.stringContaining("Check the weather"),
    "Rain today.",
    expect.stringContaining("Umbrella?"),
  ]);
});

test("a prompt job's failure is never silent, and its run can be undone", async () => {
  const bor = await startJobs({
    model: [calls("write_file", { path: "log.txt", content: "x" }), fails(400, "No such model")],
  });
  const run = await bor.runNow(await bor.schedule(hourly, { prompt: "Write the log" }));
  expect(run).toMatchObject({
    outcome: "failed",
    trigger: "manual",
    summary: expect.stringContaining("No such model"),
  });
  expect(await bor.inbox()).toMatchObject([{ failed: true, body: expect.stringContaining("No such model") }]);
  expect(bor.read("files/log.txt")).toBe("x");
  await bor.api("POST", `/api/turns/${run.turnId}/undo`);
  expect(() => bor.read("files/log.txt")).toThrow("ENOENT");
});

test("a call saves into a surface's state with no model, and an error page never replaces the data", async () => {
  const source = await startSource({ degrees: 4 });
  const bor = await startJobs({ model: [], config: allowing(source) });
  const id = await bor.create({ state: { city: "Oslo" } });
  const state = () => bor.api("GET", `/api/widgets/${id}/state`);
  const job = await bor.schedule(hourly, { call: source.call, saveTo: { surface: id, pointer: "/live/weather" } });
  await bor.pass(HOUR, job);
  const saved = await state();
  expect(saved.state).toMatchObject({ city: "Oslo", live: { weather: { json: { degrees: 4 } } } });
  await bor.pass(HOUR, job);
  expect(await bor.inbox()).toEqual([]);

  source.status = 404;
  await bor.pass(HOUR, job);
  expect(await state()).toEqual(saved);
  expect(await bor.outcomes(job)).toEqual(["ok", "ok", "failed"]);
  expect(bor.model.requests).toEqual([]);

  await bor.api("POST", `/api/turns/${(await bor.runs(job))[0].turnId}/undo`);
  expect((await state()).state).toEqual({ city: "Oslo" });
});

test("a pointer that ends in /- starts a list, and adds each result to it with its time", async () => {
  const source = await startSource({ degrees: 4 });
  const bor = await startJobs({ config: allowing(source) });
  const id = await bor.create();
  const job = await bor.schedule(hourly, { call: source.call, saveTo: { surface: id, pointer: "/live/log/-" } });
  await bor.pass(HOUR, job);
  await bor.pass(HOUR, job);
  const { log } = (await bor.api("GET", `/api/widgets/${id}/state`)).state.live;
  expect(log.map(({ result }) => result.json)).toEqual([{ degrees: 4 }, { degrees: 4 }]);
  expect(Date.parse(log[1].at) - Date.parse(log[0].at)).toBe(HOUR);
});

test("a watch costs nothing until its result changes, and a change whose action failed is tried again", async () => {
  const source = await startSource({ price: 120 });
  const bor = await startJobs({ model: [fails(400, "Not now"), says("It fell to 80.")], config: allowing(source) });
  const job = await bor.schedule(hourly, { call: source.call, onChange: { prompt: "Tell me the price" } });
  await bor.runNow(job);
  await bor.restart();
  await bor.runNow(job);
  expect(bor.model.requests).toEqual([]);
  source.body = { price: 80 };
  for (let run = 0; run < 3; run++) await bor.runNow(job);
  expect(await bor.outcomes(job)).toEqual(["silent", "silent", "failed", "ok", "silent"]);
  expect(lastMessage(bor)).toMatch(/It was:[^]*120[^]*It is now:[^]*80/);
  expect((await bor.inbox()).at(-1).body).toBe("It fell to 80.");
});

test("a call that asks the model has its cost, and its result goes to the inbox", async () => {
  const bor = await startJobs({ model: [{ ...says("Blue"), usage: { input: 7, output: 3 } }] });
  const run = await bor.runNow(
    await bor.schedule(hourly, { call: { uri: "bos://compute/llm/ask", arguments: { prompt: "A colour" } } }),
  );
  expect(run.usage).toMatchObject({ inputTokens: 7, outputTokens: 3 });
  expect(await bor.inbox()).toMatchObject([{ body: expect.stringContaining("Blue") }]);
});

test("a call that could never work is refused when the job is made", async () => {
  const bor = await startJobs();
  const status = { uri: "bos://system/presence/status" };
  for (const [action, cause] of [
    [{ call: { uri: "bos://no/such/service" } }, /no service at/],
    [{ call: { uri: "bos://memory/mos/recall", arguments: {} } }, /"query" is required/],
    [{ call: status, saveTo: { surface: "app-none", pointer: "/x" } }, /app-none/],
    [{ call: status, saveTo: { surface: "app-none", pointer: "x" } }, /pointer/],
    [{ prompt: "Hello", actor: "nobody" }, /no actor "nobody"/],
  ]) {
    await expect(bor.schedule(hourly, action)).rejects.toThrow(cause);
  }
});

test("an event runs its jobs once each, in order, and a ring of jobs comes to an end", async () => {
  const bor = await startJobs({ model: [says("One"), says("Two")] });
  const job = await bor.schedule({ event: "build" }, { prompt: "Summarise" });
  await bor.restart();
  for (const [topic, number] of [
    ["build", 1],
    ["other", 9],
    ["build", 2],
  ])
    await bor.call(`bos://brain/events/${topic}`, { number });
  await expect.poll(() => bor.outcomes(job)).toEqual(["ok", "ok"]);
  expect(bor.model.transcripts.map(({ messages }) => /\{"number":(\d)\}/.exec(messages[0].text)[1])).toEqual([
    "1",
    "2",
  ]);

  const publishing = (topic) => ({ call: { uri: `bos://brain/events/${topic}`, arguments: {} } });
  const ping = await bor.schedule({ event: "ping" }, publishing("pong"));
  await bor.schedule({ event: "pong" }, publishing("ping"));
  await bor.call("bos://brain/events/ping", {});
  await expect.poll(() => bor.outcomes(ping)).toEqual([...Array(60).fill("ok"), "missed"]);
});

test("old runs make room, and take the chats of silent runs with them", async () => {
  const bor = await startJobs({ model: () => says("NOTHING_TO_REPORT") });
  const job = await bor.schedule({ everySeconds: 60 }, { prompt: "Look" });
  await bor.runNow(job);
  await bor.api("PATCH", `/api/cron/${job.id}`, { action: { notify: { title: "Tick" } } });
  await bor.clock.advance(198 * MINUTE);
  await bor.runNow(job);
  expect(bor.read(`cron/runs/${job.id}.jsonl`).trimEnd().split("\n")).toHaveLength(100);
  expect((await bor.api("GET", "/api/chats?hidden=1")).chats).toEqual([]);
});

test("bor cron lists and runs jobs, and a job made with no presence running runs once one starts", async () => {
  const reminder = {
    name: "Tea",
    schedule: { at: new Date().toISOString() },
    action: { notify: { title: "Tea is ready" } },
  };
  const folder = await prepareFolder();
  const created = await folder.cli([
    "bos",
    "resolve",
    "bos://schedule/cron/create",
    "--args",
    JSON.stringify(reminder),
  ]);
  const job = JSON.parse(created.stdout);
  expect(job.warning).toMatch(/bor start/);
  expect((await folder.cli(["cron", "list"])).stdout).toMatch(new RegExp(`${job.id} +active +Tea\n +Once, on`));

  const bor = withJobs(await startPresence({ dataDir: folder.dataDir }));
  await expect.poll(() => bor.inbox()).toMatchObject([{ title: "Tea is ready" }]);
  expect(await bor.cli(["cron", "run", job.id])).toEqual({ code: 0, stdout: "ok: Tea is ready\n", stderr: "" });
  expect(JSON.parse((await bor.cli(["cron", "list", "--json"])).stdout).jobs).toMatchObject([{ status: "done" }]);
  expect(await bor.cli(["cron", "run", "job-none"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("no job job-none"),
  });
});

test("a watch on a command fires when its output changes, and only then", async () => {
  const bor = withJobs(await startPresence({ files: { "files/level.txt": "low" } }));
  const call = { uri: "execute_command", arguments: { command: "cat level.txt" } };
  const action = { call, onChange: { notify: { title: "It moved" } } };
  const job = await bor.schedule(hourly, action, { name: "Level" });
  const run = async () => (await bor.runNow(job)).summary;
  expect([await run(), await run()]).toEqual(["Noted the first result", "No change"]);
  await bor.call("write_file", { path: "level.txt", content: "high" });
  expect(await run()).toBe("It moved");
});
