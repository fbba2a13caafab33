import { execFileSync } from "node:child_process";
import { chmodSync, cpSync, existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { planMounts } from "../../../server/platform/sandbox/mounts.ts";
import { fixFor } from "../../../server/platform/sandbox/probe.ts";
import { seatbeltArguments } from "../../../server/platform/sandbox/seatbelt.ts";
import { findSandbox } from "../../../server/platform/sandbox/status.ts";
import { onCleanup, tempFolder } from "../../support/cleanup.ts";
import { cleanEnv, PROJECT_ROOT } from "../../support/cli.ts";
import { startWorker } from "../../support/machine.ts";
import { writeFiles } from "../../support/presence.ts";
import { startServer } from "../../support/server.ts";

const connects = (target) =>
  `node -e 'net.connect(${JSON.stringify(target)}, () => process.exit(0)).on("error", () => process.exit(7))'`;
const git = (folder, ...args) => execFileSync("git", ["-C", folder, ...args], { encoding: "utf8" });

test("a command cannot read secrets, see keys, change the record or the source, or reach a loopback server", async () => {
  const userHome = tempFolder();
  writeFiles(userHome, { ".ssh/id": "private" });
  const env = { HOME: userHome, BOR_API_KEY: "the-owners-own-key", SOME_SETTING: "private-setting" };
  const bor = await startWorker({
    env,
    files: { "secrets.json": { OTHER_KEY: "stored-secret" }, "skills/a/SKILL.md": "skill" },
  });
  const server = await startServer();
  const socket = createServer().listen(join(userHome, "agent.sock"));
  onCleanup(() => socket.close());
  expect((await bor.api("GET", "/api/status")).sandbox).toEqual({ available: true, kind: "bubblewrap" });

  for (const command of [
    `cat ${bor.dataDir}/secrets.json`,
    "cat ../secrets.json",
    `cat ${userHome}/.ssh/id`,
    `echo x >> ${bor.dataDir}/logs/audit.jsonl`,
    "touch ../planted",
    "touch ../skills/a/planted",
    `touch ${PROJECT_ROOT}/planted`,
    `cat ${PROJECT_ROOT}/package.json`,
    "ls ../run",
    "test -w /proc/sys/kernel/core_pattern",
    "test -s /etc/shadow",
    connects({ port: server.port, host: "127.0.0.1" }),
    connects({ path: join(userHome, "agent.sock") }),
  ]) {
    const { result, turn } = await bor.use("execute_command", { command });
    expect([command, result.exitCode > 0, turn.approvals]).toEqual([command, true, []]);
  }
  // Reversed, so that redaction cannot be what hides it.
  const { output } = await bor.sh("cat /proc/[0-9]*/environ | tr '\\0' '\\n' | rev");
  const seen = output.split("").reverse().join("");
  expect(seen).toContain("PATH=");
  expect(seen).not.toMatch(/owners-own|private-setting|stored-secret/);
  expect(bor.read("logs/audit.jsonl")).not.toMatch(/^x$/m);
  expect(existsSync(join(PROJECT_ROOT, "planted"))).toBe(false);

  expect((await bor.sh(connects({ port: server.port, host: "127.0.0.1" }), { network: true })).exitCode).toBe(0);
  expect((await bor.sh("cat ../skills/a/SKILL.md > copy.txt; echo kept > /tmp/scratch")).exitCode).toBe(0);
  expect((await bor.sh("cat copy.txt /tmp/scratch; touch ~/.curlrc")).output).toBe("skillkept\n");
  const approved = await bor.sh("ls -A ~; cat /tmp/scratch; mkdir -p $XDG_CACHE_HOME/fetched", { network: true });
  expect([approved.output, (await bor.sh("ls ~/.cache")).output]).toEqual([".gitconfig\nkept\n", "fetched\n"]);
});

test("toolchains under the user's home work, and git commits under the user's name without their credentials", async () => {
  const userHome = tempFolder();
  const tool = join(userHome, ".nvm/versions/node/v1/bin/greet");
  writeFiles(userHome, {
    ".nvm/versions/node/v1/bin/greet": '#!/bin/sh\necho "from $NVM_DIR"',
    ".gitconfig": '[user]\nname = Zoë \\"Z\\" Li\nemail = zoe@example.com\n[http]\nextraHeader = private-token\n',
  });
  chmodSync(tool, 0o755);
  const bor = await startWorker({ env: { HOME: userHome, PATH: `${dirname(tool)}:${process.env.PATH}` } });
  expect((await bor.sh("greet; touch $NVM_DIR/x")).output).toMatch(new RegExp(`^from ${userHome}/.nvm\n.*Read-only`));
  const { output } = await bor.sh("git init -q && touch a && git add a && git commit -qm one && git config --list");
  expect(output).not.toContain("private-token");
  expect(git(bor.home, "log", "--format=%an <%ae>")).toBe('Zoë "Z" Li <zoe@example.com>\n');
});

test("a granted folder shows its files, but hides data folders and keeps git's hooks and config read-only", async () => {
  const [granted, readOnly] = [tempFolder(), tempFolder()];
  const otherData = { "format.json": "{}", "files/a": "", "run/a": "", "secrets.json": "their-secret" };
  writeFiles(join(granted, "deep/other"), otherData);
  writeFiles(readOnly, { "a.txt": "look" });
  git(granted, "init", "-q", "repo");
  const bor = await startWorker({ dataDir: join(granted, "apps/data") });
  await bor.api("POST", "/api/files/folders", { path: granted, writable: true });
  await bor.api("POST", "/api/files/folders", { path: readOnly });

  const commit = "touch a && git add a && git -c user.name=A -c user.email=a@example.com commit -qm one";
  expect(await bor.sh(commit, { cwd: join(granted, "repo") })).toMatchObject({ exitCode: 0, output: "" });
  expect((await bor.sh(`cat ${readOnly}/a.txt | tee b.txt; ls ..`)).output).toBe("lookfiles\nskills\n");
  for (const command of [
    `touch ${readOnly}/b.txt`,
    "cat apps/data/secrets.json",
    "cat deep/other/secrets.json",
    "mv apps moved",
    "mv deep moved",
    "touch repo/.git/hooks/pre-commit",
    "git -C repo config core.pager x",
    "mv repo/.git repo/old",
  ]) {
    expect([command, (await bor.sh(command, { cwd: granted })).exitCode > 0]).toEqual([command, true]);
  }
  await bor.sh("chmod 0 deep", { cwd: granted });
  expect((await bor.sh("chmod 700 deep; cat deep/other/secrets.json", { cwd: granted })).output).not.toContain(
    "their-secret",
  );
  chmodSync(join(granted, "deep"), 0o700);
  await bor.sh("echo ../elsewhere > repo/.git/commondir", { cwd: granted });
  expect(existsSync(join(granted, "repo/.git/commondir"))).toBe(false);

  const { id } = await bor.sh("sleep 600", { background: true });
  await bor.api("DELETE", `/api/files/folders?path=${readOnly}`);
  await expect.poll(async () => (await bor.api("GET", `/api/commands/${id}`)).state).toBe("stopped");
  expect((await bor.sh(`cat ${readOnly}/a.txt`)).exitCode).toBe(1);
});

test("a repository that appears deep in a grant between two commands is protected from the second", async () => {
  const granted = tempFolder();
  writeFiles(granted, { "src/deep/a.txt": "" });
  const bor = await startWorker();
  await bor.api("POST", "/api/files/folders", { path: granted, writable: true });
  await bor.sh("true");
  git(join(granted, "src/deep"), "init", "-q");
  expect((await bor.sh("touch src/deep/.git/hooks/pre-commit", { cwd: granted })).output).toContain("Read-only");
});

test("making a granted folder writable leaves running commands alone, and the way back stops them", async () => {
  const path = tempFolder();
  const bor = await startWorker();
  const grant = (writable) => bor.api("POST", "/api/files/folders", { path, writable });
  await grant(false);
  const reader = await bor.sh("until [ -e go ]; do sleep 0.02; done", { background: true });
  await grant(true);
  await bor.sh("touch go");
  expect(await bor.call("bos://commands/runs/wait", { id: reader.id })).toMatchObject({ state: "exited", exitCode: 0 });
  const writer = await bor.sh("sleep 600", { background: true });
  await grant(false);
  expect(await bor.call("bos://commands/runs/wait", { id: writer.id })).toMatchObject({ state: "stopped" });
});

test("in a checkout, BOR Home is open while the source tree around it stays masked, inside a grant too", async () => {
  const granted = tempFolder();
  const checkout = join(granted, "bor");
  for (const path of ["bin", "dist", "package.json", "server/main.ts"]) {
    cpSync(join(PROJECT_ROOT, path), join(checkout, path), { recursive: true });
  }
  const call = (uri, input) => {
    const args = [join(checkout, "bin/bor.cjs"), "bos", "resolve", uri, "--args", JSON.stringify(input)];
    return JSON.parse(execFileSync(process.execPath, args, { env: cleanEnv(), encoding: "utf8" }));
  };
  const command = `echo ours > a.txt; touch ${checkout}/planted 2>/dev/null; find ${checkout} -type f`;
  const onlyOurs = { output: `${checkout}/os-data/files/a.txt\n` };
  expect(call("bos://commands/runs/start", { command })).toMatchObject(onlyOurs);
  call("bos://files/folders/grant", { path: granted, writable: true });
  expect(call("bos://commands/runs/start", { command })).toMatchObject(onlyOurs);
  expect(existsSync(join(checkout, "planted"))).toBe(false);
});

test("Seatbelt's profile follows the same plan of mounts, with paths as parameters", () => {
  const granted = tempFolder();
  const [source, home] = [join(granted, "code/bor"), join(granted, "code/bor/os-data/files")];
  mkdirSync(home, { recursive: true });
  const plan = planMounts({
    system: [],
    writable: [home, granted],
    readOnly: [],
    hidden: [dirname(home), source, "/usr"],
  });
  expect(plan.mounts.map(({ path, access }) => [path, access])).toEqual([
    [granted, "write"],
    [join(granted, "code"), "write"],
    [source, "hidden"],
    [home, "write"],
  ]);
  const [, profile, ...parameters] = seatbeltArguments(plan, false);
  expect(profile).toMatch(/\(deny default\).*\(deny file-read-data[^\n]*PATH_2.*\(allow file-write\*[^\n]*PATH_3/s);
  expect(profile).not.toMatch(new RegExp(`network|${granted}`));
  expect(parameters).toContain(`-DPATH_2=${source}`);
});

test("where no sandbox works, the status gives the fix, the model is told, and every command asks", async () => {
  const bin = tempFolder();
  symlinkSync("/bin/cat", join(bin, "cat"));
  const bor = await startWorker({ env: { PATH: bin } });
  const status = async () => (await bor.api("GET", "/api/status")).sandbox;
  expect(await status()).toEqual({ available: false, fix: expect.stringContaining("install bubblewrap") });

  const denied = await bor.use("execute_command", { command: "echo hi > a.txt" });
  expect(denied.turn.approvals[0].summary).toContain("without a sandbox");
  expect(existsSync(join(bor.home, "a.txt"))).toBe(false);
  expect(bor.model.transcripts[0].system).toMatch(
    /No sandbox is available.*Not installed: python3, git, pdftotext, Chromium/,
  );
  const allowed = await bor.use("execute_command", { command: "echo hi > a.txt" }, { onApproval: "once" });
  expect(allowed.result).toMatchObject({ exitCode: 0, sandboxed: false });
  expect(readFileSync(join(bor.home, "a.txt"), "utf8")).toBe("hi\n");

  writeFiles(bin, { bwrap: "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1" });
  chmodSync(join(bin, "bwrap"), 0o755);
  expect(await status()).toMatchObject({ available: false, fix: expect.stringContaining("setting up uid map") });
});

test("the fix fits the system: AppArmor on Ubuntu, a sysctl elsewhere, WSL on Windows", () => {
  const fix = (settings) =>
    fixFor({ kind: "bubblewrap", program: "/usr/bin/bwrap" }, "denied", (name) => settings[name]);
  expect(fix({ "kernel.apparmor_restrict_unprivileged_userns": "1" })).toMatch(
    /profile bwrap \/usr\/bin\/bwrap .*userns,.*apparmor_parser -r/s,
  );
  expect(fix({ "user.max_user_namespaces": "0" })).toContain("sysctl -w user.max_user_namespaces=");
  expect(findSandbox({}, "win32").fix).toContain("WSL");
});
