import { expect, test } from "vitest";
import { accessibilityFaults, button, openSettings, openShell, sendMessage } from "../support/browser.ts";
import { says, startModel } from "../support/model.ts";
import { startPresence } from "../support/presence.ts";

test("onboarding refuses a wrong key, stores nothing until a model is chosen, and then the chat works", async () => {
  const model = await startModel([says("Hello there.")], {
    protocol: "anthropic",
    apiKey: "the-right-key",
    models: ["one", "two"],
  });
  const bor = await startPresence();
  const page = await openShell(bor, { onboarding: true });
  await page.getByRole("radio", { name: "Other" }).check();
  await page.getByLabel("Address").fill(model.baseUrl);
  await page.getByLabel("Protocol").selectOption("anthropic");
  await page.getByLabel("API key").fill("a-wrong-key");
  await button(page, "Connect").click();
  expect(await page.getByRole("alert").filter({ hasText: "did not accept the API key" }).textContent()).not.toContain(
    "a-wrong-key",
  );
  expect(await accessibilityFaults(page)).toEqual([]);

  await page.getByLabel("API key").fill("the-right-key");
  await button(page, "Connect").click();
  await page.getByLabel("Model", { exact: true }).selectOption("custom/two");
  expect(bor.read("secrets.json")).not.toContain("the-right-key");
  await button(page, "Use this model").click();
  await button(page, "Continue").click();
  await button(page, "Start").click();
  await sendMessage(page, "Hi");
  await page.getByText("Hello there.").first().waitFor();
  expect(model.requests[0].model).toBe("two");
  expect(bor.read("config.json")).not.toContain("the-right-key");
});

test("a chat gets a model of its own, and Settings change the effort, the fallbacks, the budget and the providers", async () => {
  const model = await startModel(() => ({ text: "Sure.", usage: { input: 1000, output: 500 } }), {
    models: ["small", "large"],
  });
  const providers = { mine: { baseUrl: model.baseUrl, apiKeyEnv: "MINE" } };
  const config = { model: "mine/small", providers, models: { "mine/large": { price: { input: 100, output: 200 } } } };
  const bor = await startPresence({ config, files: { "secrets.json": { MINE: "a-stored-key" } } });
  const saved = () => JSON.parse(bor.read("config.json"));
  const page = await openShell(bor);
  await sendMessage(page, "Plan my week");
  await page.getByText("price unknown").waitFor();
  await button(page, "small").click();
  await page.getByLabel("Search models").fill("lar");
  await page.getByRole("option", { name: /mine\/large/ }).waitFor();
  expect(await accessibilityFaults(page)).toEqual([]);
  await page.keyboard.press("Enter");
  await button(page, "large").waitFor();
  await sendMessage(page, "Again");
  await expect.poll(() => model.requests.map((body) => body.model)).toEqual(["small", "large"]);

  const settings = await openSettings(page, "Usage and budgets");
  await settings.getByText("$0.20 of $10.00").waitFor();
  await settings.getByText("have no known price").waitFor();
  await settings.getByRole("radio", { name: "Chats" }).check();
  await settings.getByText("Plan my week").waitFor();
  await settings.getByLabel("US dollars a day").fill("2.5");
  await button(settings, "Save").click();
  await settings.getByText("$0.20 of $2.50").waitFor();
  expect(await accessibilityFaults(page)).toEqual([]);

  await button(page.getByRole("navigation", { name: "Settings" }), "Models").click();
  await settings.getByRole("radio", { name: "High" }).check();
  await button(settings, "Add a fallback").click();
  await page.getByRole("option", { name: /mine\/large/ }).click();
  await expect
    .poll(saved)
    .toMatchObject({ model: "mine/small", reasoningEffort: "high", fallbackModels: ["mine/large"] });
  expect(await accessibilityFaults(page)).toEqual([]);
  await button(settings, "Remove mine").click();
  await button(page.getByRole("dialog", { name: "Remove mine?" }), "Remove").click();
  await settings.getByRole("radio", { name: "Anthropic" }).waitFor();
  expect([saved().model, saved().fallbackModels, bor.read("secrets.json").includes("a-stored-key")]).toEqual([
    undefined,
    [],
    false,
  ]);
});
