// The system apps of a presence that has been in heavy use.
import { openShell } from "../../support/browser.ts";
import { writeFiles } from "../../support/presence.ts";
import { prose, startWellUsed, times } from "../wide/well-used.ts";
import { drawn, longestTask, still } from "./trace.ts";

/** Each with its app, the window's argument, what shows once it is drawn, and words for its search field. */
const SCREENS = {
  "All chats, of 1,000": { app: "history", last: ".list-row:nth-child(20)", search: "ba" },
  "Apps, of 200": { app: "apps", last: ".surface-tile:nth-child(200)", search: "7" },
  "Schedule, of 900 jobs": { app: "schedule", last: ".list-row:nth-child(100)", search: "7" },
  "Inbox, of 900": { app: "inbox", last: ".notification:nth-of-type(50)" },
  "Memory, of 10,000": { app: "memory", last: ".list-row:nth-child(100)", search: "ce" },
  "Activity, of 100,000 lines": { app: "activity", last: ".episode" },
  "Skills, of 100": { app: "skills", last: ".list-row:nth-child(100)" },
  Services: { app: "services", last: ".services-domain", search: "e" },
  Settings: { app: "settings", last: ".theme-picker" },
  "a CSV of 20 MB": { app: "files", argument: "large.csv", last: ".file-table tr:nth-child(500)" },
  "200 KB of code": { app: "files", argument: "large.js", last: ".code-lines:nth-child(50)" },
  "a log of 1 MB": { app: "files", argument: "large.log", last: ".code-lines:nth-child(200)" },
};

async function openAndSearch(bor, page, { app, argument, last, search }) {
  const window = { id: `system:${app}`, argument, x: 0, y: 0, width: 900, height: 760 };
  await bor.api("PATCH", "/api/system-apps", { window });
  await drawn(page, `.window ${last}`);
  if (!search) return;
  await page.evaluate(() => document.querySelector(".window [type=search]").focus());
  for (const key of [...search, ...times(search.length, () => "Backspace")]) {
    await page.keyboard.press(key);
    await still(page);
  }
  await drawn(page, `.window ${last}`);
}

export async function largeLists() {
  const { bor } = await startWellUsed(10);
  writeFiles(bor.home, {
    "large.js": times(2600, (n) => `const v${n} = add(${n}, "${prose(2)}"); // ${prose(3)}\n`).join(""),
    "large.log": times(14_000, (n) => `${n} ${prose(12)}\n`).join(""),
  });
  const page = await openShell(bor, { reducedMotion: "no-preference" });
  await drawn(page, ".surface-tile");
  const rows = [
    await longestTask(page, "the palette searches all of it", async () => {
      await page.keyboard.press("Control+k");
      await page.keyboard.type("aardvark");
      await drawn(page, ".palette li:only-child", "Chats");
      await page.keyboard.press("Escape");
    }),
  ];
  for (const [name, screen] of Object.entries(SCREENS)) {
    rows.push(await longestTask(page, name, () => openAndSearch(bor, page, screen)));
    await bor.api("PATCH", "/api/system-apps", { close: `system:${screen.app}` });
    await drawn(page, ".windows:not(:has(.window))");
  }
  return rows;
}
