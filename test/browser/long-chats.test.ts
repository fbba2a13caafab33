import { expect, test } from "vitest";
import { button, openShell, sendMessage } from "../support/browser.ts";
import { calls, says, startPresence } from "../support/presence.ts";

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const topOf = async (locator) => Math.round((await locator.boundingBox()).y);
const bubble = (page, text) => page.locator(".bubble").getByText(text, { exact: true });

async function openHit(page, words) {
  await page.keyboard.press("Control+k");
  await page.getByRole("combobox", { name: "Search" }).fill(words);
  await page.getByRole("option", { name: words }).click();
}

test("a long stored reply is drawn whole, a part in each frame, with the links that its end defines", async () => {
  const reply = `${times(1500, (n) => `- Item **${n}** in [the list][1]\n`).join("")}\n[1]: https://example.com/`;
  const bor = await startPresence({ model: [says(reply)] });
  await bor.chat("List them", { chatId: "list" });
  const page = await openShell(bor);
  await page.evaluate(() => {
    window.itemCounts = [];
    const note = () => window.itemCounts.push(document.querySelectorAll(".markdown li").length);
    new MutationObserver(note).observe(document.body, { subtree: true, childList: true });
    location.hash = "chat=list";
  });
  await expect.poll(() => page.locator(".markdown a[href='https://example.com/']").count()).toBe(1500);
  expect(await page.locator(".markdown li").allTextContents()).toEqual(times(1500, (n) => `Item ${n} in the list`));
  const counts = await page.evaluate("itemCounts");
  expect(Math.max(...counts.map((count, index) => count - (counts[index - 1] ?? 0)))).toBeLessThan(200);
});

test("a hit far back opens with few turns, and the reader's place holds while more are drawn on either side", async () => {
  const bor = await startPresence({ model: () => says(times(150, (n) => `Line ${n}`).join("\n\n")) });
  for (let turn = 0; turn < 60; turn++) await bor.chat(turn === 30 ? "Quince" : `Message ${turn}`, { chatId: "long" });
  const page = await openShell(bor);
  const scroller = page.getByRole("region", { name: "Conversation" });
  const drawnThrough = (text) => page.locator(".turn", { hasText: text }).getByText("Line 149").waitFor();
  await openHit(page, "Quince");
  await drawnThrough("Message 19");
  await expect.poll(async () => (await topOf(bubble(page, "Quince"))) - (await topOf(scroller))).toBe(16);
  expect(await page.locator(".turn").count()).toBe(24);

  await scroller.evaluate((element) => element.scrollTo(0, 0));
  await drawnThrough("Message 7");
  await expect.poll(() => topOf(bubble(page, "Message 19"))).toSatisfy((top) => top > 52 && top < 150);

  await button(page, "Show later messages").dispatchEvent("click");
  await drawnThrough("Message 54");
  await button(page, "Go to the latest").click();
  await drawnThrough("Message 48");
  await expect.poll(() => topOf(button(page, "Regenerate"))).toSatisfy((top) => top > 400 && top < 800);
  await sendMessage(page, "Medlar");
  await drawnThrough("Medlar");
  await sendMessage(page, "And on");
  await drawnThrough("And on");
  await openHit(page, "Medlar");
  await expect.poll(async () => (await topOf(bubble(page, "Medlar"))) - (await topOf(scroller))).toBe(16);
});

test("a long diff shows its start, and the rest on a click", async () => {
  const write = calls("write_file", { path: "a.txt", content: times(100, (n) => `new ${n}\n`).join("") });
  const page = await openShell(
    await startPresence({ model: [write, says("Done.")], files: { "files/a.txt": "old\n" } }),
  );
  await sendMessage(page, "Write");
  await button(page, "Show 41 more lines").click();
  await expect.poll(() => page.locator(".diff ins").allTextContents()).toEqual(times(100, (n) => `new ${n}`));
});
