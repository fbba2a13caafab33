// Times what a page does. It is watched by CSS selectors alone, since Playwright's own locators make long tasks there.
import assert from "node:assert/strict";
import { sharedBrowser } from "../../support/browser.ts";

const MAX_TASK_MS = 50;

/** Runs in the page: when the frame that first holds the element, ending in that text, has been drawn. */
function whenDrawn(selector, ending = "") {
  return new Promise((resolve) => {
    const check = () =>
      document.querySelector(selector)?.textContent.trimEnd().endsWith(ending)
        ? setTimeout(() => resolve(performance.now()))
        : requestAnimationFrame(check);
    requestAnimationFrame(check);
  });
}
// tsx names functions through a helper that a page lacks.
export const DEFINE_WHEN_DRAWN = `window.__name = (value) => value; window.whenDrawn = ${whenDrawn.toString()};`;

export async function drawn(page, selector, ending) {
  const found = page.evaluate(`${DEFINE_WHEN_DRAWN} whenDrawn(...${JSON.stringify([selector, ending ?? ""])})`);
  await Promise.race([found, rejectsAfter(30_000, `${selector} was never drawn.`)]);
}

const rejectsAfter = (ms, message) => new Promise((_, reject) => setTimeout(reject, ms, new Error(message)).unref());

/** Runs in the page: once some frames in a row have changed nothing. */
async function whenStill() {
  let stillFrames = 0;
  const observer = new MutationObserver(() => (stillFrames = 0));
  observer.observe(document.body, { subtree: true, childList: true });
  while (stillFrames++ < 5) await new Promise(requestAnimationFrame);
  observer.disconnect();
}

export const still = (page) => page.evaluate(whenStill);

/** A row for the longest task on the page's main thread, from Chromium's own trace, during and after `act`. */
export async function longestTask(page, name, act) {
  const browser = await sharedBrowser();
  await browser.startTracing(page, { categories: ["toplevel"] });
  await act();
  await still(page);
  const { traceEvents } = JSON.parse(await browser.stopTracing());
  const mainThreads = new Set(traceEvents.filter(({ args }) => args?.name === "CrRendererMain").map(({ tid }) => tid));
  const tasks = traceEvents.filter(
    ({ name: kind, tid, dur }) => dur && kind.endsWith("RunTask") && mainThreads.has(tid),
  );
  assert(tasks.length > 5, "The trace holds the page's tasks.");
  const longest = (key) => [tasks.reduce((most, task) => Math.max(most, task[key] ?? 0), 0) / 1000];
  return {
    name: `longest task: ${name}`,
    unit: "ms",
    samples: longest("dur"),
    beside: { "processor time": longest("tdur") },
    max: MAX_TASK_MS,
  };
}
