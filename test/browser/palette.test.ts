import { expect, test } from "vitest";
import { openShell } from "../support/browser.ts";
import { startWithSurfaces } from "../support/surfaces.ts";

test("the palette finds an app, a setting and a file, and says when nothing matches", async () => {
  const bor = await startWithSurfaces({ files: { "files/trips/Lisbon plan.md": "Take tram 28." } });
  await bor.create({ name: "Café tally" });
  const page = await openShell(bor);
  async function find(query) {
    await page.getByRole("button", { name: "Search", exact: true }).click();
    await page.getByRole("combobox", { name: "Search" }).fill(query);
  }
  for (const [query, option, shown] of [
    ["cafe", /Café tally/, page.getByRole("dialog", { name: "Café tally" })],
    ["revoke", /Grants/, page.getByText("Nothing is granted")],
    ["plan lisbon", /Lisbon plan\.md/, page.getByText("Take tram 28.")],
  ]) {
    await find(query);
    await page.getByRole("option", { name: option }).click();
    await shown.waitFor();
  }
  await find("zzzz");
  await page.getByText("Nothing matches").waitFor();
  expect(await page.getByRole("option").count()).toBe(0);
});

test("results that arrive late do not move the choice, and Enter that ends a composition picks nothing", async () => {
  const page = await openShell(await startWithSurfaces({ files: { "files/settings.txt": "" } }));
  const held = new Promise((resolve) => page.route("**/api/files?*", resolve));
  const field = page.getByRole("combobox", { name: "Search" });
  const chosen = () => page.getByRole("option", { selected: true }).textContent();
  await page.keyboard.press("Control+k");
  await field.fill("settings");
  await field.press("ArrowDown");
  const second = await chosen();
  await (await held).continue();
  await page.getByRole("option", { name: /settings\.txt/ }).waitFor();
  await field.dispatchEvent("keydown", { key: "Enter", isComposing: true });
  expect(await chosen()).toBe(second);
});
