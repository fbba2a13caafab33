import { OWNER } from "../bus/caller.ts";
import type { Host } from "../extensions/host.ts";
import { sleep, systemClock } from "../platform/clock.ts";
import { BorError } from "../platform/errors.ts";
import type { Presence } from "../presence/boot.ts";
import { openGateway } from "../presence/gateway.ts";
import { isCheckout, resolveDataDir } from "../presence/paths.ts";
import type { SignInLink } from "../supervisor/messages.ts";
import { command } from "./command.ts";
import { bootHere, findGateway } from "./connect.ts";
import { print, printError } from "./output.ts";
import { refuseIfSupervised } from "./presence-wake.ts";

const WAIT_FOR_FOLDER_MS = 100;

export default command({
  help: `
Usage: bor start [--port N] [--detach] [--no-open]

Runs the presence of BOR_DATA_DIR until it is stopped.

  --port N    Listen on this port; 0 takes the last one used, or any free one
  --detach    Run in the background, logging to logs/presence.log
  --no-open   Open no browser`,
  options: { port: { type: "string" }, detach: { type: "boolean" }, "no-open": { type: "boolean" } },
  async run(flags) {
    const port = parsePort(flags.port);
    const dataDir = resolveDataDir(process.env);
    await refuseIfSupervised(dataDir);
    const mayOpen = !flags["no-open"];
    if (flags.detach) {
      await refuseIfRunning(dataDir);
      const { client, url } = await (await import("./detach.ts")).startDetached(dataDir, port);
      return await announce({ url, dataDir, mayOpen }, () => client.call("bos://system/auth/link"));
    }

    await runUntilStopped(dataDir, async (host) => {
      const url = await openGateway(host, { port });
      await announce({ url, dataDir, mayOpen }, () => signInLink(host));
    });
  },
});

/** Takes the folder, has `open` serve it, and closes in good order when asked to stop. */
export async function runUntilStopped(dataDir: string, open: (host: Host) => Promise<void>): Promise<void> {
  const presence = await takeFolder(dataDir);
  const { lifecycle, log } = presence.host;
  const stopped = new Promise((resolve) => lifecycle.stopSignal.addEventListener("abort", resolve));
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => lifecycle.requestStop());
  process.on("unhandledRejection", (error) => log.warn("A background task failed", error));
  try {
    await open(presence.host);
    await stopped;
  } finally {
    await presence.close();
  }
}

export async function signInLink({ bus }: Host): Promise<SignInLink> {
  return (await bus.call("bos://system/auth/link", {}, { caller: OWNER })) as SignInLink;
}

export function parsePort(text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65535) return Number(text);
  throw new BorError("invalid", `--port takes a number from 0 to 65535, not "${text}".`);
}

async function refuseIfRunning(dataDir: string): Promise<void> {
  const running = await findGateway(dataDir);
  if (running)
    throw new BorError(
      "conflict",
      `A presence is already running for ${dataDir}, at ${running.url}. Use \`bor open\` or \`bor stop\`.`,
    );
}

/** A single command such as `bor ask` holds the folder only for a while, so it is waited for. */
async function takeFolder(dataDir: string): Promise<Presence> {
  for (let tries = 0; ; tries++) {
    const presence = await bootHere(dataDir);
    if (presence) return presence;
    await refuseIfRunning(dataDir);
    if (tries === 10) printError(`Waiting for another bor command to finish with ${dataDir}…`);
    await sleep(systemClock, WAIT_FOR_FOLDER_MS);
  }
}

/** A sign-in link is a credential, so it is printed only to a terminal and never into a log. */
export async function announce(
  { url, dataDir, mayOpen }: { url: string; dataDir: string; mayOpen: boolean },
  newLink: () => Promise<SignInLink>,
): Promise<void> {
  print(`BOR is running at ${url}, with its data in ${dataDir}`);
  const hasDisplay = mayOpen && (await (await import("./sign-in.ts")).openInBrowser(newLink, dataDir));
  if (process.stdout.isTTY) (await import("./sign-in.ts")).printLink(await newLink(), { hasDisplay });
  else print(`Sign a browser in with: ${isCheckout() ? "node bin/bor.cjs" : "bor"} open`);
}
