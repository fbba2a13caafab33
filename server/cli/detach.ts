import { spawn } from "node:child_process";
import { closeSync, fstatSync, openSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { sleep, systemClock } from "../platform/clock.ts";
import { BorError } from "../platform/errors.ts";
import { packageRoot } from "../platform/package-root.ts";
import { presenceLogIn } from "../presence/paths.ts";
import { makeFolder } from "../store/disk.ts";
import { findGateway, type Gateway } from "./connect.ts";

const CHECK_EVERY_MS = 25;
const START_WITHIN_MS = 60_000;

/** Starts a presence, or a supervisor, in the background, and resolves once it listens. The caller closes the client. */
export async function startDetached(
  dataDir: string,
  port?: number,
  command: "start" | "supervise" = "start",
): Promise<Gateway> {
  const logPath = presenceLogIn(dataDir);
  makeFolder(dirname(logPath));
  const log = openSync(logPath, "a", 0o600);
  const logStart = fstatSync(log).size;
  const args = [
    join(packageRoot, "bin/bor.cjs"),
    command,
    "--no-open",
    ...(port === undefined ? [] : ["--port", String(port)]),
  ];
  const child = spawn(process.execPath, args, {
    detached: true,
    stdio: ["ignore", log, log],
    env: { ...process.env, BOR_DATA_DIR: dataDir },
  });
  child.unref();
  closeSync(log);

  return await awaitGateway(dataDir, logPath, () =>
    child.exitCode === null && child.signalCode === null
      ? undefined
      : readFileSync(logPath).subarray(logStart).toString(),
  );
}

/** Waits for a presence that is starting. `lastWords` gives what it printed, once it has ended. */
export async function awaitGateway(
  dataDir: string,
  log: string,
  lastWords?: () => string | undefined,
): Promise<Gateway> {
  for (const deadline = Date.now() + START_WITHIN_MS; Date.now() < deadline; await sleep(systemClock, CHECK_EVERY_MS)) {
    const cause = lastWords?.();
    const gateway = await findGateway(dataDir);
    if (gateway) return gateway;
    if (cause !== undefined) throw new BorError("failed", `The presence did not start:\n${cause.trim()}`);
  }
  throw new BorError("timeout", `The presence has not started within a minute. See ${log}.`);
}
