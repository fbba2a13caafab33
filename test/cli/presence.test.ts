import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { onCleanup } from "../support/cleanup.ts";
import { prepareFolder, says, startPresence } from "../support/presence.ts";
import { isAlive, startSupervisor } from "../support/supervisor.ts";

const list = async (bor) => JSON.parse((await bor.cli(["presence", "list", "--json"])).stdout).presences;

test("presences made with no supervisor keep their addresses, and a stopped one stays stopped", async () => {
  const folder = await prepareFolder();
  const made = await Promise.all(["Zoë", "Ann", "My Work"].map((name) => folder.cli(["presence", "create", name])));
  expect(made).toMatchObject([{ code: 0 }, { code: 0 }, { code: 0 }]);
  await folder.cli(["presence", "stop", "ZOË"]);
  const before = await list(folder);
  const url = expect.stringMatching(/^http:\/\/127\.0\.0\.1:\d+$/);
  expect(before).toEqual(["ann", "my-work", "zoë"].map((id) => ({ id, url, state: "stopped" })));
  expect(folder.auditLines().filter(({ uri }) => uri === "bos://system/presences/create")).toHaveLength(3);

  const supervisor = await startSupervisor({ dataDir: folder.dataDir });
  expect(await list(supervisor)).toEqual(
    before.map((view) => ({ ...view, state: view.id === "zoë" ? "stopped" : "asleep" })),
  );
  expect((await fetch(`${before[0].url}/api/health`)).status).toBe(200);
});

test("they can be managed while `bor start` holds the folder", async () => {
  const bor = await startPresence();
  expect((await bor.cli(["presence", "create", "ann"])).stdout).toContain("once `bor supervise` does");
  expect(await bor.cli(["presence", "open", "ann"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("No supervisor"),
  });
});

test("under a supervisor each command takes effect at once, and a deleted presence comes back whole", async () => {
  const supervisor = await startSupervisor();
  const ann = await supervisor.create("ann", { model: [says("Hello")], files: { "files/a.txt": "kept" } });
  expect((await ann.cli(["ask", "Hi"])).stdout).toBe("Hello\n");
  expect(await ann.state()).toBe("awake");
  const pid = await ann.pid();
  for (const name of ["start", "stop", "restart"])
    expect((await ann.cli([name])).stderr).toContain("bor presence start|stop|restart ann");
  await supervisor.cli(["presence", "stop", "ann"]);
  expect([await ann.state(), isAlive(pid)]).toEqual(["stopped", false]);
  await expect(ann.pid()).rejects.toThrow("fetch failed");

  await supervisor.cli(["presence", "start", "ann"]);
  expect(await ann.state()).toBe("awake");
  expect(JSON.parse((await supervisor.cli(["presence", "open", "ann", "--json"])).stdout).url).toContain(
    `${ann.url}/#code=`,
  );

  expect((await supervisor.cli(["presence", "delete", "ann"])).stdout).toMatch(
    /presences-trash.ann[^]*remove that folder/,
  );
  expect([await list(supervisor), existsSync(ann.dataDir)]).toEqual([[], false]);
  const [entry] = readdirSync(join(supervisor.dataDir, "presences-trash"));
  expect(supervisor.read(`presences-trash/${entry}/files/a.txt`)).toBe("kept");
  await supervisor.cli(["presence", "restore", "ann"]);
  expect((await ann.api("GET", "/api/chats")).chats).toHaveLength(1);
});

test("`bor restart` brings a supervisor back as a supervisor", async () => {
  const supervisor = await startSupervisor();
  onCleanup(() => supervisor.cli(["stop"]));
  const ann = await supervisor.create("ann");
  const pid = await ann.pid();
  expect(await supervisor.cli(["restart"])).toMatchObject({ code: 0, stdout: expect.stringContaining(supervisor.url) });
  expect(await ann.pid()).not.toBe(pid);
});

test("a bad request names its cause and changes nothing", async () => {
  const supervisor = await startSupervisor();
  const ann = await supervisor.create("ann");
  for (const [args, cause] of [
    ["create ../up", "cannot name a presence"],
    ["create ANN", 'already a presence "ann"'],
    ["create bob --from nobody", 'no presence "nobody"'],
    ["delete anne", '"ann"'],
    ["restore bob", "The trash holds no"],
    ["stop", "takes one name"],
    ["lsit", '"list"'],
  ])
    expect(await supervisor.cli(["presence", ...args.split(" ")])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(cause),
    });
  expect((await ann.cli(["presence", "create", "inner"])).stderr).toContain("belongs to a supervisor");
  expect((await supervisor.cli(["supervise", "--max-wakes", "0"])).stderr).toContain("--max-wakes takes a number");
  expect(readdirSync(join(supervisor.dataDir, "presences"))).toEqual(["ann"]);
});
