import { BorError } from "../platform/errors.ts";
import { supervisorOf } from "../platform/supervision.ts";
import { openGateway } from "../presence/gateway.ts";
import { resolveDataDir } from "../presence/paths.ts";
import { command } from "./command.ts";
import { print } from "./output.ts";
import { announce, parsePort, runUntilStopped, signInLink } from "./start.ts";

export default command({
  help: `
Usage: bor supervise [--port N] [--no-open] [--max-wakes N] [--health-seconds N]

Runs the presence of BOR_DATA_DIR as \`bor start\` does, and beside it each presence in presences/, as a process of its
own. Those sleep when idle, and wake for a connection or a job. Make one with \`bor presence create\`.

  --port N             The supervisor's own port
  --no-open            Open no browser
  --max-wakes N        How many presences may be starting at once; twice the number of cores
  --health-seconds N   The time between health checks; 10. A presence that misses three is restarted`,
  options: {
    port: { type: "string" },
    "no-open": { type: "boolean" },
    "max-wakes": { type: "string" },
    "health-seconds": { type: "string" },
    /** How the supervisor starts each of its presences. */
    "as-presence": { type: "boolean" },
  },
  async run(flags) {
    const dataDir = resolveDataDir(process.env);
    if (flags["as-presence"] && process.send) {
      return await runUntilStopped(dataDir, (await import("../supervisor/supervised.ts")).serveSupervised);
    }
    refuseNesting(dataDir);
    const port = parsePort(flags.port);
    const options = {
      launchEnv: { ...process.env },
      maxWakes: parseAmount("--max-wakes", flags["max-wakes"], { min: 1, max: 1000 }),
      healthSeconds: parseAmount("--health-seconds", flags["health-seconds"], { min: 0.1, max: 3600 }),
    };
    await runUntilStopped(dataDir, async (host) => {
      const fleet = (await import("../supervisor/fleet.ts")).fleetOf(host);
      // Started with the gateway, so that the presences have their ports by the time that `gateway.state` is written.
      host.lifecycle.onStart(() => fleet.supervise(options));
      const url = await openGateway(host, { port });
      print(`Presences under this supervisor: ${(await fleet.list()).length}. See \`bor presence --help\`.`);
      await announce({ url, dataDir, mayOpen: !flags["no-open"] }, () => signInLink(host));
    });
  },
});

export function refuseNesting(dataDir: string): void {
  const supervisorDir = supervisorOf(dataDir);
  if (supervisorDir)
    throw new BorError("invalid", `${dataDir} belongs to a supervisor. Set BOR_DATA_DIR to ${supervisorDir}.`);
}

function parseAmount(
  flag: string,
  text: string | undefined,
  { min, max }: { min: number; max: number },
): number | undefined {
  if (text === undefined) return undefined;
  if (Number(text) >= min && Number(text) <= max) return Number(text);
  throw new BorError("invalid", `${flag} takes a number from ${min} to ${max}, not "${text}".`);
}
