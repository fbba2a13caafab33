// What is known about each model. From the strongest source to the weakest: what its provider has objected to since
// the start, the config, the provider's own description, and our defaults.
import { s } from "../bus/schema.ts";
import { parser } from "../bus/schema-check.ts";
import type { Kernel } from "../extensions/host.ts";
import { BorError, messageOf } from "../platform/errors.ts";
import { own } from "../platform/json.ts";
import { type TimeLimit, withinTime } from "../platform/within-time.ts";
import type { Config } from "../presence/config-schema.ts";
import { JsonDocument } from "../store/document.ts";
import { type Connection, connect, enabledProviders, isLocal, splitModel } from "./endpoints.ts";
import { pickModel } from "./pick-model.ts";
import { priceOf } from "./prices.ts";
import type { Effort, ListedModel, ModelFacts, Price } from "./provider.ts";

/** A model, ready to be called. */
export interface Profile extends Connection, Required<Omit<ModelFacts, "price">> {
  /** `<provider>/<id>`. */
  name: string;
  id: string;
  price: Price | undefined;
  effort: Effort | undefined;
  limitsOutput: boolean;
  plain: boolean;
  needsBridge: boolean;
}

const DEFAULT_CONTEXT_TOKENS = 128_000;
const MAX_OUTPUT_TOKENS = 32_000;
const LOOKUP_TIMEOUT_MS = 10_000;
const LIST_LIFETIME_MS = 7 * 24 * 3_600_000;
/** A local server's models, and their windows, change whenever its owner likes. */
const LOCAL_LIFETIME_MS = 60_000;
/** How soon a provider is asked again for a description that it failed to give. */
const ASK_AGAIN_MS = { local: 1000, remote: 300_000 };

const storedList = s.object({
  baseUrl: s.string(),
  atMs: s.number(),
  models: s.array(s.object({ id: s.string() }, { open: true })),
});
type StoredList = { baseUrl: string; atMs: number; models: ListedModel[] };

export class Catalog {
  readonly #kernel: Kernel;
  readonly #lists = new Map<string, JsonDocument<StoredList | undefined>>();
  readonly #facts = new Map<string, { facts: ModelFacts; untilMs: number }>();
  readonly #learned = new Map<string, Partial<Profile>>();
  readonly #profiles = new Map<string, { profile: Profile; madeFor: Config }>();
  #picked: string | undefined;

  constructor(kernel: Kernel) {
    this.#kernel = kernel;
    kernel.events.on("config", () => {
      this.#facts.clear();
      this.#learned.clear();
      this.#picked = undefined;
    });
  }

  /** The configured model, or else one picked from the list of the first provider that is set up. */
  async defaultModel(): Promise<string> {
    return this.#kernel.config.model ?? (this.#picked ??= await this.#pick());
  }

  /** The default model's name as far as it is known without asking a provider. */
  get defaultLabel(): string | undefined {
    const [provider] = enabledProviders(this.#kernel);
    return this.#kernel.config.model ?? this.#picked ?? (provider && `${provider}/(automatic)`);
  }

  /** Comes at once, and not as a promise, while nothing that it was made from has changed. */
  profile(model: string | undefined = this.#kernel.config.model ?? this.#picked): Profile | Promise<Profile> {
    if (model === undefined) return this.defaultModel().then((picked) => this.profile(picked));
    const { clock, config, secrets } = this.#kernel;
    const { profile, madeFor } = this.#profiles.get(model) ?? {};
    const { apiKeyEnv, apiKey } = profile?.endpoint ?? {};
    const isCurrent =
      madeFor === config.current &&
      clock.now() < (this.#facts.get(model)?.untilMs ?? 0) &&
      (!apiKeyEnv || secrets.get(apiKeyEnv) === apiKey);
    return profile && isCurrent ? profile : this.#renewProfile(model);
  }

  async #renewProfile(name: string): Promise<Profile> {
    const madeFor = this.#kernel.config.current;
    const profile = await this.#makeProfile(name);
    this.#profiles.set(name, { profile, madeFor });
    return profile;
  }

  async #makeProfile(name: string): Promise<Profile> {
    const { providerName, id } = splitModel(name);
    const connection = await connect(this.#kernel, providerName);
    const { models, reasoningEffort: commonEffort } = this.#kernel.config.current;
    const { reasoningEffort = commonEffort, ...configured } = own(models, name) ?? {};
    const facts = { ...connection.provider.assumed, ...(await this.#factsOf(connection, name)), ...configured };
    const learned = this.#learned.get(name);
    const contextTokens = learned?.contextTokens ?? facts.contextTokens ?? DEFAULT_CONTEXT_TOKENS;
    return {
      ...connection,
      name,
      id,
      contextTokens,
      maxOutputTokens:
        configured.maxOutputTokens ??
        Math.min(facts.maxOutputTokens ?? MAX_OUTPUT_TOKENS, MAX_OUTPUT_TOKENS, Math.ceil(contextTokens / 4)),
      limitsOutput: configured.maxOutputTokens !== undefined,
      toolProtocol: facts.toolProtocol ?? "native",
      images: facts.images ?? true,
      pdfs: facts.pdfs ?? true,
      price: priceOf({ id, ...facts }, connection.preset),
      effort: reasoningEffort,
      plain: false,
      needsBridge: false,
      ...learned,
    };
  }

  /** Remembers what a provider's refusal taught us, until the config changes or the presence ends. */
  learn(model: string, lesson: Partial<Profile>): void {
    this.#learned.set(model, { ...this.#learned.get(model), ...lesson });
    this.#profiles.delete(model);
  }

  /** Asks the provider for its models, which also proves the key, and keeps the answer. */
  async refresh({ provider, endpoint }: Connection, stop?: AbortSignal): Promise<ListedModel[]> {
    const listed = await withinTime(
      lookUpLimit(endpoint, stop),
      async (signal) => (await provider.listModels?.({ endpoint, signal })) ?? [],
    );
    const models = listed.filter(({ id }) => typeof id === "string").map(withoutBlanks);
    this.#facts.clear();
    this.#kept(endpoint.name, (list) =>
      list.set({ baseUrl: endpoint.baseUrl, atMs: this.#kernel.clock.now(), models }),
    );
    return models;
  }

  /** The kept list while it is fresh, or when the provider cannot give a new one. */
  async list(connection: Connection): Promise<ListedModel[]> {
    const kept = this.#keptList(connection);
    if (kept && this.#kernel.clock.now() < kept.atMs + lifetimeMs(connection)) return kept.models;
    try {
      return await this.refresh(connection);
    } catch (error) {
      if (kept) return kept.models;
      throw error;
    }
  }

  async #pick(): Promise<string> {
    const faults: string[] = [];
    for (const name of enabledProviders(this.#kernel)) {
      try {
        const connection = await connect(this.#kernel, name);
        const id = pickModel(await this.list(connection), connection.preset);
        if (id) return `${name}/${id}`;
        faults.push(`${name} lists no model.`);
      } catch (error) {
        faults.push(messageOf(error));
      }
    }
    const advice = 'Connect one in Settings, set a key such as ANTHROPIC_API_KEY, or set "model" in config.json.';
    throw new BorError("unavailable", ["No model is connected.", ...faults, advice].join(" "));
  }

  async #factsOf(connection: Connection, name: string): Promise<ModelFacts> {
    const now = this.#kernel.clock.now();
    const known = this.#facts.get(name);
    if (known && now < known.untilMs) return known.facts;
    // A description only refines the defaults. If the provider is down, the request itself will say so.
    const facts = await this.#lookUp(connection, splitModel(name).id).catch(() => undefined);
    const holdsMs = facts ? lifetimeMs(connection) : ASK_AGAIN_MS[isLocal(connection.endpoint) ? "local" : "remote"];
    this.#facts.set(name, { facts: facts ?? {}, untilMs: now + holdsMs });
    return facts ?? {};
  }

  /** The owner's own server is asked for a list only when the owner asks, since it may have none. */
  async #lookUp(connection: Connection, id: string): Promise<ModelFacts> {
    const { provider, endpoint, preset } = connection;
    const describe = provider.describe?.bind(provider);
    if (describe)
      return withoutBlanks(
        await withinTime(lookUpLimit(endpoint), async (signal) => describe(id, { endpoint, signal })),
      );
    const models = preset ? await this.list(connection) : this.#keptList(connection)?.models;
    return models?.find((model) => model.id === id) ?? {};
  }

  #keptList({ endpoint }: Connection): StoredList | undefined {
    const kept = this.#kept(endpoint.name, (list) => list.get());
    return kept?.baseUrl === endpoint.baseUrl ? kept : undefined;
  }

  /** A list can always be fetched again, so a damaged file is reported and passed over. */
  #kept<T>(name: string, use: (list: JsonDocument<StoredList | undefined>) => T): T | undefined {
    const { disk, paths, log } = this.#kernel;
    const path = paths.at("models", `${encodeURIComponent(name)}.json`);
    const list =
      this.#lists.get(name) ??
      new JsonDocument<StoredList | undefined>(disk, { path, parse: parser(storedList), empty: undefined });
    this.#lists.set(name, list);
    try {
      return use(list);
    } catch (error) {
      log.warn(`The list of ${name}'s models is not kept`, error);
      return undefined;
    }
  }
}

function lifetimeMs({ endpoint }: Connection): number {
  return isLocal(endpoint) ? LOCAL_LIFETIME_MS : LIST_LIFETIME_MS;
}

function lookUpLimit({ name }: Connection["endpoint"], signal = new AbortController().signal): TimeLimit {
  return { timeoutMs: LOOKUP_TIMEOUT_MS, signal, source: name };
}

/** Providers say "unknown" with `null` or 0, and neither may replace a default. */
function withoutBlanks<Facts extends ModelFacts>(facts: Facts): Facts {
  return Object.fromEntries(Object.entries(facts).filter(([, value]) => value || value === false)) as Facts;
}
