// Where two features meet, neither may give the model or a surface what the other would have refused.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { MODEL, openBus } from "../bus/support.ts";
import { turnOf, undo } from "../features/activity/turns.ts";
import { allowing, FETCH, startJobs, startSource } from "../features/cron/support.ts";
import { readEvents } from "../support/api.ts";
import { tempFolder } from "../support/cleanup.ts";
import { startWorker } from "../support/machine.ts";
import { calls, says, through, writeFiles } from "../support/presence.ts";
import { jsonPage, startSite } from "../support/site.ts";

const hourly = { everySeconds: 3600 };
const asked = ({ approvals }) => approvals.map(({ summary }) => summary);

test("undoing a job's delete or change does not bring back a grant that the owner revoked", async () => {
  const bor = await startJobs();
  const job = await bor.schedule(hourly, { prompt: "Look" }, { permissions: { hosts: ["a.example", "b.example"] } });
  await bor.api("DELETE", "/api/grants", { subject: `job:${job.id}`, key: "host:a.example" });
  for (const step of [
    through("delete_job", { id: job.id }),
    through("update_job", { id: job.id, permissions: null }),
    through("update_job", { id: job.id, name: "Other" }),
  ]) {
    const { chatId } = await turnOf(bor, [step], { onApproval: "once" });
    const undone = await turnOf(bor, [through("undo_turn")], { chatId });
    expect([asked(undone), undone.results[0].result.restored.length]).toEqual([[], 1]);
    expect((await bor.api("GET", "/api/grants")).grants.map(({ key }) => key)).toEqual(["host:b.example"]);
  }
});

test("the model's undo asks before it writes in a folder that is no longer granted", async () => {
  const folder = tempFolder();
  const path = join(folder, "a.txt");
  writeFiles(folder, { "a.txt": "old" });
  const bor = await startWorker();
  await bor.call("bos://files/folders/grant", { path: folder, writable: true });
  const { chatId } = (await bor.use("write_file", { path, content: "new" })).turn;
  await bor.call("bos://files/folders/revoke", { path: folder });

  const refused = await turnOf(bor, [through("undo_turn")], { chatId });
  expect(refused.approvals).toMatchObject([
    { summary: expect.stringContaining("no longer granted"), detail: `- the file ${path}` },
  ]);
  expect(readFileSync(path, "utf8")).toBe("new");
  await turnOf(bor, [through("undo_turn")], { chatId, onApproval: "once" });
  expect(readFileSync(path, "utf8")).toBe("old");
});

test("the model's undo asks before it reverses the owner's, and after outside content", async () => {
  const source = await startSource();
  const bor = await startJobs({ config: allowing(source) });
  const jobs = async () => (await bor.api("GET", "/api/cron")).jobs;
  const draft = { name: "Look", schedule: hourly, action: { prompt: "Look" } };
  const { chatId, turnId } = await turnOf(bor, [calls("schedule", draft)], { onApproval: "once" });

  const misled = await turnOf(bor, [calls("web_fetch", { url: source.url }), through("undo_turn")], {
    chatId,
    onApproval: ({ summary }) => (summary.startsWith("Read from") ? "once" : "deny"),
  });
  expect([asked(misled).at(-1), (await jobs()).length]).toEqual(["Undo an earlier turn", 1]);

  const own = (await turnOf(bor, [through("undo_turn")], { chatId })).results[0].result;
  const redone = await turnOf(bor, [through("undo_turn", { id: own.undoId })], { chatId });
  expect([asked(redone), (await jobs()).length]).toEqual([[], 1]);

  const { undoId } = await undo(bor, turnId);
  const overruling = await turnOf(bor, [through("undo_turn", { id: undoId })], { chatId });
  expect([asked(overruling), await jobs()]).toEqual([["Bring back what you undid"], []]);
});

test("a reminder for the owner's own messenger asks nothing, and one for another conversation asks", async () => {
  const bor = await startJobs();
  const reminder = (deliverTo) => ({ name: "Tea", schedule: hourly, action: { notify: { title: "Tea" } }, deliverTo });
  const made = await turnOf(bor, [calls("schedule", reminder("phone"))]);
  const { id } = made.results[0].result;
  const group = "channel@phone/-100";
  const elsewhere = await turnOf(bor, [
    calls("schedule", reminder(group)),
    through("update_job", { id, deliverTo: group }),
  ]);
  expect([asked(made), asked(elsewhere)]).toEqual([[], Array(2).fill(`Send a reminder to ${group}`)]);
  expect((await bor.api("GET", "/api/cron")).jobs).toMatchObject([{ id, deliverTo: "phone" }]);
});

test("a surface's jobs count against the same hourly limits as its page", async () => {
  const source = await startSource();
  const limits = { surfaceFetchesPerHour: 2, surfaceModelCallsPerHour: 1 };
  const bor = await startJobs({ model: [says("Once")], config: { ...allowing(source), limits } });
  const token = await bor.tokenOf(await bor.create());
  const post = (path, body) => bor.api("POST", path, body, { token });
  const withYes = async (call) => (await Promise.all([call, bor.answerNext("once")]))[0];
  const schedule = (name, action) => withYes(post("/api/cron", { name, schedule: hourly, action }));

  const fetching = await schedule("Fetch", { call: { uri: FETCH, arguments: { url: source.url } } });
  await post("/api/surface-fetch", { url: source.url });
  expect((await bor.runNow(fetching)).outcome).toBe("ok");
  expect((await bor.runNow(fetching)).summary).toContain("2 fetches an hour");
  expect(source.hits).toHaveLength(2);

  const asking = await schedule("Ask", { prompt: "Think" });
  await post("/api/surface-llm", { prompt: "Think" });
  expect((await bor.runNow(asking)).summary).toContain("1 model calls an hour");
});

test("an agent that may not read files cannot read one into a surface", async () => {
  const files = { "files/ops.json": [{ op: "add", path: "/read", value: "private" }] };
  const bor = await startJobs({ files, config: { agents: { defaults: { tools: { disabled: ["read_file"] } } } } });
  const id = await bor.create();
  const { results } = await turnOf(bor, [
    calls("mutate_surface_data", { id, opsFile: "ops.json" }),
    through("attach_surface_file", { id, path: "ops.json" }),
  ]);
  expect(results.map(({ error }) => error?.message)).toEqual(Array(2).fill("That needs the tool read_file."));
  expect(await bor.stateOf(id)).toEqual({});
});

test("the model cannot take a repository out of a granted folder, where it could be given hooks", async () => {
  const folder = tempFolder();
  writeFiles(folder, { "work/repo/.git/config": "", "linked/.git": "gitdir: ../work/repo/.git", "plain/a.txt": "" });
  const bor = await startWorker();
  await bor.call("bos://files/folders/grant", { path: folder, writable: true });
  const move = (name) => through("bos://files/home/move", { from: join(folder, name), to: name });
  const steps = [
    move("work"),
    move("linked"),
    calls("delete_file", { path: join(folder, "work/repo") }),
    move("plain"),
  ];
  expect((await turnOf(bor, steps)).results.map(({ error }) => error?.code)).toEqual([
    "denied",
    "denied",
    "denied",
    undefined,
  ]);
  expect(await bor.api("POST", "/api/files/move", { from: join(folder, "work"), to: "work" })).toEqual({
    path: "work",
  });
});

test("a card shows a request's headers, and spells out characters that would hide or reorder its words", async () => {
  const site = await startSite({ "/": jsonPage({}) });
  const bor = await startJobs({ config: allowing(site) });
  const { approvals } = await turnOf(bor, [
    calls("web_fetch", { url: site.url, headers: { "X-Note": "private" }, body: "Hello" }),
    calls("schedule", { name: "👩‍💻 Tea\u202e", schedule: hourly, action: { prompt: "Look\u001b[2K\u{e0041}" } }),
  ]);
  expect(approvals[0].detail).toBe(`POST ${site.url}/\nx-note: private\nHello`);
  expect(approvals[1].summary).toContain('"👩‍💻 Tea\\u{202e}"');
  expect(approvals[1].detail).toContain("Look\\u{1b}[2K\\u{e0041}");
});

test("a secret is taken out of a call's live output", async () => {
  const { add } = await openBus({ config: { env: { SERVER_LOGIN: "s3cret-of-a-server" } } });
  const heard = [];
  const call = add("test/slow/work", { run: (_input, { onOutput }) => onOutput("Signing in with s3cret-of-a-server") });
  await call({ ...MODEL, onOutput: (delta) => heard.push(delta) });
  expect(heard).toEqual(["Signing in with [secret]"]);
});

test("piped text that steered a turn is still outside content when the turn is regenerated", async () => {
  const site = await startSite({ "/": "Hello" });
  const bor = await startJobs({ config: allowing(site) });
  bor.model.push(async () => {
    await bor.request("POST", "/api/chat", {
      body: { chatId: "c", message: `See this\n\n${site.url}`, typed: "See this" },
    });
    return says("One");
  }, says("Two"));
  await bor.chat("Hello", { chatId: "c" });

  bor.model.push(calls("remember", { text: "Likes tea" }), calls("web_fetch", { url: site.url }), says("Done."));
  const events = [];
  for await (const event of readEvents(await bor.request("POST", "/api/chats/c/regenerate", { body: {} }))) {
    events.push(event);
    if (event.type === "approval") await bor.api("POST", `/api/approvals/${event.id}`, { decision: "deny" });
  }
  expect(events.find(({ type }) => type === "tool_result").result.waiting).toBe(true);
  expect(site.requests).toEqual([]);
});

test("a command does not run if its folder was swapped while the card was open", async () => {
  const bor = await startWorker({ home: { "shown/a.txt": "", "other/a.txt": "" } });
  await bor.sh("ln -s shown work");
  async function swapAndAllow() {
    await bor.sh("ln -sfn other work");
    return "once";
  }
  const { error, turn } = await bor.use(
    "execute_command",
    { command: "touch ran", cwd: "work", network: true },
    { onApproval: swapAndAllow },
  );
  expect([asked(turn), error?.code]).toEqual([[expect.stringContaining("/shown ")], "conflict"]);
  expect((await bor.sh("find . -name ran")).output).toBe("");
});
