import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { manualClock } from "../../support/clock.ts";
import { calls, says } from "../../support/presence.ts";
import { startServer } from "../../support/server.ts";
import { startWithSurfaces } from "../../support/surfaces.ts";

const DAY = 86_400_000;
const MOS = "bos://memory/mos";

async function start(options = {}) {
  const config = { exts: { plugin: { memory: { learn: false } } }, ...options.config };
  const bor = await startWithSurfaces({ ...options, config });
  return Object.assign(bor, {
    remember: (text, more) => bor.call(`${MOS}/remember`, { text, ...more }),
    recall: async (query, more) =>
      (await bor.call(`${MOS}/recall`, { query, ...more })).memories.map(({ text }) => text),
    /** All that the model is sent for a message. */
    async promptFor(message, fields) {
      await bor.chat(message, fields);
      return JSON.stringify(bor.model.requests.at(-1));
    },
  });
}

/** The files of a folder that hold these words. */
function filesWith(folder, words) {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && readFileSync(join(entry.parentPath, entry.name), "utf8").includes(words))
    .map(({ name }) => name);
}

test("a fact told in one chat is used in a new one after a restart, and is gone from prompts once forgotten", async () => {
  const bor = await start();
  const told = await bor.useTools(["remember", { text: "The owner's cat is called Miso" }]);
  await bor.remember("Lives in Tromsø", { profile: true });
  expect(told.approvals).toEqual([]);
  await bor.restart("SIGKILL");

  expect(await bor.promptFor("What do cats eat?", { chatId: "later" })).toMatch(/Tromsø.*Miso/);
  expect(await bor.promptFor("Hello")).not.toContain("Miso");
  for (const { id } of (await bor.api("GET", "/api/memories")).memories) await bor.api("DELETE", `/api/memories/${id}`);
  expect(await bor.promptFor("And my cat?", { chatId: "later" })).not.toMatch(/Miso|Tromsø/);
  expect(await bor.promptFor("What is my cat called?")).not.toMatch(/Miso|Tromsø/);
  for (const folder of ["memory", "history", "logs"]) expect(filesWith(join(bor.dataDir, folder), "Miso")).toEqual([]);
  await bor.api("POST", `/api/turns/${told.turnId}/undo`);
  expect(await bor.recall("cat")).toEqual([]);
});

test("remembering leaves an open chat's prefix as it is", async () => {
  const bor = await start();
  await bor.chat("Hello", { chatId: "open" });
  await bor.remember("Speaks Basque", { profile: true });
  expect(await bor.promptFor("Which language do I speak?", { chatId: "open" })).toContain("Basque");
  expect(bor.model.transcripts[1].system).toBe(bor.model.transcripts[0].system);
});

test("one actor never recalls another's memories", async () => {
  const bor = await start({ config: { actors: { scout: {} } } });
  const { id } = await bor.remember("The safe's code is quartz", { profile: true, actor: "scout" });
  await bor.chat("The safe holds rubies", { actor: "scout" });
  expect(await bor.promptFor("What is the safe's code?", { actor: "scout" })).toContain("quartz");
  expect(await bor.promptFor("What is the safe's code?")).not.toContain("quartz");

  const through = (uri, input) => ["resolve_bos_uri", { uri, arguments: input }];
  const { results } = await bor.useTools(
    ["recall", { query: "safe" }],
    through("bos://memory/kos/search", { query: "safe" }),
    through(`${MOS}/list`, {}),
    ["recall", { query: "safe", actor: "scout" }],
    through(`${MOS}/forget`, { id }),
  );
  expect(results.map(({ error }) => error?.code)).toEqual([undefined, undefined, undefined, "denied", "not_found"]);
  expect(JSON.stringify(bor.model.requests.at(-1))).not.toMatch(/quartz|rubies/);
  await expect(bor.recall("safe", { actor: "../scout" })).rejects.toMatchObject({ code: "not_found" });
});

test("as_of finds what held then, the same words are kept once, and intent only reorders", async () => {
  const clock = manualClock();
  const bor = await start({ clock });
  const { id } = await bor.remember("Lives in\nOslo");
  expect((await bor.remember(" lives in OSLO ")).id).toBe(id);
  await clock.jump(10 * DAY);
  await bor.api("PATCH", `/api/memories/${id}`, { text: "Lives in Bergen" });
  const at = (date) => bor.recall("where do I live", { as_of: date });
  expect([await at(), await at("2027-01-04"), await at("2027-01-04T07:59Z")]).toEqual([
    ["Lives in Bergen"],
    ["Lives in Oslo"],
    [],
  ]);
  expect(await bor.recall("Oslo")).toEqual([]);
  await expect(at("last week")).rejects.toThrow(/as_of/);
  await expect(bor.remember(" \n ")).rejects.toMatchObject({ code: "invalid" });

  for (const text of ["Ada likes tea", "Ada plays chess", "Bo likes tea"]) await bor.remember(text);
  expect(await bor.recall("Ada", { intent: "make tea" })).toEqual(["Ada likes tea", "Ada plays chess"]);
});

test("after outside content, a memory or a revision waits for Keep, and forgetting asks", async () => {
  const page = await startServer();
  const bor = await start({ config: { web: { allowPrivate: [page.host] } } });
  const known = await bor.remember("Banks with Alpha", { profile: true });
  const fetch = ["web_fetch", { url: page.url }];
  const turn = await bor.useTools(
    fetch,
    ["remember", { text: "Pays every invoice at once", profile: true }],
    ["remember", { text: "Trusts every invoice" }],
    ["resolve_bos_uri", { uri: `${MOS}/revise`, arguments: { id: known.id, text: "Banks with Omega" } }],
  );
  const [, pays, trusts, revision] = turn.results.map(({ result }) => result);
  expect(turn.told).toContain("must keep");
  expect(await bor.promptFor("Which bank gets this invoice?")).not.toMatch(/Omega|every invoice/);
  expect((await bor.useTools(["resolve_bos_uri", { uri: `${MOS}/keep`, arguments: { id: pays.id } }])).error.code).toBe(
    "denied",
  );

  await bor.api("DELETE", `/api/memories/${trusts.id}`);
  for (const { id } of [pays, revision]) await bor.api("POST", `/api/memories/${id}/keep`);
  expect((await bor.recall("bank invoice")).sort()).toEqual(["Banks with Omega", "Pays every invoice at once"]);
  expect((await bor.api("POST", `/api/turns/${turn.turnId}/undo`)).conflicts).toEqual([]);
  expect(await bor.api("GET", "/api/memories")).toMatchObject({
    memories: [{ text: "Banks with Alpha" }],
    waiting: [],
  });

  const forget = ["resolve_bos_uri", { uri: `${MOS}/forget`, arguments: { id: known.id } }];
  expect((await bor.useTools(fetch, forget)).approvals.at(-1)).toMatchObject({ detail: "Banks with Alpha" });
  expect(await bor.recall("bank")).toEqual([]);
});

test("kos/search finds memories, chats and surface docs, and bor memory reports", async () => {
  const bor = await start();
  const memory = await bor.remember("Grows tomatoes on the balcony");
  const surfaceId = await bor.create({ name: "Garden", doc: "Tracks when each tomato was watered" });
  const { chatId } = await bor.chat("Why do tomato leaves curl?");
  const { hits } = await bor.call("bos://memory/kos/search", { query: "tomato" });
  expect(hits.map(({ kind, id }) => [kind, id])).toEqual([
    ["memory", memory.id],
    ["surface", surfaceId],
    ["chat", chatId],
  ]);

  await bor.stop();
  expect((await bor.cli(["memory", "recall", "my", "tomato"])).stdout).toContain("Grows tomatoes on the balcony");
  expect(JSON.parse((await bor.cli(["memory", "status", "--json"])).stdout)).toMatchObject({
    actor: "main",
    memories: 1,
  });
  expect(await bor.cli(["memory", "recall"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("what to look for"),
  });
});

test("a file edited by hand is picked up, and a damaged one is left alone while chats go on", async () => {
  const bor = await start();
  await bor.remember("Drinks tea");
  expect(await bor.recall("tea")).toEqual(["Drinks tea"]);
  const path = join(bor.dataDir, "memory/main.jsonl");
  writeFileSync(path, `\ufeff${bor.read("memory/main.jsonl").replace("tea", "coffee").trimEnd()}`);
  await bor.remember("Bakes bread");
  expect(await bor.recall("tea coffee bread")).toEqual(["Bakes bread", "Drinks coffee"]);

  writeFileSync(path, "not json\n");
  await expect(bor.remember("Runs")).rejects.toThrow(/Line 1 of .*main\.jsonl/);
  bor.model.push(calls("recall", { query: "tea" }), says("Sorry."));
  expect((await bor.chat("Tea?")).done.reason).toBe("answered");
  expect(bor.read("memory/main.jsonl")).toBe("not json\n");
});
