import { expect, test } from "vitest";
import { manualClock } from "../../support/clock.ts";
import { calls, says, startModel } from "../../support/model.ts";
import { startPresence } from "../../support/presence.ts";

const PRICED = { models: { "mock/test": { price: { input: 2, output: 10 } } } };
const costs = (input, output, step = says("Done.")) => ({ ...step, usage: { input, output } });
const line = (at, fields) =>
  `${JSON.stringify({ at, model: "mock/test", inputTokens: 90, outputTokens: 10, costUsd: 1, ...fields })}\n`;

test("tokens and cost are booked to the turn, chat, surface, model and day, and outlive kill -9", async () => {
  const script = [
    costs(1000, 100, calls("list_files")),
    costs(2000, 200),
    costs(500, 50),
    { ...says("Hi"), usage: { input: 10, output: 1, cost: 0.5 } },
  ];
  const bor = await startPresence({ model: script, config: PRICED });
  const { done, chatId, turnId } = await bor.chat("Go");
  expect(done.usage).toEqual({ inputTokens: 3000, outputTokens: 300, costUsd: expect.closeTo(0.009, 9) });
  await bor.call("bos://compute/llm/ask", { prompt: "Hi", surfaceId: "app-notes" });
  expect((await bor.chat("Again")).done.usage.costUsd).toBe(0.5);
  await bor.restart("SIGKILL");

  const usage = await bor.api("GET", "/api/usage");
  expect(usage).toMatchObject({
    budget: { dailyUsd: 10, dailyTokens: 20_000_000 },
    total: { requests: 4, inputTokens: 3510, outputTokens: 351, costUsd: expect.closeTo(0.5105, 9) },
    models: [{ id: "mock/test", requests: 4 }],
    surfaces: [{ id: "app-notes", costUsd: 0.0015 }],
    chats: [{ costUsd: 0.5 }, { id: chatId, requests: 2 }],
    turns: [{ requests: 1 }, { id: turnId, inputTokens: 3000 }],
  });
  expect(usage.days).toHaveLength(30);
  expect((await bor.api("GET", `/api/usage?chatId=${chatId}&days=2`)).total.requests).toBe(2);
});

test("the budget in dollars ends a turn between its steps, spares a free model, and can be raised", async () => {
  const local = await startModel(() => says("Free."), { protocol: "ollama" });
  const config = { ...PRICED, budget: { dailyUsd: 0.01 }, providers: { ollama: { baseUrl: local.baseUrl } } };
  const bor = await startPresence({ model: [costs(1000, 1000, calls("list_files")), says("Again.")], config });
  const { done, results, chatId } = await bor.chat("Go");
  expect(done).toMatchObject({
    reason: "budget",
    error: { message: expect.stringContaining("$0.01 (budget.dailyUsd)") },
  });
  expect([results.length, bor.model.requests.length]).toEqual([1, 1]);
  await expect(bor.call("bos://compute/llm/ask", { prompt: "Hi" })).rejects.toMatchObject({ status: 429 });
  expect(await bor.chat("Hi", { model: "ollama/test" })).toMatchObject({
    text: "Free.",
    done: { usage: { costUsd: 0 } },
  });
  await bor.api("PATCH", "/api/config", { budget: { dailyUsd: 1 } });
  expect((await bor.chat("Go on", { chatId })).text).toBe("Again.");
});

test("with no price and no reported usage, the cost is unknown and the token budget still holds", async () => {
  const bor = await startPresence({ model: () => costs(0, 0), config: { budget: { dailyTokens: 50 } } });
  expect((await bor.chat("Hi")).done).toMatchObject({ reason: "answered", usage: { costUsd: null } });
  const { today } = await bor.api("GET", "/api/usage");
  expect(today).toMatchObject({ costUsd: null, unpricedTokens: today.inputTokens + today.outputTokens });
  expect((await bor.chat("Hi")).done.reason).toBe("budget");
});

test("a day is the owner's own, and a damaged line costs only itself", async () => {
  const clock = manualClock("2027-01-04T10:00:00Z");
  const files = {
    "usage/2027-01-03.jsonl":
      line("2027-01-03T10:59:00.000Z", { costUsd: 50 }) + line("2027-01-03T11:00:00.000Z", { jobId: "job-1" }),
    "usage/2027-01-04.jsonl": `{oops\n${line("2027-01-04T09:00:00.000Z", { costUsd: null })}{"torn`,
  };
  const config = { timeZone: "Pacific/Auckland", budget: { dailyTokens: 200 } };
  const bor = await startPresence({ model: () => says("Hi"), clock, config, files });
  const ask = () => bor.call("bos://compute/llm/ask", { prompt: "Hi" });
  expect(await bor.api("GET", "/api/usage?days=2")).toMatchObject({
    days: [
      { day: "2027-01-03", costUsd: 50 },
      { day: "2027-01-04", costUsd: 1, unpricedTokens: 100 },
    ],
    jobs: [{ id: "job-1", costUsd: 1 }],
  });
  expect(bor.output.stderr).toMatch(/2027-01-04\.jsonl is damaged/);
  await expect(ask()).rejects.toThrow("200 tokens");
  await clock.advance(3_600_000);
  expect(await ask()).toEqual({ text: "Hi" });
  expect((await bor.api("GET", "/api/usage")).today.requests).toBe(1);
});

test("a start goes by each day's last line, and counts the lines themselves only near the limit", async () => {
  const earlier = new Date(Date.now() - 86_400_000).toISOString();
  const files = {
    [`usage/${earlier.slice(0, 10)}.jsonl`]: `{oops\n${line(earlier, { daySoFar: { tokens: 100, usd: 1 } })}`,
  };
  const config = { timeZone: "UTC", budget: { dailyTokens: 250 } };
  const bor = await startPresence({ model: () => costs(90, 10), config, files });
  const askAfterRestart = async () => {
    await bor.restart();
    return await bor.call("bos://compute/llm/ask", { prompt: "Hi" });
  };
  await askAfterRestart();
  await askAfterRestart();
  expect(bor.output.stderr).not.toContain("damaged");
  expect(await askAfterRestart()).toEqual({ text: "Done." });
  expect(bor.output.stderr).toContain("damaged");
  await expect(askAfterRestart()).rejects.toThrow("250 tokens");
});
