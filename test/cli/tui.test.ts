import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { lastSent, PROBES, withoutContext } from "../agent/support.ts";
import { onCleanup } from "../support/cleanup.ts";
import { BOR, cleanEnv } from "../support/cli.ts";
import { calls, held, says } from "../support/model.ts";
import { prepareFolder, startPresence } from "../support/presence.ts";

/** Runs `bor` on a real terminal, which `script` provides. `until` waits for text that came after the last it found. */
function onTerminal(args, env) {
  const command = `stty cols 80 rows 24; exec "$NODE" "$BOR" ${args}`;
  const words =
    process.platform === "darwin" ? ["-q", "/dev/null", "sh", "-c", command] : ["-qfec", command, "/dev/null"];
  const child = spawn("script", words, { env: cleanEnv({ TERM: "xterm", NODE: process.execPath, BOR, ...env }) });
  let output = "";
  let position = 0;
  child.stdout.setEncoding("utf8").on("data", (text) => (output += text));
  onCleanup(() => void child.kill());
  async function until(text) {
    await expect.poll(() => output.slice(position)).toContain(text);
    position = output.indexOf(text, position) + text.length;
  }
  return { until, shown: () => output, ended: once(child, "close"), type: (keys) => child.stdin.write(keys) };
}

test("a session has multi-line input, approvals, Ctrl-C, history and past chats, and no colour under NO_COLOR", async () => {
  const bor = await startPresence({
    files: PROBES,
    model: [calls("guarded"), says("It is open.\u001b]0;title\u0007"), held(says("Slowly")), says("Again.")],
  });
  const { type, until, ended, shown } = onTerminal("tui", { ...bor.env, NO_COLOR: "1" });
  await until("/help");
  type("one\\\rtwo\u001b[200~\rthree\u001b[201~\r");
  await until("Allow?");
  expect(withoutContext(lastSent(bor).messages[0])).toBe("one\ntwo\nthree");
  type("y\r");
  await until("✓ guarded");
  await until("It is open.\ufffd]0;title\ufffd");
  await until("tokens");

  type("slow\r");
  await until("Slowly");
  type("\u0003");
  await until("Stopped.");
  type("\u001b[A\r");
  await until("Again.");
  expect(withoutContext(lastSent(bor).messages.at(-1))).toBe("slow");

  type("/new\r/chats\r/resume 1\r/hlp\r");
  await until("── one two three ──");
  await until('Did you mean "/help"');
  type("\u0004");
  expect((await ended)[0]).toBe(0);
  expect(shown()).not.toMatch(/\[\d+m/);
});

test("bor ask puts an approval to its terminal, also when its input is piped", async () => {
  const bor = await prepareFolder({
    files: PROBES,
    model: [calls("guarded"), (_, { messages }) => says(messages.at(-1).text)],
  });
  const { type, until, ended } = onTerminal("ask Go < /dev/null", bor.env);
  await until("Open the gate");
  type("y\n");
  await until("opened");
  expect((await ended)[0]).toBe(0);
});

test("bor undo shows a file's name as text, and Ctrl-C or Ctrl-D at its question ends it with nothing changed", async () => {
  const path = "a\u001b[2Jb.txt";
  const bor = await prepareFolder({ model: [calls("execute_command", { command: `touch '${path}'` }), says("Done.")] });
  await bor.cli(["ask", "Go"]);
  for (const [keys, code] of [
    ["\u0003", 1],
    ["\u0004", 1],
    ["y\r", 0],
  ]) {
    expect(readdirSync(bor.home)).toEqual([path]);
    const { type, until, ended } = onTerminal("undo", bor.env);
    await until("a\ufffd[2Jb.txt");
    await until("Undo?");
    type(keys);
    expect((await ended)[0]).toBe(code);
  }
  expect(readdirSync(bor.home)).toEqual([]);
});

test("it says when there is no presence, no terminal, or the presence ends", async () => {
  const bor = await startPresence();
  expect((await bor.cli(["tui"])).stderr).toContain("needs a terminal");
  const { until, ended } = onTerminal("tui", bor.env);
  await until("/help");
  await bor.stop();
  await until("The presence has stopped.");
  expect((await ended)[0]).toBe(1);
  expect((await bor.cli(["tui"])).stderr).toContain("bor start");
});
