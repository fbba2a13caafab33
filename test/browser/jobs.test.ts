import { expect, test } from "vitest";
import { allowing, startSource, withJobs } from "../features/cron/support.ts";
import { accessibilityFaults, openApp, openSettings, openShell, PHONE, sendMessage } from "../support/browser.ts";
import { calls, says } from "../support/presence.ts";
import { startWithSurfaces } from "../support/surfaces.ts";

const start = async (options) => withJobs(await startWithSurfaces(options));
const click = (scope, name) => scope.getByRole("button", { name, exact: true }).click();
const field = (scope, name) => scope.getByLabel(name, { exact: true });
const choose = (page, name) => page.getByRole("menuitem", { name, exact: true }).click();

test("an app schedules a job, which changes the app's state and notifies, and both appear without a reload", async () => {
  const source = await startSource({ price: 120 });
  const bor = await start({ config: allowing(source) });
  const job = {
    name: "Watch the price",
    schedule: { everySeconds: 1 },
    action: { call: source.call, saveTo: { pointer: "/quote" }, onChange: { notify: { title: "The price moved" } } },
  };
  const id = await bor.create({
    name: "Prices",
    html: `<!doctype html><output></output><button>Watch</button><script>
      bor.onState((state) => (document.querySelector("output").textContent = "Price " + state.quote?.json.price));
      document.querySelector("button").onclick = () => bor.schedule(${JSON.stringify(job)}).then(() => bor.notify({ title: "Watching" }));
    </script>`,
  });
  const page = await openShell(bor);
  const inbox = await openApp(page, "Inbox");
  await inbox.getByText("Nothing here yet").waitFor();
  await bor.api("POST", `/api/surfaces/${id}/launch`);
  const app = page.getByRole("dialog", { name: "Prices" }).frameLocator("iframe");
  await click(app, "Watch");
  await click(page.getByRole("group", { name: "Approval needed" }), "Allow");
  await app.getByText("Price 120").waitFor();

  source.body = { price: 80 };
  await app.getByText("Price 80").waitFor();
  for (const name of ["Watching", "The price moved"]) await inbox.getByRole("article", { name }).waitFor();
  await inbox.getByText("2 unread").waitFor();
  await inbox.getByRole("article", { name: "Watching" }).getByText("· Prices").waitFor();
});

test("the Schedule app makes a job in the browser's zone, runs, pauses, edits and deletes it", async () => {
  const bor = await start({ model: [says("All **quiet**."), says("Since Monday.")] });
  const page = await openShell(bor, { timezoneId: "Asia/Tokyo" });
  const app = await openApp(page, "Schedule");
  await click(app, "New job");
  const editor = page.getByRole("dialog", { name: "New job" });
  await field(editor, "Name").fill("Briefing");
  await field(editor, "When").selectOption("Cron expression");
  await field(editor, "Expression").fill("61 7 * * *");
  await editor.getByText('has "61" as its minute').waitFor();
  await field(editor, "When").selectOption("Daily or weekly");
  await field(editor, "Days").selectOption("Weekdays");
  await field(editor, "Time").fill("07:05");
  await editor.getByText("Every weekday at 07:05 (Asia/Tokyo). Next:").waitFor();
  await editor.getByText("Ask the model").click();
  await field(editor, "Prompt").fill("Brief me");
  expect(await accessibilityFaults(page)).toEqual([]);
  await click(editor, "Save");

  await click(app, "Pause Briefing");
  await app.getByText("Paused").click();
  await click(app, "Run now");
  await app.getByText(/run by you.*tokens/).waitFor();
  expect(await accessibilityFaults(page)).toEqual([]);
  await click(app, "Edit");
  await field(page.getByRole("dialog", { name: "Edit job" }), "Name").fill("Morning");
  await click(page, "Save");
  await app.getByRole("heading", { name: "Morning" }).waitFor();
  expect((await bor.api("GET", "/api/cron")).jobs).toMatchObject([
    { schedule: { cron: "5 7 * * MON-FRI", timeZone: "Asia/Tokyo" }, action: { prompt: "Brief me" }, paused: true },
  ]);
  await click(app, "Delete");
  await click(page.getByRole("dialog", { name: "Delete “Morning”?" }), "Delete");
  await app.getByText("Nothing is scheduled").waitFor();

  await click((await openApp(page, "Inbox")).getByRole("article", { name: "Briefing" }), "Reply");
  await sendMessage(page, "Since when?");
  await page.getByText("Since Monday.").first().waitFor();
  expect(JSON.stringify(bor.model.requests.at(-1))).toMatch(/Brief me.*quiet.*Since when/);
});

test("on a phone, a job's question waits in the inbox, text stays text, and a notification can be snoozed", async () => {
  const source = await startSource();
  const bor = await start({
    model: [calls("web_fetch", { url: source.url }), says("Fetched.")],
    config: allowing(source),
  });
  await bor.api("POST", "/api/notifications", { title: "<b>Bold</b>", body: "<img src=x onerror=alert(1)>" });
  await bor.schedule({ at: new Date().toISOString() }, { prompt: "Look" }, { name: "Lookout" });
  const page = await openShell(bor, PHONE);
  await sendMessage(page, "/inbox");
  const inbox = page.getByRole("dialog", { name: "Inbox" });
  await inbox.getByText("The job “Lookout” waits for you").waitFor();
  expect(await accessibilityFaults(page)).toEqual([]);
  await click(inbox, "Allow once");
  await inbox.getByText("Fetched.").waitFor();

  const card = inbox.getByRole("article", { name: "<b>Bold</b>" });
  await card.getByText("<img src=x onerror=alert(1)>").waitFor();
  await click(card, "Snooze");
  await choose(page, "1 hour");
  await card.getByText("Snoozed until").waitFor();
  await click(inbox, "Mark all read");
  await inbox.getByText("All read", { exact: true }).waitFor();
});

test("chat cards show a job, and keep a waiting memory and a proposed skill, which their apps then manage", async () => {
  const source = await startSource();
  const skill = { name: "tea", description: "Makes tea", instructions: "Boil water." };
  const bor = await start({
    config: { ...allowing(source), timeZone: "UTC" },
    model: [
      calls("schedule", { name: "Tea", schedule: { cron: "0 16 * * *" }, action: { notify: { title: "Tea" } } }),
      calls("web_fetch", { url: source.url }),
      calls("remember", { text: "Likes oolong" }),
      calls("resolve_bos_uri", { uri: "bos://skills/library/propose", arguments: skill }),
      says("All set."),
    ],
  });
  const page = await openShell(bor);
  await sendMessage(page, `Tea, as on ${source.url}`);
  await page.getByText("Every day at 16:00 (UTC)").waitFor();
  await page.getByRole("group", { name: "A skill waits" }).waitFor();
  expect(await accessibilityFaults(page)).toEqual([]);
  for (const name of ["A memory waits", "A skill waits"]) await click(page.getByRole("group", { name }), "Keep");
  await page.getByRole("button", { name: "Open Skills" }).waitFor();

  const memory = await openApp(page, "Memory");
  await memory.getByText("Likes oolong").click();
  await field(page.getByRole("dialog", { name: "Edit memory" }), "Memory").fill("Likes sencha");
  await click(page, "Save");
  await page.getByRole("dialog", { name: "Edit memory" }).waitFor({ state: "hidden" });
  await memory.getByLabel("Search memories").fill("coffee");
  await memory.getByText("No memory matches").waitFor();
  await memory.getByLabel("Search memories").fill("sencha");
  await click(memory, "More");
  await choose(page, "Forget");
  await click(page.getByRole("dialog", { name: "Forget this for good?" }), "Forget");
  await page.getByText("This is no longer remembered.").waitFor();

  const skills = await openApp(page, "Skills");
  await click(skills, "More for tea");
  await choose(page, "Edit");
  await field(page, "SKILL.md").fill("No front matter");
  await click(page, "Save");
  await page.getByText("does not begin with front matter").waitFor();
  await field(page, "SKILL.md").fill("---\ndescription: Makes green tea\n---\nSteep.");
  await click(page, "Save");
  await skills.getByText("Makes green tea").waitFor();
  expect(await accessibilityFaults(page)).toEqual([]);
});

test("a job's card opens it again after the owner has gone back to the list", async () => {
  const job = { name: "Stretch", schedule: { cron: "0 11 * * *" }, action: { notify: { title: "Stretch" } } };
  const page = await openShell(await start({ model: [calls("schedule", job), says("Done.")] }));
  const app = page.getByRole("dialog", { name: "Schedule" });
  await sendMessage(page, "Remind me");
  for (let round = 0; round < 2; round++) {
    await page.getByRole("button", { name: "Open", exact: true }).dispatchEvent("click");
    await click(app, "All jobs");
    await expect.poll(() => app.locator(".list-title").allTextContents()).toEqual(["Stretch "]);
  }
});

test("a job's grant is listed under the job's name", async () => {
  const bor = await start();
  const job = { name: "Briefing", schedule: { cron: "0 7 * * *" }, action: { prompt: "Brief me." } };
  await bor.api("POST", "/api/cron", { ...job, permissions: { hosts: ["example.com"] } });
  const grants = await openSettings(await openShell(bor), "Grants");
  await expect.poll(() => grants.locator(".list-row").first().textContent()).toContain("The job “Briefing”");
});
