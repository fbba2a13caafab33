import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { accessibilityFaults, openApp, openSettings, openShell, sendMessage } from "../support/browser.ts";
import { tempFolder } from "../support/cleanup.ts";
import { ONE_PIXEL_PNG, pdfOf, startWorker, uniqueSleep } from "../support/machine.ts";
import { calls, says, writeFiles } from "../support/presence.ts";

async function openFiles(home) {
  const bor = await startWorker({ home });
  const page = await openShell(bor);
  const app = await openApp(page, "Files");
  const click = (name, within = app) => within.getByRole("button", { name, exact: true }).click();
  const choose = async (menu, item) => {
    await click(menu);
    await page.getByRole("menuitem", { name: item, exact: true }).click();
  };
  return { bor, page, app, click, choose, bytesOf: (path) => readFileSync(join(bor.home, path)) };
}

test("the owner uploads, renames, drags, downloads, trashes and restores", async () => {
  const { bor, page, app, click, choose } = await openFiles({ "docs/old.txt": "old" });
  const name = "crème 報告 🎉.txt";
  const drop = async (text) => {
    const dataTransfer = await page.evaluateHandle(
      (file) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([file.text], file.name));
        return transfer;
      },
      { text, name },
    );
    await app.locator(".files-body").dispatchEvent("drop", { dataTransfer });
  };
  await drop("first");
  await app.getByText("2 items").waitFor();
  await drop("second");
  await click("Keep both", page);
  await choose("Actions for crème 報告 🎉 (2).txt", "Rename");
  await page.getByLabel("Name", { exact: true }).fill("ñ.txt");
  await click("Rename", page);
  await app.getByText("ñ.txt").dragTo(app.getByText("docs"));
  await expect.poll(() => readdirSync(join(bor.home, "docs")).sort()).toEqual(["old.txt", "ñ.txt"]);
  expect(await accessibilityFaults(page)).toEqual([]);

  const [download] = await Promise.all([page.waitForEvent("download"), choose(`Actions for ${name}`, "Download")]);
  expect([download.suggestedFilename(), readFileSync(await download.path(), "utf8")]).toEqual([name, "first"]);

  await choose("Actions for docs", "Move to trash");
  await choose("Places", "Trash");
  await click("Restore");
  await app.getByText("The trash is empty").waitFor();
  expect(bor.read("files/docs/ñ.txt")).toBe("second");
});

test("previews show tables, Markdown, images and PDFs, and an edit keeps the file's own habits", async () => {
  const csv = '\uFEFFitem;price\r\n"tea\ngreen";1,50\r\n<b>bun</b>;007\r\n';
  const western = Buffer.from("caf\xe9;5 \x80\r\n", "latin1");
  const home = {
    "a.csv": csv,
    "west.csv": western,
    "a.md": "# Title",
    "a.png": ONE_PIXEL_PNG,
    "a.pdf": pdfOf("Hello"),
  };
  const { bor, page, app, click, bytesOf } = await openFiles(home);

  await click("a.csv");
  await expect
    .poll(() => app.locator("tbody td").allTextContents())
    .toEqual(["item", "price", "tea\ngreen", "1,50", "<b>bun</b>", "007"]);
  expect(await accessibilityFaults(page)).toEqual([]);
  const editor = app.getByLabel("File content");
  await click("Edit");
  await editor.fill(`${(await editor.inputValue()).replace("1,50", "2")}jam;3\n`);
  await click("Save");
  await app.getByRole("cell", { name: "jam" }).waitFor();
  expect(bytesOf("a.csv").toString()).toBe(`${csv.replace("1,50", "2")}jam;3\r\n`);

  await click("Edit");
  await editor.fill("mine");
  await bor.upload("a.csv", "theirs", { overwrite: true });
  await click("Save");
  await click("Cancel", page.getByRole("dialog", { name: "This file has changed" }));
  expect([bytesOf("a.csv").toString(), await editor.inputValue()]).toEqual(["theirs", "mine"]);

  await click("Up");
  await click("west.csv");
  await app.getByText("This is not UTF-8 text").waitFor();
  await app.getByLabel("Show as").selectOption("windows-1252");
  await app.getByRole("cell", { name: "5 €" }).waitFor();
  expect(await app.getByRole("button", { name: "Edit" }).count()).toBe(0);

  await click("Up");
  await click("a.md");
  await app.getByRole("heading", { name: "Title" }).waitFor();
  await click("Up");
  await click("a.png");
  await expect.poll(() => app.getByRole("img", { name: "a.png" }).evaluate((image) => image.naturalWidth)).toBe(1);
  await click("Up");
  const [pdf] = await Promise.all([page.waitForResponse(/a\.pdf&expires/), click("a.pdf")]);
  expect([pdf.status(), pdf.headers()["content-type"]]).toEqual([200, "application/pdf"]);
});

test("an uploaded HTML or SVG file runs no script, in a preview or opened by itself", async () => {
  const script = "<script>localStorage.setItem('ran', 'yes')</script>";
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7">${script}</svg>`;
  const home = { "a.html": script, "a.svg": svg, "a.xhtml": svg, "a.txt": script, "a.md": script };
  const { bor, page, app, click } = await openFiles(home);
  await click("a.svg");
  await expect.poll(() => app.getByRole("img", { name: "a.svg" }).evaluate((image) => image.naturalWidth)).toBe(7);
  await click("Up");
  await click("a.html");
  await app.getByText(script).waitFor();

  const outcomes = {};
  for (const name of Object.keys(home)) {
    const { url } = await bor.api("POST", "/api/sign", { path: `/api/files/raw?path=${name}` });
    expect((await bor.request("GET", url)).headers.get("content-security-policy")).toMatch(/^sandbox;/);
    const tab = await page.context().newPage();
    outcomes[name] = await tab.goto(bor.url + url).then(
      () => tab.locator("pre").textContent(),
      (error) => /Download/.exec(error.message)?.[0],
    );
  }
  expect(outcomes).toEqual({
    "a.html": "Download",
    "a.svg": "Download",
    "a.xhtml": "Download",
    "a.txt": script,
    "a.md": script,
  });
  expect(await page.evaluate(() => localStorage.getItem("ran"))).toBeNull();
});

test("a folder granted in Settings can be browsed, and a large one keeps few rows in the page", async () => {
  const folder = tempFolder();
  writeFiles(folder, Object.fromEntries(Array.from({ length: 2000 }, (_, index) => [`file ${index}`, ""])));
  const page = await openShell(await startWorker());
  const settings = await openSettings(page, "Folders");
  await settings.getByLabel("Folder", { exact: true }).fill(folder);
  await settings.getByRole("button", { name: "Grant", exact: true }).click();
  await settings.getByText(folder).click();
  const app = page.getByRole("dialog", { name: "Files", exact: true });
  await app.getByText("2,000 items, read-only").waitFor();
  await app.locator(".virtual-list").evaluate((list) => list.scrollTo(0, list.scrollHeight));
  await app.getByText("file 1999").waitFor();
  expect(await app.locator(".file-row").count()).toBeLessThan(60);
});

test("the chat shows an edit as a diff, a command live with a stop button, and a dev server as a link", async () => {
  const { command, alive } = uniqueSleep();
  const server = `http.createServer((_, response) => response.end("served")).listen(0, "127.0.0.1", function () { console.log("http://127.0.0.1:" + this.address().port) })`;
  const bor = await startWorker({ home: { "a.txt": "one\ntwo\n" } });
  bor.model.push(
    calls("replace_in_file", { path: "a.txt", edits: [{ search: "two", replace: "three" }] }),
    calls("execute_command", { command: `echo wor""king; ${command}` }),
    calls("execute_command", { command: `node -e '${server}'`, network: true, background: true }),
    says("It is up."),
  );
  const page = await openShell(bor);
  await sendMessage(page, "Go");
  await page.locator(".terminal").getByText("working").waitFor();
  await page.locator(".diff:visible ins", { hasText: "three" }).waitFor();
  await page.getByRole("button", { name: "Stop command" }).click();
  await expect.poll(alive).toBe(0);

  await page.getByRole("button", { name: /^Allow( once)?$/ }).click();
  const [tab] = await Promise.all([
    page.context().waitForEvent("page"),
    page.getByRole("link", { name: /^Open 127/ }).click(),
  ]);
  await tab.getByText("served").waitFor();
  expect(await accessibilityFaults(page)).toEqual([]);

  await page.reload();
  await page.getByRole("link", { name: /^Open 127/ }).waitFor();
  const app = await openApp(page, "Commands");
  await app.getByRole("button", { name: "Stop command" }).click();
  await expect.poll(() => page.getByRole("link", { name: /^Open 127/ }).count()).toBe(0);
});

test("a Markdown file's links and pictures start from its own folder, and a long table has pages", async () => {
  const rows = Array.from({ length: 1001 }, (_, index) => `r${index + 1},a,b\n`).join("");
  const plan = "![The tram](tram.png) and [the costs](../costs.csv)";
  const { app, click } = await openFiles({ "trip/plan.md": plan, "trip/tram.png": ONE_PIXEL_PNG, "costs.csv": rows });
  await click("trip");
  await click("plan.md");
  await expect.poll(() => app.getByAltText("The tram").evaluate((image) => image.naturalWidth)).toBe(1);
  await click("the costs");
  await app.getByText("Showing 1–1000 of 1,001 rows, 3 columns").waitFor();
  await click("Later rows");
  await expect.poll(() => app.locator("tbody :is(th, td)").allTextContents()).toEqual(["1001", "r1001", "a", "b"]);
});

test("a double click opens a folder or a file, and its second click does nothing", async () => {
  const { page, app } = await openFiles({ "docs/note.txt": "Some words to select" });
  async function doubleClick(name, shown) {
    await app.getByText(name, { exact: true }).click();
    await app.getByText(shown, { exact: true }).waitFor();
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
  }
  await doubleClick("docs", "note.txt");
  expect(await app.locator(".files-trail strong").textContent()).toBe("docs");
  await doubleClick("note.txt", "Some words to select");
  expect(await page.evaluate(() => getSelection().toString())).toBe("");
  await app.getByText("Some words to select").dblclick({ position: { x: 10, y: 8 } });
  expect(await page.evaluate(() => getSelection().toString())).not.toBe("");
});
