import { execFile } from "node:child_process";
import { cpSync, existsSync, readdirSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { apiClient } from "./support/api.ts";
import { onCleanup, tempFolder } from "./support/cleanup.ts";
import { cleanEnv, PROJECT_ROOT } from "./support/cli.ts";
import { calls, prepareFolder, says, writeFiles } from "./support/presence.ts";

const TIMEOUT_MS = 600_000;

/** npm keeps this machine's settings, but not what the surrounding `npm test` exports about our project. */
const npmEnv = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_local_prefix)/.test(name)),
);
const run = async (program, args, cwd, env = npmEnv) => (await promisify(execFile)(program, args, { cwd, env })).stdout;

/** A repository with the project's files as they are now, and nothing built or installed. */
async function freshClone() {
  const clone = tempFolder();
  const files = (
    await run("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], PROJECT_ROOT)
  ).split("\0");
  for (const file of files.filter((path) => path && existsSync(join(PROJECT_ROOT, path))))
    cpSync(join(PROJECT_ROOT, file), join(clone, file));
  const commit = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-qm", "Test"];
  for (const args of [["init", "-q"], ["add", "-A"], commit]) await run("git", args, clone);
  return clone;
}

/** Installs into an empty folder, makes an app and uses it, installs again as an upgrade does, and finds it all there. */
async function runMainJob(source) {
  const [project, home] = [tempFolder(), tempFolder()];
  const app = { kind: "app", id: "app-habits", name: "Habits", html: "<h1>Habits</h1>", doc: "Tracks habits." };
  const folder = await prepareFolder({
    dataDir: join(home, ".bor"),
    model: [calls("create_surface", app), says("Here it is.")],
  });
  const bor = (...args) => run(join(project, "node_modules/.bin/bor"), args, project, cleanEnv({ HOME: home }));
  async function installAndStart() {
    await run("npm", ["install", "--prefix", project, "--no-audit", "--no-fund", source], project);
    await bor("start", "--detach", "--no-open");
    // A first run makes its code caches in the background, and the package cannot be removed while it writes them.
    const dist = join(project, "node_modules/bor/dist");
    await expect.poll(() => run("ps", ["-ewwo", "args"])).not.toContain(join(dist, "../bin/warm-up.cjs"));
    expect(statSync(join(dist, `core.${process.version}.cache`)).size).toBeGreaterThan(0);
    return apiClient({
      ...JSON.parse(folder.read("gateway.state")),
      key: JSON.parse(folder.read("secrets.json")).BOR_API_KEY,
    });
  }
  onCleanup(() => bor("stop"));

  const first = await installAndStart();
  const { chatId, results } = await first.chat("Make me a habit tracker");
  expect(results).toMatchObject([{ ok: true }]);
  await first.api("PUT", "/api/widgets/app-habits/state", { state: { days: 3 } });
  expect(await (await first.request("GET", "/")).text()).toContain("/shell/main.js");
  expect((await first.call("bos://surfaces/starters/list")).starters).toHaveLength(4);
  await bor("stop");

  await run("npm", ["uninstall", "--prefix", project, "bor"], project);
  const second = await installAndStart();
  expect((await second.api("GET", "/api/widgets/app-habits/state")).state).toEqual({ days: 3 });
  expect((await second.api("GET", `/api/chats/${chatId}`)).messages.at(-1).text).toBe("Here it is.");
  expect(readdirSync(join(project, "node_modules")).filter((name) => !name.startsWith("."))).toEqual(["bor"]);
  return project;
}

test(
  "a tarball holds only what runs, does the main job, and types an extension",
  async () => {
    const clone = await freshClone();
    symlinkSync(join(PROJECT_ROOT, "node_modules"), join(clone, "node_modules"));
    const [{ filename, files, unpackedSize }] = JSON.parse(await run("npm", ["pack", "--json"], clone));
    const shipped =
      /^(bin\/|dist\/(?!.*\.cache)|surfaces\/(guide\.md|starters\/)|server\/api-registry\.md$|(package\.json|README\.md|LICENSE)$)/;
    expect(files.map(({ path }) => path).filter((path) => !shipped.test(path))).toEqual([]);
    expect(unpackedSize).toBeLessThan(2 * 1024 * 1024);

    const project = await runMainJob(join(clone, filename));
    const compilerOptions = {
      strict: true,
      noEmit: true,
      module: "nodenext",
      types: ["node"],
      typeRoots: [join(PROJECT_ROOT, "node_modules/@types")],
    };
    const extension = `import type { ExtensionApi } from "bor";
    export default (bor: ExtensionApi) => {
      bor.register("tool", "greet", { description: "Greet", run: (_input, { config }) => config.greeting });
      // @ts-expect-error A tool needs a run function.
      bor.register("tool", "broken", { description: "Broken" });
    };`;
    writeFiles(project, { "tsconfig.json": { compilerOptions, files: ["extension.mts"] }, "extension.mts": extension });
    expect(await run(join(PROJECT_ROOT, "node_modules/.bin/tsc"), [], project).catch(({ stdout }) => stdout)).toBe("");
  },
  TIMEOUT_MS,
);

test(
  "a git URL installs and does the main job",
  async () => {
    await runMainJob(`git+file://${await freshClone()}`);
  },
  TIMEOUT_MS,
);
