import { json } from "node:stream/consumers";
import { expect, test } from "vitest";
import { calls, says, startPresence } from "../../support/presence.ts";
import { startServer } from "../../support/server.ts";

const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";
const GENERATE = "bos://compute/image/generate";

async function startPainter(answer) {
  const bodies = [];
  const server = await startServer(async (request, response) => {
    if (request.method === "GET")
      return response.end(JSON.stringify({ data: ["gpt-5", "gpt-image-1", "gpt-image-2"].map((id) => ({ id })) }));
    bodies.push(await json(request));
    response.end(JSON.stringify(answer(bodies.at(-1))));
  });
  return { ...server, bodies };
}

test("OpenAI's newest image model is used; its image is served to the owner alone, booked, and undone with the turn", async () => {
  const painter = await startPainter(() => ({
    data: [{ b64_json: PNG }],
    usage: { input_tokens: 9, output_tokens: 1056 },
  }));
  const bor = await startPresence({
    model: [
      calls("resolve_bos_uri", { uri: GENERATE, arguments: { prompt: "A fox", size: "1536x1024" } }),
      says("There."),
    ],
    config: { providers: { openai: { baseUrl: painter.url } } },
  });
  const { results, turnId } = await bor.chat("Draw a fox");
  expect(painter.bodies).toEqual([{ model: "gpt-image-2", prompt: "A fox", size: "1536x1024" }]);
  const [url] = /\/api\/images\/[\w.-]+/.exec(JSON.stringify(results));
  const signed = await bor.request("GET", (await bor.api("POST", "/api/sign", { path: url })).url, { token: null });
  expect([signed.headers.get("content-type"), Buffer.from(await signed.arrayBuffer()).toString("base64")]).toEqual([
    "image/png",
    PNG,
  ]);
  expect((await bor.request("GET", url, { token: null })).status).toBe(401);
  expect((await bor.request("GET", "/api/images/..%2Fconfig.json")).status).toBe(404);
  expect((await bor.api("GET", "/api/usage?model=openai/gpt-image-2")).turns).toMatchObject([
    { id: turnId, outputTokens: 1056 },
  ]);
  await bor.api("POST", `/api/turns/${turnId}/undo`);
  expect((await bor.request("GET", url)).status).toBe(404);
});

test("Gemini gets the nearest shape; a refusal, a page and a spent budget are each named", async () => {
  const parts = {
    "A fox": [{ text: "Here" }, { inlineData: { mimeType: "image/png", data: PNG } }],
    Refuse: [{ text: "I cannot draw that" }],
    Page: [{ inlineData: { mimeType: "image/png", data: btoa("<html>") } }],
  };
  const painter = await startPainter(({ contents }) => ({
    candidates: [{ content: { parts: parts[contents[0].parts[0].text] } }],
  }));
  const bor = await startPresence();
  await expect(bor.call(GENERATE, { prompt: "A fox" })).rejects.toThrow("No image model is connected");
  await bor.api("PATCH", "/api/config", {
    imageModel: "g/painter",
    providers: { g: { protocol: "gemini", baseUrl: painter.url } },
    budget: { dailyTokens: 8000 },
  });
  const { id } = await bor.call(GENERATE, { prompt: "A fox", size: "1920x1080" });
  expect([painter.hits[0], painter.bodies[0].generationConfig.imageConfig]).toEqual([
    "/models/painter:generateContent",
    { aspectRatio: "16:9" },
  ]);
  expect(await bor.call("bos://compute/image/read", { id })).toEqual({ base64: PNG, mimeType: "image/png" });
  await bor.api("DELETE", `/api/images/${id}`);
  await expect(bor.call("bos://compute/image/read", { id })).rejects.toMatchObject({ code: "not_found" });
  await expect(bor.call(GENERATE, { prompt: "Refuse" })).rejects.toThrow("I cannot draw that");
  await expect(bor.call(GENERATE, { prompt: "Page" })).rejects.toThrow("not a PNG, JPEG or WebP");
  await expect(bor.call(GENERATE, { prompt: "A fox" })).rejects.toThrow("budget");
});

test("an image with no known price counts against the budget in dollars", async () => {
  const painter = await startPainter(() => ({ data: [{ b64_json: PNG }], usage: { output_tokens: 1056 } }));
  const bor = await startPresence({
    config: { providers: { openai: { baseUrl: painter.url } }, budget: { dailyUsd: 0.5 } },
  });
  for (const prompt of ["One", "Two"]) await bor.call(GENERATE, { prompt });
  await expect(bor.call(GENERATE, { prompt: "Three" })).rejects.toThrow("budget.dailyUsd");
  expect(painter.bodies).toHaveLength(2);
});

test.each([
  ["lacks a figure", { output_tokens: 1000 }],
  ["holds text for a figure", { input_tokens: "many", output_tokens: 1000 }],
  ["holds a negative figure", { input_tokens: -1e9, output_tokens: 1000 }],
])("a usage that %s spoils neither the budget nor the later lines", async (_, usage) => {
  const usages = [usage, { input_tokens: 0, output_tokens: 1000 }];
  const painter = await startPainter(() => ({ data: [{ b64_json: PNG }], usage: usages.shift() }));
  const bor = await startPresence({
    config: {
      imageModel: "openai/gpt-image-2",
      providers: { openai: { baseUrl: painter.url } },
      models: { "openai/gpt-image-2": { price: { input: 5, output: 250 } } },
      budget: { dailyUsd: 0.5 },
    },
  });
  for (const prompt of ["One", "Two"]) await bor.call(GENERATE, { prompt });
  await expect(bor.call(GENERATE, { prompt: "Three" })).rejects.toThrow("budget.dailyUsd");
  await bor.restart();
  await expect(bor.call(GENERATE, { prompt: "Three" })).rejects.toThrow("budget.dailyUsd");
  expect((await bor.api("GET", "/api/usage")).total).toMatchObject({ outputTokens: 2000, costUsd: 0.5 });
});
