// One turn of 80 real tool calls with long inputs and outputs.
import assert from "node:assert/strict";
import { openShell } from "../../support/browser.ts";
import { says, startPresence } from "../../support/presence.ts";
import { prose, times } from "../wide/well-used.ts";
import { drawn, longestTask } from "./trace.ts";

const source = (lines) => times(lines, (n) => `const v${n} = add(${n}, "${prose(3)}"); // ${prose(4)}\n`).join("");

const round = (n) => [
  { calls: [{ name: "write_file", input: { path: `src/${n}.js`, content: source(400) } }] },
  {
    text: `${prose(40)}.`,
    calls: [
      { name: "read_file", input: { path: `src/${n}.js` } },
      { name: "write_file", input: { path: `src/${n}.js`, content: source(300) } },
      { name: "execute_command", input: { command: `for n in $(seq 10); do cat src/${n}.js; sleep 0.01; done` } },
    ],
  },
];

export async function busyTurn() {
  const config = { models: { "mock/test": { contextTokens: 10_000_000 } }, budget: { dailyTokens: 1e12 } };
  const bor = await startPresence({ model: [...times(20, round).flat(), says("The end.")], config });
  const page = await openShell(bor, { reducedMotion: "no-preference" });
  const ended = () => drawn(page, ".turn > .markdown:has(+ .turn-tools)", "The end.");
  await page.getByText("Ready to use").waitFor();
  await page.keyboard.insertText("Write it all");
  const live = await longestTask(page, "a turn makes 80 tool calls", () => page.keyboard.press("Enter").then(ended));
  const { hash } = new URL(page.url());
  await page.goto(bor.url);
  await page.getByText("Ready to use").waitFor();
  const stored = await longestTask(page, "a stored turn of 80 tool calls opens", async () => {
    await page.evaluate(`location.hash = "${hash}"`);
    await ended();
    await drawn(page, ".diff");
  });
  assert.equal(await page.locator(".tool[data-status=done]").count(), 80);
  await page.context().close();
  return [live, stored];
}
