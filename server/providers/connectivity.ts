// Tells slow from offline. It learns from the requests that are made anyway, and sends one of its own only to a
// provider that has fallen silent or failed.
import type { Kernel } from "../extensions/host.ts";
import { BorError, errnoOf } from "../platform/errors.ts";
import { send } from "../platform/http-client.ts";
import { withinTime } from "../platform/within-time.ts";
import { ModelError } from "./model-error.ts";
import type { Endpoint } from "./provider.ts";

export interface ConnectivityState {
  state: "online" | "slow" | "offline";
  /** The provider that the state is about. Each has its own, so a local model works while the others are offline. */
  provider?: string;
  reason?: string;
}

declare module "../bus/events.ts" {
  interface PresenceEventMap {
    connectivity: ConnectivityState;
  }
}

const PROBE_TIMEOUT_MS = 5000;
/** A connection that was dropped had been made, so the provider can be reached. */
const DROPPED = new Set(["ECONNRESET", "EPIPE"]);

export class Connectivity {
  readonly #kernel: Kernel;
  readonly #troubles = new Map<string, { endpoint: Endpoint; trouble: ConnectivityState }>();

  constructor(kernel: Kernel) {
    this.#kernel = kernel;
    kernel.events.on("config", ({ keys }) => {
      if (!keys.includes("model") && !keys.includes("providers")) return;
      for (const { endpoint } of this.#troubles.values()) this.clear(endpoint);
    });
  }

  /** The latest trouble that has not passed. */
  get current(): ConnectivityState {
    return [...this.#troubles.values()].at(-1)?.trouble ?? { state: "online" };
  }

  /** The provider has answered. */
  clear({ name }: Endpoint): void {
    if (this.#troubles.delete(name))
      this.#kernel.events.emit({ type: "connectivity", provider: name, ...this.current });
  }

  failed(endpoint: Endpoint, error: BorError): void {
    if (error.code === "timeout") return;
    const errno = error instanceof ModelError ? undefined : errnoOf(error.cause);
    if (error.transient && errno && !DROPPED.has(errno)) this.#set(endpoint, "offline", error.message);
    else if (error instanceof ModelError && error.fault === "loading") this.#set(endpoint, "slow", error.message);
    else this.clear(endpoint);
  }

  /** A request has heard nothing for a while. `isStillSilent` is asked again once the probe is back. */
  async silent(endpoint: Endpoint, isStillSilent: () => boolean): Promise<void> {
    const fault = await this.#probe(endpoint);
    if (isStillSilent())
      this.#set(endpoint, fault ? "offline" : "slow", fault ?? `${endpoint.name} is slow to answer.`);
  }

  /** Probes the providers that are in trouble, and no other. */
  async recheck(): Promise<ConnectivityState> {
    for (const { endpoint } of Array.from(this.#troubles.values())) {
      const fault = await this.#probe(endpoint);
      if (fault) this.#set(endpoint, "offline", fault);
      else this.clear(endpoint);
    }
    return this.current;
  }

  /** Any answer will do, so no key is sent. Gives the fault, if there is one. */
  async #probe({ name, baseUrl }: Endpoint): Promise<string | undefined> {
    if (!baseUrl) return undefined;
    try {
      const limit = { timeoutMs: PROBE_TIMEOUT_MS, signal: this.#kernel.lifecycle.stopSignal, source: name };
      (await withinTime(limit, (signal) => send({ url: new URL(`${baseUrl}/models`), signal }))).destroy();
      return undefined;
    } catch (error) {
      return error instanceof BorError && error.code === "unavailable" ? error.message : `${name} does not answer.`;
    }
  }

  #set(endpoint: Endpoint, state: "slow" | "offline", reason: string): void {
    if (this.#troubles.get(endpoint.name)?.trouble.state === state) return;
    const trouble = { state, provider: endpoint.name, reason };
    this.#troubles.set(endpoint.name, { endpoint, trouble });
    this.#kernel.events.emit({ type: "connectivity", ...trouble });
  }
}
