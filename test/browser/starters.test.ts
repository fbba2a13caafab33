import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { accessibilityFaults, openShell } from "../support/browser.ts";
import { PROJECT_ROOT } from "../support/cli.ts";
import { showApp } from "../support/surface-frames.ts";
import { startWithSurfaces } from "../support/surfaces.ts";

/** Opens a surface's window in the shell, and gives its frame. */
async function open(bor, id) {
  const page = await openShell(bor, { locale: "en-GB", timezoneId: "UTC" });
  await expect
    .poll(async () => (await bor.call("bos://surfaces/library/launch", { id })) && page.frames().length)
    .toBe(2);
  return { page, app: page.frames()[1] };
}

async function openStarter(id) {
  const bor = await startWithSurfaces();
  await bor.call("bos://surfaces/starters/install", { id });
  return { bor, state: () => bor.stateOf(id), ...(await open(bor, id)) };
}

const press = (app, name) => app.getByRole("button", { name, exact: true }).click();
const today = () => new Date().toISOString().slice(0, 10);

test("habits: add, tick, see a change from outside, delete and undo, and start again from {}", async () => {
  const { bor, app, state } = await openStarter("app-habits");
  await press(app, "Read");
  await press(app, "Read, today");
  await expect.poll(state).toEqual({ habits: [{ name: "Read", done: { [today()]: true } }] });
  const yesterday = new Date(Date.now() - 86_400_000).toISOString().slice(0, 10);
  await bor.patch("app-habits", [{ op: "add", path: `/habits/0/done/${yesterday}`, value: true }]);
  await app.getByText("2 days in a row").waitFor();
  expect(await accessibilityFaults(app)).toEqual([]);

  await app.getByText("2 days in a row").click();
  await press(app, "Delete");
  await app.getByText("Start with one small thing").waitFor();
  await press(app, "Undo");
  await app.getByText("2 days in a row").waitFor();

  await bor.api("DELETE", "/api/widgets/app-habits/state");
  await press(app, "In bed by 11");
  await expect.poll(state).toEqual({ habits: [{ name: "In bed by 11", done: {} }] });
});

test("spending: an import is previewed and adds nothing twice, and the export is safe in a spreadsheet", async () => {
  const { page, app, state } = await openStarter("app-spending");
  await app.getByPlaceholder("0.00").fill("12.50");
  await app.getByPlaceholder("What for?").fill("=1+1");
  await press(app, "Add");
  await expect.poll(() => app.locator("#total").textContent()).toBe("£12.50");

  const upload = (buffer) => app.locator("#file").setInputFiles({ name: "bank.csv", mimeType: "text/csv", buffer });
  await upload(
    Buffer.from("Datum;Empfänger;Betrag\r\n01/02/2026;Café;-1.204,50\r\n03/02/2026;Lohn;900,00\r\n", "latin1"),
  );
  await app.getByText("not UTF-8 text").waitFor();
  await app.getByLabel("Encoding").selectOption("Western (Windows)");
  await app.getByText("Choose the order of dates").waitFor();
  await app.getByLabel("Order of dates").selectOption("Day first");
  await app.getByText("1 new expense, £1,204.50 · 1 left out as not spending").waitFor();
  expect((await state()).expenses).toHaveLength(1);
  expect(await accessibilityFaults(app)).toEqual([]);
  await press(app, "Import 1 expense");
  await expect
    .poll(async () => (await state()).expenses[1])
    .toMatchObject({ date: "2026-02-01", amount: 1204.5, note: "Café" });
  await app.getByText("February 2026").waitFor();
  expect(await accessibilityFaults(app)).toEqual([]);

  const [download] = await Promise.all([page.waitForEvent("download"), press(app, "Export")]);
  const exported = readFileSync(await download.path());
  expect(exported.toString()).toBe(
    `\ufeffDate,Amount,What for,Category\r\n2026-02-01,1204.5,Café,Other\r\n${today()},12.5,'=1+1,Other\r\n`,
  );
  await upload(exported);
  await app.getByText("0 new expenses, £0.00 · 2 already here").waitFor();
});

test("notes: typing survives another writer, and Markdown stays text", async () => {
  const { bor, app, state } = await openStarter("app-notes");
  await press(app, "New");
  const text = "# Crème\n\n<img src=x onerror=alert(1)> **now**\n\n- [ ] Oats";
  await Promise.all([
    app.getByRole("textbox", { name: "Note" }).pressSequentially(text),
    bor.patch("app-notes", [{ op: "add", path: "/notes/other", value: { text: "From the chat" } }]),
  ]);
  await expect
    .poll(async () => new Set(Object.values((await state()).notes).map((note) => note.text)))
    .toEqual(new Set([text, "From the chat"]));
  await press(app, "Read");
  expect(await app.locator("#reading p").first().innerHTML()).toBe(
    "&lt;img src=x onerror=alert(1)&gt; <strong>now</strong>",
  );
  expect(await accessibilityFaults(app)).toEqual([]);
  await app.getByRole("checkbox", { name: "Oats" }).check();
  await expect.poll(async () => JSON.stringify(await state())).toContain("- [x] Oats");
  await app.locator("#back").dispatchEvent("click");
  await app.getByRole("searchbox").fill("creme");
  expect(await app.locator("#list button").count()).toBe(1);
});

test("focus timer: it runs from the state, and a finished round counts once", async () => {
  const { bor, app, state } = await openStarter("widget-focus");
  await press(app, "Start");
  await press(app, "Pause");
  await expect.poll(state).toEqual({ timer: { mode: "focus", secondsLeft: expect.any(Number) } });
  await bor.patch("widget-focus", [
    { op: "add", path: "/timer", value: { mode: "focus", endsAt: new Date().toISOString() } },
  ]);
  await app.getByText("1 round today").waitFor();
  expect([await app.getByRole("timer").textContent(), await accessibilityFaults(app)]).toEqual(["5:00", []]);
  await expect
    .poll(async () => (await bor.api("GET", "/api/notifications")).notifications.map(({ title }) => title))
    .toEqual(["Round done. Time for a break."]);
});

test("the guide's example works, its icons exist, and charts give their values to the keyboard and to a screen reader", async () => {
  const bor = await startWithSurfaces();
  const guide = await bor.call("bos://surfaces/guide/read");
  expect(guide).toBe(readFileSync(join(PROJECT_ROOT, "surfaces/guide.md"), "utf8"));
  const id = await bor.create({ html: /```html\n([^]*?)```/.exec(guide)[1] });
  const { app } = await open(bor, id);
  await app.getByLabel("Title").fill("<b>Emma</b>");
  await press(app, "Add");
  await press(app, "Remove <b>Emma</b>");
  await app.getByText("No books yet.").waitFor();

  const names = /Icons: ([^.]*)/.exec(guide)[1].split(/\s+/);
  const drawings = await app.evaluate((all) => all.map((name) => globalThis.kit.icon(name).innerHTML), names);
  expect(new Set(drawings).size).toBe(names.length);

  const draw = (options) =>
    app.evaluate((given) => globalThis.kit.chart("#books", given), {
      title: "Rain",
      labels: ["Mon", "Tue", "Wed"],
      ...options,
    });
  await draw({
    type: "bar",
    series: [
      { name: "North", values: [2, 4, -1] },
      { name: "South", values: [1, null, 0] },
    ],
  });
  const heights = await app.locator("rect").evaluateAll((bars) => bars.map((bar) => bar.height.baseVal.value));
  expect(heights.map((height) => Math.round(height / heights[2]))).toEqual([2, 4, 1, 1]);
  expect(await app.getByRole("row", { name: "Mon" }).getByRole("cell").allTextContents()).toEqual(["2", "1"]);
  await app.getByRole("group", { name: "Rain" }).press("ArrowLeft");
  expect(await app.locator(".tip").textContent()).toBe("TueNorth 4");
  expect(await accessibilityFaults(app)).toEqual([]);

  await draw({ type: "line", values: [0.1, null, 0.1] });
  expect(await app.locator("#books svg").innerHTML()).not.toMatch(/NaN|Infinity|0000000\d<\/text>/);
  await draw({ type: "line", labels: ["2027-01-01", "2027-01-02", "2027-01-11"], values: [1, 2, 3] });
  const [a, b, c] = await app.locator("#books circle").evaluateAll((dots) => dots.map((dot) => dot.cx.baseVal.value));
  expect((c - a) / (b - a)).toBeCloseTo(10);
  expect(await app.getByRole("rowheader").allTextContents()).toEqual(["1 Jan", "2 Jan", "11 Jan"]);
  await draw({ type: "donut", values: [1, 3, 0] });
  expect(await app.getByRole("listitem").allTextContents()).toEqual(["Mon125%", "Tue375%"]);
  await draw({ type: "donut", values: [] });
  await app.getByText("No data yet").waitFor();
  await expect(draw({ type: "pie", values: [1] })).rejects.toThrow("kit.chart takes");
});

test("the kit's toast lies in the top layer, where an open dialog does not cover it", async () => {
  const html = `<!doctype html><dialog>Edit</dialog>
    <script>document.querySelector("dialog").showModal(); kit.toast("Not saved.");</script>`;
  const { frame } = await showApp(await startWithSurfaces(), { html });
  expect(await frame.evaluate(() => document.querySelector(":popover-open")?.textContent)).toBe("Not saved.");
});
