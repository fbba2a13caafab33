import assert from "node:assert/strict";
import { closeSharedBrowser, newProfile, openShell } from "../support/browser.ts";
import { onCleanup } from "../support/cleanup.ts";
import { startPresence } from "../support/presence.ts";
import { busyTurn } from "./shell/busy-turn.ts";
import { largeLists } from "./shell/large-lists.ts";
import { longReplies, SECTION } from "./shell/replies.ts";
import { DEFINE_WHEN_DRAWN, drawn, longestTask } from "./shell/trace.ts";

const RUNS = 5;

async function firstLoad(bor) {
  const [kilobytes, times] = [[], []];
  for (let run = 0; run < RUNS; run++) {
    const page = await (await newProfile()).newPage();
    await page.addInitScript(`${DEFINE_WHEN_DRAWN} window.usable = whenDrawn(".composer textarea");`);
    await page.goto((await bor.api("POST", "/api/sign-in-link", {})).url);
    times.push(await page.evaluate("usable"));
    await page.waitForFunction(() => !document.querySelector(".loading"));
    const sizes = await page.evaluate(() => performance.getEntries().map((entry) => entry.encodedBodySize ?? 0));
    kilobytes.push(sizes.reduce((sum, size) => sum + size) / 1000);
    await page.context().close();
  }
  return [
    { name: "first load, compressed, with the home's sections", unit: "KB", samples: kilobytes, max: 100 },
    { name: "sign-in link to a usable home, empty cache", unit: "ms", samples: times, max: 300 },
  ];
}

function longChat(turns) {
  const at = "2027-01-01T10:00:00.000Z";
  const usage = { inputTokens: 900, outputTokens: 80, costUsd: 0.004 };
  const entries = Array.from({ length: turns }, (_, turn) => [
    {
      type: "user",
      id: `u${turn}`,
      turnId: `t${turn}`,
      at,
      text: `Question ${turn}`,
      actor: "main",
      from: "client@api",
      byOwner: true,
    },
    { type: "assistant", id: `a${turn}`, turnId: `t${turn}`, at, text: SECTION, usage },
    { type: "end", turnId: `t${turn}`, at, reason: "answered", usage },
  ]).flat();
  return [{ type: "header", title: "Long", actor: "main", createdAt: at }, ...entries]
    .map((entry) => `${JSON.stringify(entry)}\n`)
    .join("");
}

async function openLongChat(bor) {
  const page = await openShell(bor);
  const samples = [];
  await page.evaluate(DEFINE_WHEN_DRAWN);
  for (let run = 0; run < RUNS; run++) {
    await page.getByRole("button", { name: "New chat" }).click();
    await page.locator(".home").waitFor();
    samples.push(
      await page.evaluate(
        `(async (start) => { location.hash = "chat=long"; return (await whenDrawn(".turn[data-last] table")) - start; })(performance.now())`,
      ),
    );
    assert.equal(await page.locator(".bubble").last().textContent(), "Question 999");
  }
  await page.getByRole("button", { name: "New chat" }).click();
  await page.keyboard.press("Control+k");
  await page.keyboard.insertText("Question 17");
  await drawn(page, ".palette li .hint", "Question 17");
  const found = await longestTask(page, "a search hit opens, near the start of 2,000 messages", async () => {
    await page.keyboard.press("Enter");
    await drawn(page, ".turn table");
  });
  await page.context().close();
  return [{ name: "open a chat of 2,000 messages", unit: "ms", samples, max: 300 }, found];
}

export default async function shell() {
  onCleanup(closeSharedBrowser);
  const bor = await startPresence({ model: [], files: { "chats/long.jsonl": longChat(1000) } });
  return [
    ...(await firstLoad(bor)),
    ...(await openLongChat(bor)),
    ...(await longReplies()),
    ...(await busyTurn()),
    ...(await largeLists()),
  ];
}
