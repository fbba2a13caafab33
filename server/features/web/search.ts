// Asks the configured search engine. Its address is the owner's choice, so the address guard does not apply.
import type { CallContext } from "../../bus/service.ts";
import type { Host } from "../../extensions/host.ts";
import { BorError, messageOf } from "../../platform/errors.ts";
import { exchange } from "../../platform/exchange.ts";
import { own, parseJson } from "../../platform/json.ts";
import { didYouMean } from "../../platform/nearest.ts";
import { parseRetryAfter } from "../../platform/retry.ts";
import { decodeText } from "../../platform/text.ts";
import { USER_AGENT } from "./request.ts";
import { ENGINES, type Engine, MAX_HITS } from "./search-engines.ts";
import type { SearchHit, SearchResults } from "./views.ts";

const TIMEOUT_MS = 20_000;
const MAX_SNIPPET_CHARACTERS = 600;
const WIKIPEDIA_ONLY = "Only Wikipedia was searched. For the whole web, choose a provider under Settings, Web search.";

export async function search(host: Host, query: string, context: CallContext): Promise<SearchResults> {
  const provider = host.config.current.web?.search?.provider?.toLowerCase() ?? "wikipedia";
  if (provider === "model") {
    const { answer, hits } = await (await import("./model-search.ts")).searchByModel(host, query, context);
    return { provider, answer, results: tidy(hits) };
  }
  const engine = own(ENGINES, provider);
  if (!engine) {
    const known = [...Object.keys(ENGINES), "model"];
    throw new BorError(
      "invalid",
      `web.search.provider must be one of ${known.join(", ")}.${didYouMean(provider, known)}`,
    );
  }
  const results = tidy(await askEngine(host, engine, { query, signal: context.signal }));
  return { provider, results, ...(provider === "wikipedia" && { note: WIKIPEDIA_ONLY }) };
}

async function askEngine(
  { config, secrets, clock }: Host,
  engine: Engine,
  { query, signal }: { query: string; signal: AbortSignal },
): Promise<SearchHit[]> {
  const { baseUrl = engine.baseUrl, apiKeyEnv = engine.keyName } = config.current.web?.search ?? {};
  if (!baseUrl || !URL.canParse(baseUrl)) {
    throw new BorError("unavailable", `${engine.label} needs its address. Set web.search.baseUrl.`);
  }
  const key = apiKeyEnv && secrets.get(apiKeyEnv);
  if (engine.keyName && !key) {
    throw new BorError(
      "unavailable",
      `${engine.label} needs a key. Set ${apiKeyEnv}, or enter it under Settings, Web search.`,
    );
  }
  const asked = engine.ask(query, key ?? "");
  const url = new URL(baseUrl);
  const base = url.pathname.replace(/\/$/, "");
  url.pathname = base.endsWith(engine.path) ? base : (engine.path.startsWith(`${base}/`) ? "" : base) + engine.path;
  for (const [name, value] of Object.entries(asked.query ?? {})) url.searchParams.set(name, value);
  const headers = { accept: "application/json", "user-agent": USER_AGENT, ...asked.headers };
  const post = asked.body && {
    method: "POST",
    headers: { ...headers, "content-type": "application/json" },
    body: JSON.stringify(asked.body),
  };
  const limits = { timeoutMs: TIMEOUT_MS, maxBytes: config.limits.fetchBytes };
  const { status, bytes, headers: replied } = await exchange({ url, headers, ...post, signal, ...limits });
  if (status !== 200) {
    throw new BorError(
      "unavailable",
      `${engine.label} answered HTTP ${status}.${adviceFor(engine, status, apiKeyEnv)}`,
      {
        transient: status === 429 || status >= 500,
        retryAfterMs: parseRetryAfter(replied["retry-after"], clock.now()),
      },
    );
  }
  try {
    return engine.hits(parseJson(decodeText(bytes, "The search reply"), "The search reply"), url);
  } catch (cause) {
    throw new BorError("unavailable", `${url.host} did not answer as ${engine.label} does. ${messageOf(cause)}`, {
      cause,
    });
  }
}

function adviceFor(engine: Engine, status: number, keyName: string | undefined): string {
  if (engine === ENGINES.searxng && status === 403) return " Add json to search.formats in its settings.yml.";
  if (status === 429) return " Its limit on searches is reached.";
  if (status < 400 || status === 404) return " Check web.search.baseUrl.";
  return keyName && status < 500 ? ` Check the key in ${keyName}.` : "";
}

function tidy(hits: readonly (Partial<SearchHit> & { url: string })[]): SearchHit[] {
  return hits
    .filter(({ url }, index) => /^https?:\/\//.test(url) && hits.findIndex((hit) => hit.url === url) === index)
    .slice(0, MAX_HITS)
    .map(({ title, url, snippet = "" }) => ({
      title: title || url,
      url,
      snippet: snippet.slice(0, MAX_SNIPPET_CHARACTERS),
    }));
}
