import { expect, test } from "vitest";
import { pickModel } from "../../server/providers/pick-model.ts";
import { PRESETS } from "../../server/providers/presets.ts";
import { says, startModel } from "../support/model.ts";
import { startServer } from "../support/server.ts";
import { openModels } from "./harness.ts";

test.each([
  [
    "anthropic",
    ["claude-opus-5-5", "claude-sonnet-4-5-20250929", "claude-sonnet-5-5", "claude-sonnet-9"],
    "claude-sonnet-5-5",
  ],
  ["openai", ["whisper-1", "gpt-4o", "gpt-image-2", "gpt-5.4-mini", "gpt-5.4", "gpt-5"], "gpt-5.4"],
  ["gemini", ["gemini-2.5-flash", "gemini-3.8-flash", "gemini-3.9-flash-image"], "gemini-3.8-flash"],
  ["xai", ["grok-3", "grok-4.7", "grok-imagine"], "grok-4.7"],
  ["ollama", ["nomic-embed-text", "qwen3:8b"], "qwen3:8b"],
])("%s gets the newest model of its everyday kind, one with a known price first", (name, ids, expected) => {
  expect(
    pickModel(
      ids.map((id) => ({ id })),
      PRESETS[name],
    ),
  ).toBe(expected);
});

test("a key in the environment is enough: the model and its window come from the provider's list, which is kept", async () => {
  const models = [{ id: "claude-haiku-4-5" }, { id: "claude-sonnet-5", max_input_tokens: 500_000, max_tokens: 16_000 }];
  const model = await startModel(() => ({ text: "Hi.", usage: { input: 1000, cached: 10_000, output: 100 } }), {
    protocol: "anthropic",
    apiKey: "sk-ant-test",
    models,
  });
  const options = {
    env: { ANTHROPIC_API_KEY: "sk-ant-test" },
    config: { providers: { anthropic: { baseUrl: model.baseUrl } } },
  };
  const first = await openModels(undefined, options);
  expect(await first.models.describe()).toEqual({
    id: "anthropic/claude-sonnet-5",
    contextTokens: 500_000,
    maxOutputTokens: 16_000,
  });
  expect((await first.ask()).usage).toEqual({ inputTokens: 11_000, outputTokens: 100, costUsd: 0.005 });
  expect(model.requests[0]).toMatchObject({
    cache_control: { type: "ephemeral" },
    system: [{ cache_control: { type: "ephemeral" } }],
  });
  await first.close();
  expect((await (await openModels(undefined, { ...options, dataDir: first.dataDir })).ask()).text).toBe("Hi.");
  expect(model.hits.filter((path) => path.startsWith("/v1/models"))).toHaveLength(1);
});

test("each preset's key enables it, and nothing else does", async () => {
  const env = Object.fromEntries(
    Object.values(PRESETS).flatMap(({ apiKeyEnv }) => (apiKeyEnv ? [[apiKeyEnv, "some-test-key"]] : [])),
  );
  const enabled = async ({ host }) =>
    (await host.bus.call("bos://compute/providers/list", {}, { caller: { kind: "owner" } })).providers
      .filter((one) => one.enabled)
      .map(({ name }) => name);
  expect(await enabled(await openModels(undefined, { env }))).toEqual([
    "anthropic",
    "openai",
    "gemini",
    "openrouter",
    "groq",
    "mistral",
    "deepseek",
    "xai",
  ]);
  expect(await enabled(await openModels())).toEqual([]);
});

test.each([
  [undefined, /^No model is connected\. Connect one in Settings/],
  ["qwen3", /Write it as <provider>\/<id>/],
  ["antropic/x", /No provider is named "antropic".*anthropic/],
  ["anthropic/x", /Anthropic needs a key.*ANTHROPIC_API_KEY/],
  ["odd/x", /No provider is named "soap"\. Registered: openai-chat/],
])("the model %s is refused with what to do", async (model, words) => {
  const config = model && { providers: { odd: { protocol: "soap", baseUrl: "http://127.0.0.1:1" } } };
  await expect((await openModels(undefined, { config })).models.describe(model)).rejects.toThrow(words);
});

test("an address pasted with its path, and extra headers, work", async () => {
  const model = await startModel([says("In.")]);
  const providers = { mine: { baseUrl: `${model.baseUrl}/chat/completions/ `, headers: { "x-team": "blue-team-42" } } };
  expect((await (await openModels(undefined, { config: { model: "mine/test", providers } })).ask()).text).toBe("In.");
  expect(model.headers[0]["x-team"]).toBe("blue-team-42");
});

test("a new key and a new window count from the next request on", async () => {
  const options = { provider: { apiKeyEnv: "MOCK_KEY" } };
  const { ask, model, models, host } = await openModels([says("One."), says("Two.")], options);
  for (const key of ["first-key", "second-key"]) {
    host.secrets.set({ MOCK_KEY: key });
    await ask();
  }
  expect(model.headers.map(({ authorization }) => authorization)).toEqual(["Bearer first-key", "Bearer second-key"]);
  host.config.patch({ models: { "mock/test": { contextTokens: 9000 } } });
  expect((await models.describe()).contextTokens).toBe(9000);
});

test.each([
  [{}, undefined, 32_768],
  [{ model_info: { "general.architecture": "llama", "llama.context_length": 8192 } }, undefined, 8192],
  [{ parameters: 'stop "x"\nnum_ctx      65536' }, undefined, 65_536],
  [{}, 12_000, 12_000],
])("Ollama is told the window that we plan with (%#)", async (shown, contextTokens, expected) => {
  const config = { models: { "mock/test": { contextTokens } } };
  const { ask, model, models } = await openModels([says("Hi.")], { protocol: "ollama", server: { shown }, config });
  await ask();
  expect([model.requests[0].options.num_ctx, (await models.describe()).contextTokens]).toEqual([expected, expected]);
});

test("LM Studio's window is the one that the model was loaded with", async () => {
  const data = [
    { id: "loaded", max_context_length: 131_072, loaded_context_length: 20_000 },
    { id: "idle", max_context_length: 131_072 },
  ];
  const server = await startServer((_request, response) => response.end(JSON.stringify({ data })));
  const { models } = await openModels(undefined, {
    config: { providers: { lmstudio: { baseUrl: `${server.url}/v1` } } },
  });
  const windowOf = async (id) => (await models.describe(`lmstudio/${id}`)).contextTokens;
  expect([await windowOf("loaded"), await windowOf("idle"), server.hits[0]]).toEqual([20_000, 8192, "/api/v0/models"]);
});

test("an extension's provider needs only `stream`, and gets settings, retries, thinking tags and call ids", async () => {
  const extension = `let tries = 0;
    export default (bor) => bor.register("provider", "echo", {
      defaults: { word: "Echo" },
      stream({ messages, model, endpoint }, reply) {
        if (tries++ === 0) throw Object.assign(new Error("Warming up"), { transient: true });
        reply.text("<think>Easy.</think>" + endpoint.settings.word + " " + model + ": " + messages.at(-1).text);
        reply.call("weather")("{}");
      },
    });`;
  const config = { model: "echo/v1", exts: { provider: { echo: { word: "Again" } } } };
  const { ask } = await openModels(undefined, { config, files: { "extensions/echo.mjs": extension } });
  expect(await ask()).toMatchObject({
    text: "Again v1: Hi",
    reasoning: "Easy.",
    calls: [{ name: "weather" }],
    retries: [{ reason: "echo failed: Warming up" }],
  });
});
