import { spawnSync } from "node:child_process";
import { chmodSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { launchd } from "../../server/cli/service-managers.ts";
import { onCleanup, tempFolder } from "../support/cleanup.ts";
import { BOR } from "../support/cli.ts";
import { prepareFolder, startPresence, writeFiles } from "../support/presence.ts";

/** A scratch home. Its PATH has only stand-ins, so no test reaches the machine's own systemd. */
function scratchUser({ linger = "no", systemctl = "true" } = {}) {
  const home = tempFolder();
  const record = `#!/bin/sh\necho "$*" >> ${home}/calls\n`;
  writeFiles(home, {
    calls: "",
    "bin/systemctl": record + systemctl,
    "bin/loginctl": `#!/bin/sh\necho Linger=${linger}`,
  });
  for (const name of ["systemctl", "loginctl"]) chmodSync(join(home, "bin", name), 0o755);
  const unitFile = join(home, ".config/systemd/user/bor.service");
  return {
    home,
    unitFile,
    env: { HOME: home, PATH: `${home}/bin:/no where/100% "odd" $DIR\\` },
    unit: () => readFileSync(unitFile, "utf8"),
    calls: () => readFileSync(join(home, "calls"), "utf8").trim().split("\n"),
  };
}

/** Reads the unit as systemd would, and starts nothing. At the debug level it prints what it understood. */
function verify({ unitFile, home }, level) {
  const env = { PATH: process.env.PATH, HOME: home, XDG_RUNTIME_DIR: home, SYSTEMD_LOG_LEVEL: level };
  return spawnSync("systemd-analyze", ["--user", "verify", "--recursive-errors=no", unitFile], {
    env,
    encoding: "utf8",
  });
}

test("systemd accepts the unit and reads odd paths back exactly, and no key is written unasked", async () => {
  const user = scratchUser();
  const folder = await prepareFolder({ dataDir: join(tempFolder(), "my 50% $data"), config: {} });
  const env = {
    ...user.env,
    ANTHROPIC_API_KEY: "sk-not-for-units",
    HTTPS_PROXY: "http://me:not-for-units@127.0.0.1:1",
  };
  const { code, stdout } = await folder.cli(["service", "install"], { env });
  expect([code, stdout]).toEqual([
    0,
    expect.stringMatching(/ANTHROPIC_API_KEY.*--store-keys[^]*loginctl enable-linger/),
  ]);
  expect(user.calls()).toEqual([
    "--user daemon-reload",
    "--user disable --now bor.service",
    "--user enable --now bor.service",
  ]);
  expect(user.unit()).toMatch(/^ExecStart=.*bor\.cjs"? start --no-open$/m);
  expect(user.unit() + stdout).not.toContain("not-for-units");
  expect(existsSync(join(folder.dataDir, "secrets.json"))).toBe(false);

  expect(verify(user, "warning")).toMatchObject({ status: 0, stderr: "" });
  const understood = verify(user, "debug").stdout;
  expect(understood).toContain(`Environment: PATH=${user.env.PATH}\n`);
  expect(understood).toContain(`Environment: BOR_DATA_DIR=${folder.dataDir}\n`);
  writeFileSync(user.unitFile, user.unit().replace("RestartSec", "RestartSek"));
  expect(verify(user, "warning").status).toBe(1);
});

test("it stores the keys on request, takes over from a running presence, and supervises where there are presences", async () => {
  const user = scratchUser({ linger: "yes" });
  const providers = { own: { protocol: "openai-chat", baseUrl: "http://127.0.0.1:1", apiKeyEnv: "OWN_KEY" } };
  const bor = await startPresence({ config: { providers } });
  await bor.api("POST", "/api/presences", { name: "ann" });
  const env = { ...user.env, OWN_KEY: "one", OPENAI_API_KEY: "two", UNRELATED_TOKEN: "three" };
  const { stdout } = await bor.cli(["service", "install", "--store-keys"], { env });
  expect(JSON.parse(bor.read("secrets.json"))).toEqual({ BOR_API_KEY: bor.key, OWN_KEY: "one", OPENAI_API_KEY: "two" });
  expect(stdout).not.toContain("linger");
  expect(user.unit()).toContain("supervise --no-open");
  expect((await bor.cli(["status"])).code).toBe(1);

  const other = await (await prepareFolder()).cli(["service", "install"], { env });
  expect(other).toMatchObject({ code: 1, stderr: expect.stringContaining("--name") });
  await bor.cli(["service", "uninstall"], { env });
  expect([existsSync(user.unitFile), user.calls().at(-1)]).toEqual([false, "--user disable --now bor.service"]);
});

test("with no systemd for the user, the unit is written and the running presence is left alone", async () => {
  const user = scratchUser({ systemctl: "echo Failed to connect to bus >&2; exit 1" });
  const bor = await startPresence();
  const { stdout } = await bor.cli(["service", "install"], { env: user.env });
  expect(stdout).toMatch(/not started.*Failed to connect to bus\n.*systemctl --user enable --now bor\.service/);
  expect([existsSync(user.unitFile), await bor.api("GET", "/api/health")]).toEqual([true, { ok: true }]);
});

test("bor restart has the system restart a presence that is its service", async () => {
  const user = scratchUser({ systemctl: `[ "$2" = restart ] && "${process.execPath}" "${BOR}" start --detach` });
  const bor = await startPresence({ env: { BOR_SERVICE: "1" } });
  onCleanup(() => bor.cli(["stop"]));
  await bor.cli(["service", "install", "--no-start", "--name", "rose"], { env: user.env });
  expect((await bor.cli(["restart", "--port", "1"], { env: user.env })).stderr).toContain("gateway.port");
  expect(await bor.cli(["restart"], { env: user.env })).toMatchObject({ code: 0, stderr: "" });
  expect(user.calls()).toEqual(["--user restart rose.service"]);
  expect((await bor.api("GET", "/api/status")).pid).not.toBe(bor.pid);
});

test("the launchd agent keeps markup in a path as text", () => {
  const plist = launchd("bor").render({ command: ["/R&D/node", "start"], env: { PATH: "/<a>" }, logFile: "/log" });
  expect(plist).toContain("<array><string>/R&amp;D/node</string><string>start</string></array>");
  expect(plist).toContain("<key>PATH</key><string>/&lt;a&gt;</string>");
});
