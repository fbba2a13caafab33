// Gives each presence a port of its own and keeps it the same, since a browser's sign-in is for one port.
import type { Host } from "../extensions/host.ts";
import { sleep } from "../platform/clock.ts";
import { errnoOf } from "../platform/errors.ts";
import { portsFile } from "../platform/supervision.ts";
import { portOf } from "../platform/url.ts";
import { cannotListen, gatewayUrl } from "../presence/port.ts";
import type { Door } from "./door.ts";
import type { PresenceFolder } from "./folder.ts";

/** The presences of a supervisor that was just killed take a moment to follow it. */
const WAIT_FOR_PORT_MS = 3000;
const RETRY_MS = 50;

export class Ports {
  readonly #host: Host;
  readonly #addresses = new Map<string, { host: string; port: number }>();
  #patienceEndsAtMs = 0;

  constructor(host: Host) {
    this.#host = host;
  }

  /** Reserves the port that a presence had, so that no other is given it. */
  remember(folder: PresenceFolder): void {
    const { host, port } = folder.wantedAddress;
    this.#addresses.set(folder.id, { host, port: port || folder.lastPort });
  }

  forget(id: string): void {
    this.#addresses.delete(id);
    this.publish();
  }

  urlOf(id: string): string | null {
    const address = this.#addresses.get(id);
    return address?.port ? gatewayUrl(address.host, address.port) : null;
  }

  /** Writes the list of ports that no fetch may reach. */
  publish(): void {
    const { disk, paths, lifecycle } = this.#host;
    const own = lifecycle.url ? [portOf(new URL(lifecycle.url))] : [];
    disk.replace(portsFile(paths.root), [...own, ...[...this.#addresses.values()].map(({ port }) => port)].join("\n"));
  }

  waitForPredecessors(): void {
    this.#patienceEndsAtMs = this.#host.clock.now() + WAIT_FOR_PORT_MS;
  }

  /** Opens the door on the port of the config, else on the last one used, else on any free one. */
  async bind(folder: PresenceFolder, door: Door): Promise<void> {
    const { host, port: wanted } = folder.wantedAddress;
    const { lastPort } = folder;
    let port: number;
    try {
      port = await this.#bindTo(door, host, wanted || lastPort).catch((error: unknown) => {
        if (wanted) throw error;
        return this.#bindTo(door, host, 0);
      });
    } catch (cause) {
      throw cannotListen(`${host}:${wanted}`, cause, "See gateway in its config.");
    }
    const isNew = port !== this.#addresses.get(folder.id)?.port;
    this.#addresses.set(folder.id, { host, port });
    if (port !== lastPort) folder.lastPort = port;
    if (isNew) this.#host.disk.append(portsFile(this.#host.paths.root), `\n${port}`);
  }

  #isReserved(port: number): boolean {
    for (const address of this.#addresses.values()) if (address.port === port) return true;
    return false;
  }

  async #bindTo(door: Door, host: string, port: number): Promise<number> {
    const { clock } = this.#host;
    for (;;) {
      try {
        const bound = await door.open(host, port);
        if (port !== 0 || !this.#isReserved(bound)) return bound;
        door.close();
      } catch (error) {
        if (errnoOf(error) !== "EADDRINUSE" || clock.now() > this.#patienceEndsAtMs) throw error;
        await sleep(clock, RETRY_MS);
      }
    }
  }
}
