// Actors come from the config, and are built on their first message: defaults, factory, config, the actor's overrides.
import type { Infer } from "../bus/schema.ts";
import { parse } from "../bus/schema-check.ts";
import { sleep } from "../platform/clock.ts";
import { BorError, messageOf } from "../platform/errors.ts";
import { mergePatch, own } from "../platform/json.ts";
import { didYouMean } from "../platform/nearest.ts";
import { rememberLast } from "../platform/remember-last.ts";
import { backoffMs } from "../platform/retry.ts";
import { agentSpec, type Config } from "../presence/config-schema.ts";
import type { AgentKernel } from "./types.ts";

export type AgentSpec = Infer<typeof agentSpec>;
type ActorConfig = NonNullable<Config["actors"]>[string];

export interface ActorStatus {
  name: string;
  displayName: string;
  agent: string;
  isMain: boolean;
  /** `idle` until its first message, and `failed` once it has used up its restarts. */
  state: "idle" | "ready" | "restarting" | "failed";
  restarts: number;
  error?: string;
}

interface Instance {
  /** By agent, since one message may ask for another than the actor's own. */
  specs: Map<string, Promise<AgentSpec>>;
  faults: number;
  notBeforeMs: number;
  error?: string;
}

const DEFAULT_AGENT = "main";
const DEFAULT_MAX_RESTARTS = 5;

/** The usual name is tried first, since compiling Unicode classes takes most of a millisecond. */
function isActorName(name: string): boolean {
  return /^\w[\w.-]{0,63}$/.test(name) || /^[\p{L}\p{N}_][\p{L}\p{N}_.-]{0,63}$/u.test(name);
}

export class Actors {
  readonly #kernel: AgentKernel;
  readonly #instances = new Map<string, Instance>();
  readonly #namesIn = rememberLast(({ actors = {} }: Config) => [...new Set([this.main, ...Object.keys(actors)])]);
  readonly #agentsIn = rememberLast(({ agents = {} }: Config, ...registered: string[]) =>
    [...new Set([DEFAULT_AGENT, ...registered, ...Object.keys(agents)])].filter((name) => name !== "defaults"),
  );

  constructor(kernel: AgentKernel) {
    this.#kernel = kernel;
    kernel.events.on("config", ({ keys }) => {
      if (keys.some((key) => ["agents", "actors", "exts"].includes(key))) this.#instances.clear();
    });
  }

  get main(): string {
    return this.#kernel.config.current.mainActor ?? "main";
  }

  names(): readonly string[] {
    return this.#namesIn(this.#kernel.config.current);
  }

  agents(): readonly string[] {
    const { config, extensions } = this.#kernel;
    return this.#agentsIn(config.current, ...extensions.names("agent"));
  }

  status(name: string): ActorStatus {
    const { displayName, agent } = this.#configOf(name);
    const { faults = 0, error, specs } = this.#instances.get(name) ?? {};
    const isMain = name === this.main;
    const working = specs?.size ? "ready" : faults > 0 ? "restarting" : "idle";
    return {
      name,
      displayName: displayName ?? (isMain ? (this.#kernel.config.current.name ?? "BOR") : name),
      agent: agent ?? (this.agents().includes(name) ? name : DEFAULT_AGENT),
      isMain,
      state: faults > this.#maxRestarts(name) ? "failed" : working,
      restarts: Math.min(faults, this.#maxRestarts(name)),
      error,
    };
  }

  /** The actor that a leading `@name` addresses, and the text without it. Any other `@word` is plain text. */
  mentioned(text: string): { actor: string; text: string } | undefined {
    const [mention, word] = /^\s*@([^\s,:]{1,64})[,:]?(?:\s+|$)/.exec(text) ?? [];
    const actor = word && this.names().find((name) => name.toLowerCase() === word.toLowerCase());
    return actor && mention ? { actor, text: text.slice(mention.length) || text } : undefined;
  }

  /** Throws, naming the cause, unless this actor can take mail for this agent. */
  check(name: string, agent?: string): ActorStatus {
    if (!this.names().includes(name)) {
      throw new BorError("not_found", `There is no actor "${name.slice(0, 100)}".${didYouMean(name, this.names())}`);
    }
    if (!isActorName(name)) {
      throw new BorError(
        "invalid",
        `The actor "${name}" needs a name of letters, digits, _, . or -. Rename it in config.json.`,
      );
    }
    const status = this.status(name);
    const { state, error, agent: ownAgent } = status;
    const wanted = agent ?? ownAgent;
    if (!this.agents().includes(wanted)) {
      throw new BorError(
        "not_found",
        `There is no agent "${wanted.slice(0, 100)}". The agents are: ${this.agents().join(", ")}.`,
      );
    }
    if (state === "failed") {
      const remedy = `Mend the cause, then POST /api/actors/${name}/restart or run \`bor restart\`.`;
      throw new BorError("unavailable", `The actor "${name}" has stopped after a fault: ${error} ${remedy}`);
    }
    return status;
  }

  /** Builds the actor if need be, after waiting out the backoff of its last fault. */
  async spec(name: string, agent: string | undefined, signal?: AbortSignal): Promise<AgentSpec> {
    const status = this.check(name, agent);
    const { clock } = this.#kernel;
    const instance = this.#instance(name);
    if (instance.notBeforeMs > clock.now()) await sleep(clock, instance.notBeforeMs - clock.now(), signal);
    const kind = agent ?? status.agent;
    const spec = instance.specs.get(kind) ?? this.#build(name, kind);
    instance.specs.set(kind, spec);
    return await spec;
  }

  /** A fault is a bug in the actor's code, never a model's or a tool's failure. The next message rebuilds the actor. */
  noteFault(name: string, cause: unknown): void {
    const instance = this.#instance(name);
    instance.specs.clear();
    instance.error = this.#kernel.secrets.redactor.text(messageOf(cause));
    instance.notBeforeMs = this.#kernel.clock.now() + backoffMs(++instance.faults);
    this.#kernel.log.warn(`The actor "${name}" had a fault`, cause);
  }

  noteSuccess(name: string): void {
    Object.assign(this.#instance(name), { faults: 0, error: undefined });
  }

  restart(name: string): void {
    this.#instances.delete(name);
    this.check(name);
  }

  async #build(name: string, agent: string): Promise<AgentSpec> {
    const { config, extensions } = this.#kernel;
    const { agents } = config.current;
    const layers = [
      own(agents, "defaults"),
      extensions.names("agent").includes(agent) ? await this.#fromFactory(agent) : undefined,
      own(agents, agent),
      this.#configOf(name).agentConfig,
    ];
    return layers.reduce<unknown>((merged, layer) => mergePatch(merged, layer ?? {}), {}) as AgentSpec;
  }

  async #fromFactory(agent: string): Promise<AgentSpec> {
    const { extension, settings, file } = this.#kernel.extensions.get("agent", agent);
    try {
      return parse(agentSpec, await extension.create(this.#kernel, settings), "Its spec");
    } catch (cause) {
      throw new Error(`The agent "${agent}" of ${file} could not be built: ${messageOf(cause)}`, { cause });
    }
  }

  #configOf(name: string): ActorConfig {
    return own(this.#kernel.config.current.actors, name) ?? {};
  }

  #maxRestarts(name: string): number {
    const { restartOnError = true, maxRestarts = DEFAULT_MAX_RESTARTS } = this.#configOf(name);
    return restartOnError ? maxRestarts : 0;
  }

  #instance(name: string): Instance {
    const instance = this.#instances.get(name) ?? { specs: new Map(), faults: 0, notBeforeMs: 0 };
    this.#instances.set(name, instance);
    return instance;
  }
}
