import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { chromium } from "playwright-core";
import { afterAll, onTestFinished } from "vitest";
import { findProgram } from "../../server/platform/find-program.ts";
import { onCleanup } from "./cleanup.ts";

export const DESKTOP = { viewport: { width: 1280, height: 800 } };
export const PHONE = { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true };

/** Chromium itself logs each refused or dropped request, which tests of errors and restarts cause on purpose. */
const NETWORK_LOG = /^Failed to load resource/;

let launched;

/** One Chromium serves all the tests of a file. */
export function sharedBrowser() {
  launched ??= chromium.launch({
    executablePath: findProgram(["chromium", "chromium-browser", "google-chrome"]),
  });
  return launched;
}

export async function closeSharedBrowser() {
  await (await launched)?.close();
  launched = undefined;
}

if (process.env.VITEST) afterAll(closeSharedBrowser);

/**
 * A browser profile of its own. The test fails if any of its pages throws or logs an error, unless `allowErrors`
 * matches it. Other options go to Playwright's `newContext`.
 */
export async function newProfile({ allowErrors, browser, ...options } = {}) {
  const context = await (browser ?? (await sharedBrowser())).newContext({
    ...DESKTOP,
    reducedMotion: "reduce",
    ...options,
  });
  context.setDefaultTimeout(20_000);
  const errors = [];
  context.on("weberror", (event) => errors.push(event.error().stack || event.error().message));
  context.on("console", (message) => {
    const isMissingAsset = message.text().includes("404") && message.location().url.includes("/shell/");
    if (message.type() === "error" && (isMissingAsset || !NETWORK_LOG.test(message.text())))
      errors.push(message.text());
  });
  onCleanup(() => context.close());
  (process.env.VITEST ? onTestFinished : onCleanup)(() => {
    const unexpected = errors.filter((text) => !allowErrors?.test(text));
    if (unexpected.length > 0) throw new Error(`The browser logged errors:\n${unexpected.join("\n")}`);
  });
  return context;
}

/** A signed-in page. With `onboarding` it is a first visit, which a presence without a model greets. */
export async function openShell(bor, { onboarding, ...options } = {}) {
  const storageState = {
    cookies: [],
    origins: [{ origin: bor.url, localStorage: [{ name: "bor.onboarding", value: "done" }] }],
  };
  const page = await (await newProfile({ ...(!onboarding && { storageState }), ...options })).newPage();
  await page.goto((await bor.api("POST", "/api/sign-in-link", {})).url);
  await page.locator(".desktop, .onboarding").waitFor();
  return page;
}

/** Opens a system app by its title, and gives its window. */
export async function openApp(page, title) {
  await page.getByRole("button", { name: "System apps" }).click();
  await page.getByRole("menuitem", { name: title, exact: true }).click();
  return page.getByRole("dialog", { name: title, exact: true });
}

/** Opens a section of Settings by its title, and gives its pane. */
export async function openSettings(page, title) {
  const settings = await openApp(page, "Settings");
  await settings.getByRole("navigation").getByRole("button", { name: title, exact: true }).click();
  return settings.locator(".settings-pane");
}

export async function sendMessage(page, text) {
  await page.getByRole("textbox", { name: "Message", exact: true }).fill(text);
  await page.getByRole("button", { name: "Send", exact: true }).click();
}

/**
 * What axe-core rates serious or critical on the page as it is now, one line each. `within` is a selector, and
 * `only` a list of axe's rules.
 */
export async function accessibilityFaults(page, { within = "html", only } = {}) {
  if (!(await page.evaluate("window.axe !== undefined"))) {
    await page.evaluate(readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8"));
  }
  const options = { iframes: false, preload: false, resultTypes: ["violations"], runOnly: only };
  const violations = await page.evaluate(async (args) => (await window.axe.run(...args)).violations, [within, options]);
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map(({ target, failureSummary }) => `${id} at ${target}: ${failureSummary}`));
}

export const button = (within, name) => within.getByRole("button", { name, exact: true });
