import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempFolder } from "../../support/cleanup.ts";
import { calls, says, through } from "../../support/presence.ts";
import { example } from "../mcp/support.ts";
import { allowing, FETCH, HOUR, startJobs, startSource } from "./support.ts";

const hourly = { everySeconds: 3600 };
const remind = { notify: { title: "Stretch" } };

/** One turn in which the model makes one call. */
async function modelCalls(bor, step, { message = "Please", onApproval = "once", ...options } = {}) {
  bor.model.push(step, says("OK."));
  const turn = await bor.chat(message, { onApproval, ...options });
  return { ...turn, ...turn.results[0] };
}

test.each([
  ["that the owner typed", () => ({})],
  ["that the config allows", allowing],
])("a 07:00 briefing over three local sources %s runs unattended after its one approval", async (_how, configFor) => {
  const sources = await Promise.all(["sunny", "two meetings", "trains on time"].map((news) => startSource({ news })));
  const urls = sources.map(({ url }) => `${url}/today`);
  const bor = await startJobs({ model: [], config: { timeZone: "Europe/Berlin", ...configFor(...sources) } });
  const job = {
    name: "Briefing",
    schedule: { cron: "0 7 * * *" },
    action: { prompt: `Read ${urls.join(", ")}. Brief me.` },
  };
  const made = await modelCalls(bor, calls("schedule", job), { message: `Brief me at 7 from ${urls.join(" ")}` });
  expect(made.approvals).toHaveLength(1);
  for (const part of ["Every day at 07:00 (Europe/Berlin)", ...sources.map(({ host }) => host)]) {
    expect(made.approvals[0].summary).toContain(part);
  }
  await bor.restart();

  const events = await bor.watchEvents();
  for (const hours of [22, 24]) {
    bor.model.push({ calls: urls.map((url) => ({ name: "web_fetch", input: { url } })) }, (_body, { messages }) =>
      says(
        messages
          .flatMap(({ role, text }) => (role === "tool" ? (/"news": ?"(.*?)"/.exec(text)?.[1] ?? text) : []))
          .join(", "),
      ),
    );
    await bor.job(made.result);
    await bor.clock.jump(hours * HOUR);
    await bor.pass(0, made.result);
  }
  expect(await bor.inbox()).toMatchObject(
    ["05", "06"].map((day) => ({ at: `2027-01-${day}T06:00:00.000Z`, body: "sunny, two meetings, trains on time" })),
  );
  expect(events.filter(({ type }) => type === "approval")).toEqual([]);
});

test("a reminder asks nothing and can be undone, and a denied job does not exist", async () => {
  const bor = await startJobs({ model: [] });
  const reminder = await modelCalls(bor, calls("schedule", { name: "Stretch", schedule: hourly, action: remind }));
  expect(reminder).toMatchObject({ ok: true, approvals: [] });
  await bor.pass(HOUR, reminder.result);
  expect((await bor.api("POST", `/api/turns/${reminder.turnId}/undo`)).restored).toMatchObject([
    { summary: "the job Stretch" },
  ]);

  const prompt = {
    name: "Think",
    schedule: hourly,
    action: { prompt: "Think" },
    permissions: { hosts: ["example.com"] },
  };
  expect(await modelCalls(bor, calls("schedule", prompt), { onApproval: "deny" })).toMatchObject({
    error: { code: "denied" },
  });
  expect((await bor.api("GET", "/api/cron")).jobs).toEqual([]);
  expect((await bor.api("GET", "/api/grants")).grants).toEqual([]);
});

test("a private address that the owner never typed gets no card", async () => {
  const source = await startSource();
  const bor = await startJobs({ model: [] });
  const made = await modelCalls(
    bor,
    calls("schedule", { name: "Peek", schedule: hourly, action: { call: source.call } }),
  );
  expect(made).toMatchObject({ error: { code: "denied" }, approvals: [] });
  expect(source.hits).toEqual([]);
});

test("what its card did not list, or the owner revoked, waits in the inbox, under Run now too", async () => {
  const source = await startSource();
  const bor = await startJobs({ model: [], config: allowing(source) });
  const { result: job } = await modelCalls(
    bor,
    calls("schedule", { name: "Poll", schedule: hourly, action: { call: source.call } }),
  );
  expect((await bor.runNow(job)).outcome).toBe("ok");

  await bor.api("DELETE", `/api/grants?subject=job:${job.id}`);
  await bor.api("PATCH", `/api/cron/${job.id}`, { name: "Renamed" });
  const run = bor.runNow(job);
  await expect.poll(() => bor.approvals()).toMatchObject([{ attendance: "inbox", jobId: job.id }]);
  await bor.api("POST", `/api/approvals/${(await bor.approvals())[0].id}`, { decision: "deny" });
  expect((await run).outcome).toBe("failed");

  await bor.clock.advance(HOUR);
  await expect.poll(() => bor.approvals()).toHaveLength(1);
  await bor.api("DELETE", `/api/cron/${job.id}`);
  await expect.poll(() => bor.approvals()).toEqual([]);
  expect(source.hits).toHaveLength(1);
});

test("the model cannot reach the owner's rights through a job, its own or the owner's", async () => {
  const bor = await startJobs({ model: [] });
  const widen = { call: { uri: "bos://system/config/patch", arguments: { budget: { dailyUsd: 9999 } } } };
  const refused = { error: { code: "denied" }, approvals: [] };
  expect(await modelCalls(bor, calls("schedule", { name: "Widen", schedule: hourly, action: widen }))).toMatchObject(
    refused,
  );
  const watching = { call: { uri: "bos://memory/mos/status" }, onChange: widen };
  expect(await modelCalls(bor, calls("schedule", { name: "Widen", schedule: hourly, action: watching }))).toMatchObject(
    refused,
  );

  const { id } = await bor.schedule(hourly, { call: { uri: "bos://system/presence/status" } });
  const update = (fields) => modelCalls(bor, through("bos://schedule/cron/update", { id, ...fields }));
  expect(await update({ action: widen })).toMatchObject(refused);
  expect(await update({ paused: true })).toMatchObject({ ok: true, approvals: [] });
  expect(await update({ paused: false })).toMatchObject(refused);
  expect(await update({ action: { prompt: "Hello" } })).toMatchObject({ ok: true, approvals: [{}] });
  expect((await bor.job({ id })).creator).toEqual({ kind: "model", actor: "main" });
});

test("a job has the tools that its creator has at each run", async () => {
  const bor = await startJobs({ model: [], config: { actors: { scout: {} } } });
  const write = { call: { uri: "remember", arguments: { text: "It ran" } } };
  const make = async (action) =>
    (await modelCalls(bor, calls("schedule", { name: "Job", schedule: hourly, action }), { actor: "scout" })).result;
  const [call, prompt] = [await make(write), await make({ prompt: "Look", actor: "main" })];
  expect((await bor.runNow(call)).outcome).toBe("ok");

  await bor.api("PATCH", "/api/config", { actors: { scout: { agentConfig: { tools: { enabled: ["recall"] } } } } });
  expect(await bor.runNow(call)).toMatchObject({ outcome: "failed", summary: expect.stringContaining("not among") });
  await bor.runNow(prompt);
  expect(JSON.stringify(bor.model.transcripts.at(-1).tools)).toContain("recall");
  expect(JSON.stringify(bor.model.transcripts.at(-1).tools)).not.toContain("write_file");
});

test("undoing the model's delete brings the job back with its grants", async () => {
  const bor = await startJobs({ model: [] });
  const job = await bor.schedule(hourly, { prompt: "Look" }, { permissions: { hosts: ["Example.com"] } });
  const grants = async () =>
    (await bor.api("GET", "/api/grants")).grants.map(({ subject, key }) => `${subject} ${key}`);
  const { turnId } = await modelCalls(bor, through("bos://schedule/cron/delete", { id: job.id }));
  expect(await grants()).toEqual([]);
  await bor.api("POST", `/api/turns/${turnId}/undo`);
  expect(await bor.job(job)).toMatchObject({ status: "active", action: { prompt: "Look" } });
  expect(await grants()).toEqual([`job:${job.id} host:example.com`]);
});

async function surfaceClient(bor, name) {
  const id = await bor.create({ name });
  const token = await bor.tokenOf(id);
  const api = (method, path, body) => bor.api(method, path, body, { token });
  async function scheduleWithYes(job) {
    const made = api("POST", "/api/cron", job);
    await bor.answerNext("once");
    return await made;
  }
  return { id, api, scheduleWithYes };
}

test("a surface's prompt job has no tools, asks once, and stops when the surface's grant goes", async () => {
  const bor = await startJobs({ model: [says("A thought")] });
  const app = await surfaceClient(bor, "Muse");
  const draft = { name: "Muse", schedule: hourly, action: { prompt: "Think" } };
  const job = await app.scheduleWithYes(draft);
  expect((await app.api("POST", "/api/cron", draft)).id).toBe(job.id);
  await bor.runNow(job);
  expect(bor.model.transcripts[0].tools).toEqual([]);
  expect(await bor.inbox()).toMatchObject([{ body: "A thought", surfaceId: app.id }]);
  expect(JSON.stringify(await app.api("GET", "/api/cron"))).not.toContain("A thought");

  await bor.api("DELETE", `/api/grants?subject=surface:${app.id}&key=ai`);
  const [run, question] = await Promise.all([bor.runNow(job), bor.answerNext("deny")]);
  expect([run.outcome, question.attendance, question.summary]).toEqual(["failed", "inbox", "Use the model"]);
  expect(bor.model.requests).toHaveLength(1);
});

test("a surface's jobs go to the trash with it and come back with it, but not to a new surface under its id", async () => {
  const bor = await startJobs();
  const app = await surfaceClient(bor, "Water");
  const job = await app.scheduleWithYes({ name: "Drink", schedule: hourly, action: remind });
  const listed = async () => (await bor.api("GET", "/api/cron")).jobs.map(({ id }) => id);
  await bor.api("DELETE", `/api/surfaces/${app.id}`);
  await expect.poll(listed).toEqual([]);
  await bor.clock.advance(HOUR);
  expect(await bor.inbox()).toEqual([]);

  const [{ key }] = Object.values(await bor.api("GET", "/api/surface-trash")).find(Array.isArray);
  await bor.api("POST", `/api/surface-trash/${key}/restore`);
  await expect.poll(listed).toEqual([job.id]);
  await bor.clock.advance(0);
  await bor.answerNext("once");
  await expect.poll(() => bor.inbox()).toMatchObject([{ title: "Stretch" }]);

  await bor.api("DELETE", `/api/surfaces/${app.id}`);
  await bor.create({ id: app.id });
  await expect.poll(() => bor.read("cron/jobs.jsonl")).toBe("");
});

test("a surface reaches only its own jobs and state, and the services that are open to it", async () => {
  const source = await startSource();
  const bor = await startJobs({ config: allowing(source) });
  const [app, other] = [await surfaceClient(bor, "One"), await surfaceClient(bor, "Two")];
  const owners = await bor.schedule(hourly, remind);
  const draft = (action, more) => ({ name: "Job", schedule: hourly, action, ...more });
  for (const refused of [
    draft({ call: { uri: "bos://system/config/get" } }),
    draft({ call: source.call, saveTo: { surface: other.id, pointer: "/x" } }),
    draft({ prompt: "Hello", actor: "main" }),
    draft(remind, { deliverTo: "channel@phone/7" }),
  ]) {
    await expect(app.api("POST", "/api/cron", refused)).rejects.toMatchObject({ code: "denied" });
  }
  await expect(app.api("DELETE", `/api/cron/${owners.id}`)).rejects.toMatchObject({ code: "not_found" });
  await expect(app.api("POST", `/api/cron/${owners.id}/run`)).rejects.toMatchObject({ code: "denied" });

  const job = await app.scheduleWithYes(
    draft({ call: { uri: FETCH, arguments: { url: source.url } }, saveTo: { pointer: "/x" } }),
  );
  expect((await bor.runNow(job)).outcome).toBe("ok");
  expect((await app.api("GET", `/api/widgets/${app.id}/state`)).state.x.json).toEqual({ value: 1 });
  expect((await app.api("GET", "/api/cron")).jobs).toMatchObject([{ id: job.id }]);
  expect((await other.api("GET", "/api/cron")).jobs).toEqual([]);
});

test("a surface that schedules a name again replaces a repeating job, and never another one-off", async () => {
  const bor = await startJobs();
  const app = await surfaceClient(bor, "Tasks");
  const draft = (schedule) => ({ name: "Reminder", schedule, action: remind });
  await app.scheduleWithYes(draft(hourly));
  const [nine, ten] = [{ at: "2027-01-04T09:00:00.000Z" }, { at: "2027-01-04T10:00:00.000Z" }];
  for (const schedule of [nine, ten, nine, { everySeconds: 60 }]) await app.api("POST", "/api/cron", draft(schedule));
  expect((await app.api("GET", "/api/cron")).jobs.map(({ schedule }) => schedule)).toEqual([
    { everySeconds: 60 },
    nine,
    ten,
  ]);
});

test("a job made from a channel delivers there", async () => {
  const extension = `export default (bor) => bor.register("plugin", "phone", {
    setup: (host) => void host.bus.register({
      uri: "bos://test/phone/say", description: "Mail from a channel", effect: "write", input: {},
      run: async () => (await host.harness.post({ from: "channel@phone/7", text: "Remind me", byOwner: true, attendance: "present" })).done,
    }),
  });`;
  const bor = await startJobs({
    model: [calls("schedule", { name: "Stretch", schedule: hourly, action: remind }), says("OK.")],
    files: { "extensions/phone.mjs": extension },
  });
  await bor.call("bos://test/phone/say");
  await bor.clock.advance(HOUR);
  await expect
    .poll(async () => (await bor.inbox())[0])
    .toMatchObject({ title: "Stretch", deliverTo: "channel@phone/7" });
});

test("an MCP tool that the job lists runs without asking", async () => {
  const folder = tempFolder();
  const [uri, path] = ["bos://mcp/files/write_file", join(folder, "a.txt")];
  const bor = await startJobs({
    model: [through(uri, { path, content: "written" }), says("Done.")],
    files: { "mcp.json": { mcpServers: { files: example("filesystem", folder) } } },
  });
  await bor.runNow(await bor.schedule(hourly, { prompt: "Write it" }, { permissions: { services: [uri] } }));
  expect(readFileSync(path, "utf8")).toBe("written");
});
