// The manual's examples that need a page, as they are written.
import { execFile } from "node:child_process";
import { cpSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { promisify } from "node:util";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { accessibilityFaults, openApp, openShell, PHONE } from "../support/browser.ts";
import { tempFolder } from "../support/cleanup.ts";
import { PROJECT_ROOT } from "../support/cli.ts";
import { blocks, example, read } from "../support/examples.ts";
import { calls, says, startPresence, writeFiles } from "../support/presence.ts";
import { startServer } from "../support/server.ts";
import { showApp } from "../support/surface-frames.ts";
import { startWithSurfaces } from "../support/surfaces.ts";

const AsyncFunction = (async () => {}).constructor;

/** The server's side of the Notes feature, which the manual leaves out. */
const NOTES_PLUGIN = `export default (bor) => bor.register("plugin", "notes", {
  setup({ bus, events }) {
    let notes = [];
    const change = (next) => { notes = next; events.emit({ type: "note" }); return {}; };
    const add = (action, more) => bus.register({ uri: "bos://home/notes/" + action, description: action, effect: "write", input: { type: "object" }, ...more });
    add("list", { effect: "read", route: "GET /api/notes", run: () => ({ notes }) });
    add("add", { tool: { name: "add_note", tier: "core" }, run: ({ title }) => change([{ id: "1", title, at: new Date().toISOString() }]) });
    add("delete", { route: "DELETE /api/notes/:id", run: () => change([]) });
  },
});`;

/** The two samples, with the imports and declarations that the manual leaves out. */
const NOTES_FEATURE = {
  "shell/features/notes/feature.ts": `
    import type { ShellFeature } from "../../feature.ts";
    import { openApp } from "../../windows/store.ts";
    ${example("shell-development", "ts", "ShellFeature")}`,
  "shell/features/notes/notes-app.ts": `
    import { IconButton } from "../../controls/button.ts";
    import { Time } from "../../controls/format.ts";
    import { RemoteList } from "../../controls/remote-view.ts";
    import { ListRow } from "../../controls/views.ts";
    import { type Child, h } from "../../kernel/dom.ts";
    import { api } from "../../link/api.ts";
    import { remote } from "../../link/remote.ts";
    declare module "../../../server/bus/events.ts" {
      interface PresenceEventMap { note: {} }
    }
    interface Note { id: string; title: string; at: string }
    const deleteNote = (id: string) => api.delete("/api/notes/" + id);
    ${example("shell-development", "ts", "function NotesApp")}`,
  "shell/features/all.ts": `import { notes } from "./notes/feature.ts";
    ${read("shell/features/all.ts").replace("= [", "= [notes,")}`,
};

/** Type-checks and bundles a copy of the shell that has the feature, and gives its script. */
async function buildShellWithNotes() {
  const copy = tempFolder();
  for (const path of ["common", "server", "shell", "surfaces", "package.json", "tsconfig.base.json"])
    cpSync(join(PROJECT_ROOT, path), join(copy, path), { recursive: true });
  symlinkSync(join(PROJECT_ROOT, "node_modules"), join(copy, "node_modules"));
  writeFiles(copy, NOTES_FEATURE);
  const checked = promisify(execFile)("node_modules/.bin/tsc", ["-p", "shell"], { cwd: copy });
  expect((await checked.catch((failure) => failure)).stdout).toBe("");
  const entryPoints = { main: join(copy, "shell/main.entry.ts") };
  const { outputFiles } = await build({ entryPoints, bundle: true, format: "esm", outdir: copy, write: false });
  return outputFiles.find(({ path }) => basename(path) === "main.js").text;
}

test("the sample feature of the shell type-checks, works, and passes the sample test", async () => {
  const body = await buildShellWithNotes();
  const bor = await startPresence({
    model: [calls("add_note", { title: "Buy milk" }), says("Done.")],
    files: { "extensions/notes.mjs": NOTES_PLUGIN },
  });
  async function openShellWithNotes(...args) {
    const page = await openShell(...args);
    await page.route("**/shell/main.js", (route) => route.fulfill({ contentType: "text/javascript", body }));
    await page.reload();
    return page;
  }
  const scope = { bor, openShell: openShellWithNotes, openApp, PHONE, expect, accessibilityFaults };
  await new AsyncFunction(...Object.keys(scope), example("shell-development", "ts", "openShell"))(
    ...Object.values(scope),
  );

  const page = await openShellWithNotes(bor);
  const app = await openApp(page, "Notes");
  await app.getByText("No notes yet").waitFor();
  await bor.chat("Note that I need milk");
  await app.getByText("Buy milk").waitFor();
  await app.getByRole("button", { name: "Delete" }).click();
  await app.getByText("No notes yet").waitFor();
});

test("the sample counter counts", async () => {
  const bor = await startWithSurfaces();
  const { id, frame } = await showApp(bor, { html: example("surfaces", "html", "count") });
  await frame.getByText("0", { exact: true }).waitFor();
  await frame.getByRole("button", { name: "Add one" }).click();
  await frame.getByText("1", { exact: true }).waitFor();
  expect(await bor.stateOf(id)).toEqual({ count: 1 });
});

test("the guide's jobs are made from an app, and the one that it keeps saves its data where the guide says", async () => {
  const site = await startServer((_request, response) =>
    response.setHeader("content-type", "application/json").end('{"eur":1.1}'),
  );
  const bor = await startWithSurfaces({ config: { web: { allowPrivate: [site.host] } } });
  const { id, frame } = await showApp(bor, { permissions: { jobs: true, hosts: [site.host] } });
  const script = blocks("surfaces/guide.md", "js")[0];
  const scheduled = frame.evaluate(`(async (url) => { ${script} })("${site.url}")`);
  expect((await bor.answerNext("always")).summary).toMatch(/job|schedul/);
  expect((await bor.answerNext("always")).summary).toContain(site.host);
  await scheduled;

  const { jobs } = await bor.api("GET", "/api/cron");
  expect(jobs.map(({ name }) => name)).toEqual(["Record the rate"]);
  await bor.api("POST", `/api/cron/${jobs[0].id}/run`, {});
  await expect.poll(async () => (await bor.stateOf(id)).rates?.[0].result.json).toEqual({ eur: 1.1 });
});
