import { expect, test } from "vitest";
import { openApp, openShell, PHONE } from "../support/browser.ts";
import { says } from "../support/model.ts";
import { startPresence } from "../support/presence.ts";

const savedWindows = async (bor) => (await bor.api("GET", "/api/system-apps")).windows;
const focused = (page) => page.evaluate(() => document.activeElement.ariaLabel);

async function drag(page, from, to) {
  await page.mouse.move(from.x, from.y);
  await page.mouse.down();
  await page.mouse.move(to.x, to.y, { steps: 3 });
  await page.mouse.up();
}

test("a window moves, resizes, snaps and minimises, and is the same after a reload and in another browser", async () => {
  const bor = await startPresence({ model: [] });
  const page = await openShell(bor);
  const window = await openApp(page, "All chats");
  const box = () => window.boundingBox();
  const first = await box();
  await drag(page, { x: first.x + 200, y: first.y + 20 }, { x: first.x + 150, y: first.y + 50 });
  const moved = { ...first, x: first.x - 50, y: first.y + 30 };
  await expect.poll(box).toEqual(moved);
  const corner = { x: moved.x + moved.width - 2, y: moved.y + moved.height - 2 };
  await drag(page, corner, { x: corner.x - 100, y: corner.y - 60 });
  const resized = { ...moved, width: moved.width - 100, height: moved.height - 60 };
  await expect.poll(() => savedWindows(bor)).toMatchObject([{ width: resized.width }]);
  await page.reload();
  await expect.poll(box).toEqual(resized);

  await drag(page, { x: resized.x + 200, y: resized.y + 20 }, { x: 1275, y: 300 });
  await expect.poll(() => savedWindows(bor)).toMatchObject([{ snap: "right" }]);
  const composer = await page.locator(".composer").boundingBox();
  expect(composer.x + composer.width).toBeLessThan((await box()).x);

  const elsewhere = (await openShell(bor)).getByRole("dialog", { name: "All chats" });
  await elsewhere.waitFor();
  await window.getByRole("searchbox").fill("kept");
  await window.getByRole("button", { name: "Minimise" }).click();
  await elsewhere.waitFor({ state: "hidden" });
  await page.getByRole("navigation", { name: "Dock" }).getByRole("button", { name: "All chats" }).click();
  expect(await window.getByRole("searchbox").inputValue()).toBe("kept");
  await window.getByRole("button", { name: "Close window" }).click();
  await expect.poll(() => savedWindows(bor)).toEqual([]);
});

test("the keyboard alone opens, moves, docks and closes a window, and finds a chat", async () => {
  const bor = await startPresence({ model: [says("Try the quince jelly.")] });
  await bor.chat("Preserves");
  const page = await openShell(bor);
  await expect.poll(() => focused(page)).toBe("Message");
  await page.keyboard.press("Control+k");
  await page.keyboard.type("all cha\n");
  const window = page.getByRole("dialog", { name: "All chats" });
  await expect.poll(() => focused(page)).toBe("All chats");
  const before = await window.boundingBox();
  for (const key of ["Tab", "ArrowLeft", "Shift+ArrowUp"]) await page.keyboard.press(key);
  expect(await window.boundingBox()).toEqual({ ...before, x: before.x - 24, height: before.height - 24 });
  for (const key of ["Tab", "Enter", "ArrowUp", "Enter", "Tab", "Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  await expect
    .poll(() => bor.api("GET", "/api/system-apps"))
    .toEqual({ windows: [], dock: [{ id: "system:history", docked: true }] });
  expect(await focused(page)).toBe("Message");

  await page.keyboard.press("Control+k");
  await page.keyboard.type("quince");
  await page.getByRole("option", { name: /Preserves/ }).waitFor();
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { name: "Preserves" }).waitFor();
});

test("windows still open when the layout file is damaged, and a view that fails to load recovers", async () => {
  const bor = await startPresence({ model: [], files: { "layout.json": "{oops" } });
  const page = await openShell(bor);
  await page.route("**/shell/history-app-*", (route) => route.abort(), { times: 1 });
  const window = await openApp(page, "All chats");
  await page.getByText(/The layout was not saved.*layout\.json/).waitFor();
  await Promise.all([page.waitForEvent("load"), window.getByRole("button", { name: "Try again" }).click()]);
  await (await openApp(page, "All chats")).getByText("No chats yet").waitFor();
});

test("a phone shows one window at a time, and neither covers nor is covered by a desktop's", async () => {
  const bor = await startPresence({ model: [says("Hi.")] });
  await bor.chat("An earlier chat");
  const desktop = await openShell(bor);
  await openApp(desktop, "All chats");
  await expect.poll(() => savedWindows(bor)).toHaveLength(1);
  const phone = await openShell(bor, PHONE);
  await phone.getByRole("button", { name: "Show the sidebar" }).tap();
  await phone.getByRole("link", { name: "An earlier chat" }).tap();
  await phone.getByText("Hi.").waitFor();

  const settings = await openApp(phone, "Settings");
  expect(await settings.boundingBox()).toMatchObject({ x: 0, y: 0, width: 390 });
  await expect.poll(() => savedWindows(bor)).toMatchObject([{ minimised: false }, { minimised: true }]);
  await phone.reload();
  await settings.waitFor();
  await phone.getByRole("button", { name: "Chat", exact: true }).tap();
  await phone.getByText("Hi.").waitFor();
  expect(await phone.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
});

test("the browser reads the web app's manifest without a fault, and finds its icon", async () => {
  const bor = await startPresence({ model: [] });
  const page = await openShell(bor, PHONE);
  const { errors, data } = await (await page.context().newCDPSession(page)).send("Page.getAppManifest");
  const { display, icons } = JSON.parse(data);
  expect({ errors, display }).toEqual({ errors: [], display: "standalone" });
  const icon = Buffer.from(await (await fetch(bor.url + icons[0].src)).arrayBuffer());
  expect(`${icon.readUInt32BE(16)}x${icon.readUInt32BE(20)}`).toBe(icons[0].sizes);
});

test("opening a chat puts away a window that covers it, and deleting one does not", async () => {
  const bor = await startPresence({ model: () => says("Noted.") });
  for (const chatId of ["kept", "gone"]) await bor.chat(`To be ${chatId}`, { chatId });
  const page = await openShell(bor);
  await page.getByRole("link", { name: "To be gone" }).click();
  const window = await openApp(page, "Settings");
  await window.getByRole("button", { name: "Maximise" }).click();
  await bor.api("DELETE", "/api/chats/gone");
  await page.locator(".home").waitFor({ state: "attached" });
  expect(await window.isVisible()).toBe(true);
  await page.getByRole("link", { name: "To be kept" }).click();
  await page.getByText("Noted.").waitFor();
  await expect.poll(() => savedWindows(bor)).toMatchObject([{ snap: "full", minimised: true }]);
});
