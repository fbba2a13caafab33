// The model provider's own search: one request to the default model, with the provider's search tool switched on.
import type { CallContext } from "../../bus/service.ts";
import type { Host } from "../../extensions/host.ts";
import { BorError } from "../../platform/errors.ts";
import { own } from "../../platform/json.ts";
import { withinTime } from "../../platform/within-time.ts";
import { costOf, isFree } from "../../providers/prices.ts";
import * as anthropic from "../../providers/protocols/anthropic.ts";
import * as gemini from "../../providers/protocols/gemini.ts";
import { bearer, requestJson } from "../../providers/protocols/http.ts";
import * as responses from "../../providers/protocols/openai-responses.ts";
import type { Access, ReportedUsage } from "../../providers/provider.ts";
import { soundUsage } from "../../providers/reported-usage.ts";
import { spenderOf } from "../../providers/spender.ts";

interface Source {
  url?: string;
  title?: string;
}

interface Found {
  texts: (string | undefined)[];
  sources: Source[];
  usage: ReportedUsage | undefined;
}

type Search = (call: Access & { model: string; prompt: string }) => Promise<Found>;

const TIMEOUT_MS = 120_000;
const MAX_OUTPUT_TOKENS = 4000;
const MAX_SEARCHES = 3;

const byAnthropic: Search = async (call) => {
  type Block = { type: string; text?: string; content?: Source[] | object };
  const { content = [], usage } = await requestJson<{ content?: Block[]; usage?: anthropic.WireUsage }>(call, {
    path: "/messages",
    headers: anthropic.headersOf(call.endpoint),
    body: JSON.stringify({
      model: call.model,
      max_tokens: MAX_OUTPUT_TOKENS,
      messages: [{ role: "user", content: call.prompt }],
      tools: [{ type: "web_search_20250305", name: "web_search", max_uses: MAX_SEARCHES }],
    }),
  });
  return {
    texts: content.map(({ text }) => text),
    sources: content.flatMap((block) => (Array.isArray(block.content) ? block.content : [])),
    usage: usage && anthropic.usageOf(usage),
  };
};

const byOpenAi: Search = async (call) => {
  type Item = { type: string; content?: { text?: string; annotations?: Source[] }[] };
  type Reply = { output?: Item[]; usage?: Parameters<typeof responses.usageOf>[0] };
  const { output = [], usage } = await requestJson<Reply>(call, {
    path: "/responses",
    headers: bearer(call.endpoint),
    body: JSON.stringify({ model: call.model, input: call.prompt, tools: [{ type: "web_search" }], store: false }),
  });
  const parts = output.flatMap(({ type, content = [] }) => (type === "message" ? content : []));
  return {
    texts: parts.map(({ text }) => text),
    sources: parts.flatMap(({ annotations = [] }) => annotations),
    usage: usage && responses.usageOf(usage),
  };
};

const byGemini: Search = async (call) => {
  interface Candidate {
    content?: { parts?: { text?: string }[] };
    groundingMetadata?: { groundingChunks?: { web?: { uri?: string; title?: string } }[] };
  }
  const reply = await requestJson<{ candidates?: Candidate[]; usageMetadata?: gemini.WireUsage }>(call, {
    path: gemini.pathOf(call.model, "generateContent"),
    headers: gemini.headersOf(call.endpoint),
    body: JSON.stringify({
      contents: [{ role: "user", parts: [{ text: call.prompt }] }],
      tools: [{ googleSearch: {} }],
    }),
  });
  const { content, groundingMetadata } = reply.candidates?.[0] ?? {};
  return {
    texts: content?.parts?.map(({ text }) => text) ?? [],
    sources: groundingMetadata?.groundingChunks?.map(({ web }) => ({ url: web?.uri, title: web?.title })) ?? [],
    usage: reply.usageMetadata && gemini.usageOf(reply.usageMetadata),
  };
};

const BY_PROTOCOL = { anthropic: byAnthropic, "openai-responses": byOpenAi, gemini: byGemini };

export async function searchByModel(
  { models: { catalog, ledger } }: Host,
  query: string,
  context: CallContext,
): Promise<{ answer: string; hits: (Source & { url: string })[] }> {
  const { endpoint, name, id, price } = await catalog.profile();
  const search = own(BY_PROTOCOL, endpoint.protocol);
  if (!search) {
    throw new BorError(
      "unavailable",
      `${name} has no search of its own. Choose another provider under Settings, Web search.`,
    );
  }
  await ledger.checkBudget({ isFree: isFree(price) });
  const limit = { timeoutMs: TIMEOUT_MS, signal: context.signal, source: name };
  const prompt = `Search the web, and report briefly what you find on: ${query}`;
  const { texts, sources, usage } = await withinTime(limit, (signal) =>
    search({ endpoint, signal, model: id, prompt }),
  );
  if (usage) {
    const reported = soundUsage(usage);
    const { inputTokens, outputTokens } = reported;
    ledger.record({ model: name, inputTokens, outputTokens, costUsd: costOf(reported, price), ...spenderOf(context) });
  }
  const hits = sources.flatMap(({ url, title }) => (url ? { url, title } : []));
  // An answer without a source comes from the model's memory, and must not pass for a search result.
  return { answer: hits.length > 0 ? texts.join("") : "", hits };
}
