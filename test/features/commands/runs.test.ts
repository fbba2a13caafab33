import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { rssMiB } from "../../bench/rss.ts";
import { startWorker, uniqueSleep } from "../../support/machine.ts";
import { calls, says } from "../../support/presence.ts";
import { familyOf, unlessGone } from "../../support/processes.ts";

describe.each([
  ["in the sandbox", {}],
  ["on the host", { host: true }],
])("%s", (_place, where) => {
  /** A child, a grandchild, and a daemon in a session of its own that ignores SIGTERM. */
  const family = (sleep) => `(trap '' TERM; setsid ${sleep} &); bash -c '${sleep} & wait' & ${sleep}`;

  test("a command returns when its shell exits, and nothing waits for a keyboard", async () => {
    const bor = await startWorker();
    const { command, alive } = uniqueSleep();
    expect(await bor.sh(`${command} & echo started`, where)).toMatchObject({ exitCode: 0, output: "started\n" });
    await expect.poll(alive).toBe(0);

    expect(await bor.sh("cat; read line; echo $?", where)).toMatchObject({ output: "1\n" });
    const git = "git -c user.name=A -c user.email=a@example.com";
    const commit = await bor.sh(`git init -q; touch a; git add a; ${git} commit`, where);
    expect(commit).toMatchObject({ exitCode: 1, output: expect.stringContaining("empty commit message") });
    expect((await bor.sh(`${git} commit -qm one; git -p log --format=%s; seq 2 | $PAGER`, where)).output).toBe(
      "one\n1\n2\n",
    );

    const mixed = await bor.sh("echo out; echo err > /dev/stderr; printf '\\e[31m日本\\e[0m\\x1e'; exit 3", where);
    expect(mixed).toMatchObject({ exitCode: 3, output: "out\nerr\n日本" });
  });

  test("a timeout, a stop and a stopped turn each end the whole tree", async () => {
    const bor = await startWorker();
    const { command, alive } = uniqueSleep();
    const timedOut = await bor.sh(family(command), { ...where, timeout_seconds: 0.5 });
    expect(timedOut).toMatchObject({ state: "timed_out", exitCode: null });
    await expect.poll(alive).toBe(0);

    const { id } = await bor.sh(family(command), { ...where, background: true });
    await expect.poll(alive).toBe(3);
    expect(await bor.api("POST", `/api/commands/${id}/stop`)).toMatchObject({ state: "stopped" });
    await expect.poll(alive).toBe(0);

    bor.model.push(calls("execute_command", { command: family(command), ...where }));
    const turn = bor.chat("Go", { chatId: "long", onApproval: "once" });
    await expect.poll(alive).toBe(3);
    await bor.api("POST", "/api/chats/long/stop");
    expect((await turn).done.reason).toBe("stopped");
    await expect.poll(alive).toBe(0);
  });

  test.each(["SIGTERM", "SIGKILL"])("no process outlives a %s of the runtime", async (signal) => {
    const bor = await startWorker();
    const { command, alive } = uniqueSleep();
    await bor.sh(family(command), { ...where, background: true });
    await expect.poll(alive).toBe(3);
    await bor.stop(signal);
    await expect.poll(alive).toBe(0);
  });
});

test("of 200 MB of output the model gets head and tail, the disk a capped log, and memory stays flat", async () => {
  const bor = await startWorker();
  await bor.use("execute_command", { command: "true" });
  const before = rssMiB(bor.pid, { peak: true });
  const { result, saw, turn } = await bor.use("execute_command", {
    command: "echo first; yes 0123456789 | head -c 200M; echo; echo last",
  });
  expect(saw).toMatch(/^first\n0123456789\n.*MB left out.*\nlast\n\[Exit code 0/s);
  expect(saw.length).toBeLessThan(32 * 1024);
  expect(JSON.stringify(turn.events).length).toBeLessThan(500_000);
  expect(statSync(join(bor.dataDir, "commands", `${result.id}.log`)).size).toBe(50 * 1024 * 1024);
  expect(rssMiB(bor.pid, { peak: true }) - before).toBeLessThan(80);
  const page = await bor.api("GET", `/api/commands/${result.id}?offset=3`);
  expect(page).toMatchObject({
    output: expect.stringMatching(/^st\n(0123456789\n)+$/),
    note: expect.stringContaining("goes on at offset"),
  });
});

test("a reused sandbox starts each command afresh", async () => {
  const bor = await startWorker({ home: { "sub/a": "" } });
  expect((await bor.sh("export LEFT=1; cd sub; umask 077; sleep 600 &")).note).toContain("left processes running");
  const { output } = await bor.sh('echo "$PWD [$LEFT] $(umask)"; grep -l sleep /proc/[0-9]*/comm');
  expect(output).toBe(`${bor.home} [] 00${process.umask().toString(8)}\n`);
  expect((await bor.sh("kill -s KILL $$")).exitCode).toBe(137);
  expect((await bor.sh('cat; echo "$0 $# ${!bor_*}"\nset -e; false; echo no')).output).toBe("bash 0 \n");
  expect((await bor.sh("pwd", { cwd: "sub" })).output).toBe(`${bor.home}/sub\n`);
  await expect(bor.sh("pwd", { cwd: ".." })).rejects.toMatchObject({ code: "denied" });
  await expect(bor.sh("pwd", { cwd: "missing" })).rejects.toMatchObject({ code: "not_found" });
  await expect(bor.sh("#".repeat(100_001))).rejects.toMatchObject({ code: "too_large" });
});

test.each(["SIGKILL", "SIGSTOP"])("a command runs although the bash that waited for it got %s", async (signal) => {
  const bor = await startWorker();
  const argsOf = (pid) => unlessGone(() => readFileSync(`/proc/${pid}/cmdline`, "utf8"))?.split("\0");
  const waiter = () => familyOf(bor.pid).find((pid) => argsOf(pid)?.[3]?.startsWith("bor_cwd="));
  await bor.sh("true");
  await expect.poll(waiter).toBeDefined();
  process.kill(waiter(), signal);
  await expect.poll(waiter).toBeUndefined();
  expect(await bor.sh("echo one")).toMatchObject({ exitCode: 0, output: "one\n" });
  expect(await bor.sh("echo two")).toMatchObject({ exitCode: 0, output: "two\n" });
});

test("output is live, and a long command hands control back, keeps running, and can be waited for", async () => {
  const bor = await startWorker({ config: { exts: { plugin: { commands: { handBackSeconds: 0.1 } } } } });
  const until = (name) => `until [ -e ${name} ]; do sleep 0.02; done`;
  const onEvent = (event) => event.type === "tool_output" && event.delta === "early\n" && bor.upload("seen", "");
  const live = await bor.use(
    "execute_command",
    { command: `echo early; ${until("seen")}; echo late`, timeout_seconds: 60 },
    { onEvent },
  );
  expect(live.result).toMatchObject({ exitCode: 0, output: "early\nlate\n" });

  const { result, saw } = await bor.use("execute_command", {
    command: `${until("one")}; echo ready; ${until("two")}; touch made; exit 5`,
  });
  const { id } = result;
  expect(saw).toContain(`Still running`);
  const wait = async (input) =>
    (await bor.use("resolve_bos_uri", { uri: "bos://commands/runs/wait", arguments: input })).result;
  expect(await wait({ id, text: "ready", timeout_seconds: 0 })).toMatchObject({ met: false, state: "running" });
  await bor.upload("one", "");
  expect(await wait({ id, text: "ready" })).toMatchObject({ met: true, state: "running", output: "ready\n" });
  await bor.upload("two", "");
  expect(await wait({ path: "made" })).toEqual({ met: true });
  expect(await wait({ id })).toMatchObject({ met: true, exitCode: 5 });
  expect((await bor.api("GET", "/api/commands")).runs.map((run) => run.exitCode)).toEqual([5, 0]);
});

test("network and host ask; always covers one exact command and folder, and never a host command", async () => {
  const bor = await startWorker({ home: { "sub/a": "" } });
  const asked = async (input, onApproval) => (await bor.use("execute_command", input, { onApproval })).turn.approvals;
  const input = { command: "echo x >> log", network: true };
  expect((await asked(input, "deny"))[0].summary).toBe(
    "Run `echo x >> log` with network access, which includes this machine and its LAN",
  );
  expect(existsSync(join(bor.home, "log"))).toBe(false);
  expect(await asked(input, "always")).toHaveLength(1);
  expect(await asked(input, "deny")).toHaveLength(0);
  expect(await asked({ ...input, cwd: "sub" }, "deny")).toHaveLength(1);
  expect(await asked({ ...input, command: "echo y >> log" }, "deny")).toHaveLength(1);
  expect(await asked({ ...input, host: true }, "always")).toMatchObject([{ offersAlways: false }]);
  expect(await asked({ ...input, host: true }, "deny")).toHaveLength(1);
  expect(readFileSync(join(bor.home, "log"), "utf8")).toBe("x\nx\nx\n");
  expect((await asked({ command: "echo \u202eabc\r", host: true }, "deny"))[0].summary).toContain(
    "echo \\u{202e}abc\\u{d}",
  );

  const refused = await bor.use("execute_command", { command: "cat <<EOF\nhi\nEOF", network: true });
  expect([refused.error.message, refused.turn.approvals]).toEqual([expect.stringContaining("write_file"), []]);
});

test("an approved secret reaches one command, and is redacted even when it comes in pieces", async () => {
  const bor = await startWorker({ files: { "vault.json": { TOKEN: { value: "s3cret-value" } } } });
  const command = 'echo "$TOKEN" > ~/saved; echo ${#TOKEN}; printf %s "${TOKEN:0:5}"; sleep 0.1; echo "${TOKEN:5}"';
  const { result, turn } = await bor.use("execute_command", { command, secrets: ["TOKEN"] }, { onApproval: "once" });
  expect(turn.approvals[0].summary).toContain("with the secret TOKEN");
  expect(result.output).toBe("12\n[secret]\n");
  expect(turn.events.flatMap(({ type, delta }) => (type === "tool_output" ? delta : [])).join("")).toBe(result.output);
  expect((await bor.sh('echo "[$TOKEN]"; ls ~')).output).toBe("[]\n");
  await expect(bor.sh("true", { secrets: ["BOR_API_KEY"] })).rejects.toMatchObject({ code: "not_found" });
  expect(bor.read("logs/audit.jsonl")).not.toMatch(/s3cret|saved/);
});

test("undo takes back what a command and the file tools did", async () => {
  const bor = await startWorker({ home: { "a.txt": "a", "b.txt": "b", "old/c.txt": "c" } });
  bor.model.push(
    calls("execute_command", { command: "echo changed > a.txt; touch new.txt" }),
    calls("replace_in_file", { path: "b.txt", edits: [{ search: "b", replace: "B" }] }),
    calls("delete_file", { path: "old" }),
    says("Done."),
  );
  const { turnId, results } = await bor.chat("Go");
  expect(results.map(({ ok }) => ok)).toEqual([true, true, true]);
  expect(await bor.api("POST", `/api/turns/${turnId}/undo`)).toMatchObject({ conflicts: [], irreversible: [] });
  expect((await bor.sh("ls; cat a.txt b.txt old/c.txt")).output).toBe("a.txt\nb.txt\nold\nabc");
});
