import { expect, test } from "vitest";
import { runProgram } from "../../server/platform/run-program.ts";
import { cleanEnv } from "../support/cli.ts";
import { uniqueSleep } from "../support/machine.ts";

const limits = { env: cleanEnv(), timeoutMs: 60_000, maxBytes: 1000 };

test("a program gets its input and only the environment that it is given", async () => {
  process.env.NOT_FOR_CHILDREN = "leak";
  const result = await runProgram("sh", ["-c", 'cat; echo "[$NOT_FOR_CHILDREN]" >&2; exit 4'], {
    ...limits,
    input: "in",
  });
  expect({ ...result, stdout: result.stdout.toString() }).toMatchObject({ code: 4, stdout: "in", stderr: "[]\n" });
});

test("a missing program, too much output and a timeout are each named", async () => {
  await expect(runProgram("no-such-program", [], limits)).rejects.toThrow("Could not start no-such-program");
  await expect(runProgram("yes", [], limits)).rejects.toMatchObject({ code: "too_large" });
  await expect(runProgram("sleep", ["600"], { ...limits, timeoutMs: 10 })).rejects.toMatchObject({ code: "timeout" });
});

test("an abort ends the whole tree, even a process in a session of its own", async () => {
  const { command, alive } = uniqueSleep();
  const stop = new AbortController();
  const running = runProgram("sh", ["-c", `(setsid ${command} &); ${command} & wait`], {
    ...limits,
    signal: stop.signal,
  });
  await expect.poll(alive).toBe(2);
  stop.abort();
  await expect(running).rejects.toThrow();
  await expect.poll(alive).toBe(0);
});
