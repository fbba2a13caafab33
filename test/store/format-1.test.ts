// test/cases/format-1 is frozen. `data/` is a folder as the first release left it after a crash, `backup.tar.gz` its
// backup, and `shown.json` what that release answered on each route. When this fails, mend the reader or add a migration.
import { chmodSync, cpSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempFolder } from "../support/cleanup.ts";
import { PROJECT_ROOT } from "../support/cli.ts";
import { startingAt } from "../support/clock.ts";
import { ONE_PIXEL_PNG } from "../support/machine.ts";
import { says, startModel } from "../support/model.ts";
import { prepareFolder, startPresence, writeFiles } from "../support/presence.ts";
import { startTelegram } from "../support/telegram.ts";

const FROZEN = join(PROJECT_ROOT, "test/cases/format-1");
const AN_HOUR_LATER = "2026-12-07T10:00:00Z";
const SHOWN = JSON.parse(readFileSync(join(FROZEN, "shown.json"), "utf8"));

/** With the modes that the files had, which git does not keep and undo compares. */
function frozenCopy() {
  const dataDir = tempFolder();
  cpSync(join(FROZEN, "data"), dataDir, { recursive: true });
  for (const name of readdirSync(join(dataDir, "files"), { recursive: true })) {
    const path = join(dataDir, "files", name);
    chmodSync(path, statSync(path).isDirectory() ? 0o755 : 0o644);
  }
  return dataDir;
}

/** Points the folder at stand-ins, starts it, and waits for the turn of the mail that the crash left. */
async function open(dataDir) {
  const [model, telegram] = [await startModel(() => says("Still here.")), await startTelegram()];
  const config = JSON.parse(readFileSync(join(dataDir, "config.json"), "utf8"));
  config.providers.mock.baseUrl = model.baseUrl;
  config.channels[0].settings.apiBase = telegram.url;
  writeFiles(dataDir, { "config.json": config });
  const bor = await startPresence({ dataDir, env: startingAt(AN_HOUR_LATER) });
  const get = (path) => bor.api("GET", path);
  await expect.poll(async () => (await get("/api/chats/cut")).turns.at(-1).reason).toBe("answered");
  const bytes = async (path) => Buffer.from(await (await bor.request("GET", path)).arrayBuffer());
  return Object.assign(bor, { model, telegram, get, bytes });
}

test("a folder of format 1 shows all that it held, with a whole audit log and no warning", async () => {
  const bor = await open(frozenCopy());
  for (const [path, reply] of Object.entries(SHOWN)) expect(await bor.get(path), path).toMatchObject(reply);

  const titles = (await bor.get("/api/chats")).chats.map(({ title }) => title);
  expect(titles).toEqual(["Tell me a story", "Good morning", "The garden", "Make me a counter"]);
  const { photo } = (await bor.get("/api/widgets/app-counter/state")).state;
  const [image] = readdirSync(join(FROZEN, "data/images"));
  for (const path of [
    "/api/files/raw?path=dot.png",
    `/api/surfaces/app-counter/files/${photo}`,
    `/api/images/${image}`,
  ])
    expect(await bor.bytes(path), path).toEqual(ONE_PIXEL_PNG);
  expect((await bor.get("/api/surfaces/app-counter/export")).html).toMatch(/<h1>Tally[^]*One more/);
  expect(await bor.call("greet", { who: "Ann" })).toBe("Ahoy, Ann");
  expect(await bor.call("get_bos_schema", { uri: "bos://home/weather/now" })).toMatchObject({ effect: "read" });
  expect((await bor.call("bos://system/bus/status")).retry.maxAttempts).toBe(2);
  const redelivery = { token: "not-a-real-hook-secret", headers: { "idempotency-key": "first" } };
  expect(await bor.api("POST", "/hooks/door", {}, redelivery)).toMatchObject({ duplicate: true });

  expect(await bor.cli(["audit", "verify"])).toMatchObject({ code: 0, stdout: expect.stringContaining("is whole") });
  expect(bor.output.stderr).toBe("");
});

test("what the crash left is taken up, and its chats, channel and jobs go on", async () => {
  const bor = await open(frozenCopy());
  expect((await bor.get("/api/chats/cut")).messages).toMatchObject([
    { text: "Tell me a story" },
    { text: "Half a reply", partial: true },
    { text: "This message waited.", actor: "scout" },
    { text: "Still here." },
  ]);
  const { days } = (await bor.get("/api/widgets/widget-steps/state")).state;
  expect([days.length, days[0], days[1]]).toEqual([22_000, 5, 0]);

  const sentWith = async (chatId) => {
    expect((await bor.chat("And now?", { chatId })).text).toBe("Still here.");
    return JSON.stringify(bor.model.transcripts.at(-1));
  };
  const [work, long] = [await sentWith("work"), await sentWith("long")];
  expect(work).toMatch(/Lives in Bergen.*Make me a counter.*create_surface.*What is this\?.*Tidied\..*And now\?/);
  expect(work).not.toContain("Waht");
  expect(long).toMatch(/The owner told of a garden with quince trees.*Part 3/);
  expect(long).not.toContain("Part 1");

  expect((await bor.telegram.next()).text).toBe("This reply waited.");
  bor.telegram.bot.nextUpdateId += 100;
  expect(await bor.telegram.ask("And you?", { message_id: 100 })).toBe("Still here.");
  expect(JSON.stringify(bor.model.transcripts.at(-1))).toMatch(/Good morning.*And you\?/);

  const briefing = (await bor.get("/api/cron")).jobs.find(({ name }) => name === "Briefing");
  expect((await bor.api("POST", `/api/cron/${briefing.id}/run`)).outcome).toBe("ok");
  expect(bor.model.transcripts.at(-1).messages[0].text).toContain("All quiet.");
});

test("its last turn can be undone, and its trash restored", async () => {
  const bor = await open(frozenCopy());
  expect(await bor.api("POST", "/api/undo?chatId=work")).toMatchObject({ conflicts: [], irreversible: [] });
  expect([bor.read("files/notes/plan.md"), bor.read("files/notes/old.md")]).toEqual([
    "Sow in March.\n",
    "An old note.\n",
  ]);
  expect(readdirSync(bor.home)).toEqual(["dot.png", "notes"]);
  expect((await bor.get("/api/widgets/app-counter/state")).state.count).toBe(1);
  expect((await bor.get("/api/surfaces/app-counter/export")).html).toMatch(/<h1>Counter[^]*One more/);
  const { goal, days } = (await bor.get("/api/widgets/widget-steps/state")).state;
  expect([goal, days[0]]).toEqual([1, 5]);
  expect((await bor.get("/api/memories")).memories).toMatchObject([{ text: "Lives in Bergen" }]);
  expect((await bor.get("/api/cron")).jobs.map(({ name }) => name)).toEqual(["Dentist", "Door", "Briefing"]);
  expect(await bor.get("/api/config")).not.toHaveProperty("personality");

  await bor.api("POST", `/api/files/trash/${SHOWN["/api/files/trash"].items[0].id}/restore`);
  await bor.api("POST", `/api/surface-trash/${SHOWN["/api/surface-trash"].trash[0].key}/restore`);
  expect(bor.read("files/binned.txt")).toBe("In the trash.\n");
  expect((await bor.get("/api/widgets/app-binned/state")).state).toEqual({ count: 7 });
  expect((await bor.get("/api/audit/verify")).ok).toBe(true);
});

test("its backup restores, with all but the secrets", async () => {
  const { dataDir, cli } = await prepareFolder();
  expect(await cli(["restore", join(FROZEN, "backup.tar.gz")])).toMatchObject({ code: 0, stderr: "" });
  const bor = await open(dataDir);
  for (const [path, reply] of Object.entries(SHOWN)) {
    if (!/^\/api\/(config|secrets|tokens|hooks)$/.test(path)) expect(await bor.get(path), path).toMatchObject(reply);
  }
  expect((await bor.get("/api/status")).name).toBe("Rose");
  expect((await bor.get("/api/audit/verify")).ok).toBe(true);
});
