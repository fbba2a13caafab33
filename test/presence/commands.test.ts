import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { onCleanup, tempFolder } from "../support/cleanup.ts";
import { spawnBor } from "../support/cli.ts";
import { prepareFolder, startPresence, writeFiles } from "../support/presence.ts";
import { startServer } from "../support/server.ts";

test("start writes gateway.state without a secret, status finds it, and stop removes it", async () => {
  const bor = await startPresence();
  expect(JSON.parse(bor.read("gateway.state"))).toEqual({
    pid: bor.pid,
    port: bor.port,
    url: `http://127.0.0.1:${bor.port}`,
  });
  expect(statSync(join(bor.dataDir, "secrets.json")).mode & 0o777).toBe(0o600);
  expect(JSON.parse(bor.read("format.json"))).toEqual({ version: 1 });
  expect(JSON.parse((await bor.cli(["status", "--json"])).stdout)).toMatchObject({
    running: true,
    pid: bor.pid,
    url: bor.url,
  });

  expect(await bor.cli(["stop"])).toMatchObject({ code: 0, stdout: "Stopped.\n" });
  expect(existsSync(join(bor.dataDir, "gateway.state"))).toBe(false);
  expect((await bor.cli(["status"])).code).toBe(1);
});

test("a second start is refused, and a kill -9 leaves no lock behind", async () => {
  const bor = await startPresence();
  const { port, key } = bor;
  expect(await bor.cli(["start"])).toMatchObject({ code: 1, stderr: expect.stringContaining("already running") });
  await bor.restart("SIGKILL");
  expect(bor).toMatchObject({ port, key });
});

test("of six starts at once, exactly one holds the folder", async () => {
  const { env } = await prepareFolder();
  const starts = Array.from({ length: 6 }, () => spawnBor(["start", "--no-open"], { env }));
  await expect.poll(() => starts.filter(({ child }) => child.exitCode === 1).length, { timeout: 40_000 }).toBe(5);
  expect(starts.filter(({ output }) => output.stdout.includes("is running at"))).toHaveLength(1);
});

test("a data folder too deep for a socket path works", async () => {
  const bor = await startPresence({ dataDir: join(tempFolder(), "deep".repeat(40)) });
  expect((await bor.cli(["status"])).stdout).toContain(bor.url);
});

test("open prints a link that signs in once, and an ssh line", async () => {
  const bor = await startPresence();
  const { stdout } = await bor.cli(["open"]);
  expect(stdout).toContain(`ssh -L ${bor.port}:127.0.0.1:${bor.port}`);
  const [, code] = stdout.match(/#code=(\S+)/);
  const { token, id } = await bor.api("POST", "/auth/session", { code }, { token: null });
  await expect(bor.api("POST", "/auth/session", { code }, { token: null })).rejects.toMatchObject({ status: 401 });

  await bor.restart();
  expect((await bor.request("GET", "/api/status", { token })).status).toBe(200);
  await bor.api("DELETE", `/api/tokens/${id}`);
  expect((await bor.request("GET", "/api/status", { token })).status).toBe(401);
});

test("a detached presence restarts on the same port, or on the one that the config now names", async () => {
  const folder = await prepareFolder();
  onCleanup(() => folder.cli(["stop"]));
  expect((await folder.cli(["start", "--detach"])).code).toBe(0);
  const before = JSON.parse(folder.read("gateway.state"));
  expect((await folder.cli(["restart"])).code).toBe(0);
  const after = JSON.parse(folder.read("gateway.state"));
  expect(after.port).toBe(before.port);
  expect(after.pid).not.toBe(before.pid);

  const taken = await startServer();
  writeFiles(folder.dataDir, { "config.json": { gateway: { port: taken.port } } });
  expect((await folder.cli(["restart"])).stderr).toContain(`${taken.port}: the port is in use`);
});

test("a word too many is refused, so that `bor stop NAME` stops nothing", async () => {
  const bor = await startPresence();
  for (const args of [
    ["stop", "work"],
    ["restart", "work"],
    ["undo", "last", "work"],
    ["backup", "my", "work"],
  ])
    expect(await bor.cli(args)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('Unexpected argument "work"'),
    });
  expect((await bor.api("GET", "/api/status")).pid).toBe(bor.pid);
});

test("a port in use is named", async () => {
  const [folder, { port }] = [await prepareFolder(), await startServer()];
  expect((await folder.cli(["start", "--port", String(port)])).stderr).toContain(`${port}: the port is in use`);
});
