import type { Status } from "../features/system/presence.ts";
import { sleep, systemClock } from "../platform/clock.ts";
import { BorError } from "../platform/errors.ts";
import type { Presence } from "../presence/boot.ts";
import { pathsFor, resolveDataDir } from "../presence/paths.ts";
import { Client } from "./client.ts";
import { printError } from "./output.ts";
import { wakeIfSupervised } from "./presence-wake.ts";

const RETRY_MS = 25;
const MAX_TRIES = 1200;

/** Boots the core in this process, unless another holds the folder. */
export async function bootHere(dataDir: string): Promise<Presence | undefined> {
  const { openPresence } = await import("../presence/boot.ts");
  const { offerPresences } = await import("../supervisor/services.ts");
  const paths = pathsFor(dataDir);
  const presence = await openPresence({ paths, env: process.env, clock: systemClock, writeLog: printError });
  if (presence) offerPresences(presence.host);
  return presence;
}

/** Works with the folder's holder. With none, it boots the core here, without HTTP, channels or schedules. */
export async function withPresence<T>(
  work: (client: Client) => Promise<T>,
  dataDir: string = resolveDataDir(process.env),
): Promise<T> {
  await wakeIfSupervised(dataDir);
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    let client = await Client.connect(dataDir);
    const presence = client ? undefined : await bootHere(dataDir);
    try {
      client ??= await Client.connect(dataDir, { isOurs: presence !== undefined });
      if (client) return await work(client);
    } finally {
      client?.close();
      if (presence) await closeWhenIdle(presence);
    }
    await sleep(systemClock, RETRY_MS);
  }
  throw new BorError("conflict", `Another process holds ${dataDir} and does not answer.`);
}

/** Other commands may have joined meanwhile, and are served to their end. */
function closeWhenIdle(presence: Presence): Promise<void> {
  const { lifecycle } = presence.host;
  return new Promise((resolve) => {
    const close = (): void => resolve(presence.close());
    if (lifecycle.isIdle || lifecycle.stopSignal.aborted) return close();
    lifecycle.onIdleChange((isIdle) => isIdle && close());
    lifecycle.stopSignal.addEventListener("abort", close);
  });
}

export interface Gateway {
  client: Client;
  url: string;
}

/** The running gateway, or `undefined`. The caller closes the client. */
export async function findGateway(dataDir: string = resolveDataDir(process.env)): Promise<Gateway | undefined> {
  const client = await Client.connect(dataDir);
  const url = (await client?.json<Pick<Status, "url">>({ method: "GET", path: "/api/gateway" }))?.url;
  if (client && url) return { client, url };
  client?.close();
  return undefined;
}

export async function requireGateway(): Promise<Gateway> {
  await wakeIfSupervised(resolveDataDir(process.env));
  const gateway = await findGateway();
  if (!gateway) throw new BorError("unavailable", "The presence is not running. Start it with `bor start`.");
  return gateway;
}
