// The manual, checked as it is written. test/extensions/points.test.ts runs its extensions, and
// test/browser/docs.test.ts the examples that need a page.
import { execFile, execFileSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { buffer } from "node:stream/consumers";
import { promisify } from "node:util";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { expect, test } from "vitest";
import { findFaults } from "../server/bus/schema-check.ts";
import { configSchema } from "../server/presence/config-schema.ts";
import { statelessServer } from "./features/mcp/servers/stateless.mjs";
import { local, NO_REGISTRY } from "./features/mcp/support.ts";
import { tempFolder } from "./support/cleanup.ts";
import { BOR, cleanEnv, PROJECT_ROOT, spawnBor } from "./support/cli.ts";
import { blocks, example, examples, FENCE, read } from "./support/examples.ts";
import { calls, says, startModel } from "./support/model.ts";
import { prepareFolder, startPresence, writeFiles } from "./support/presence.ts";
import { startServer } from "./support/server.ts";

const DOCS = readdirSync(join(PROJECT_ROOT, "docs")).filter((name) => name.endsWith(".md"));
const PAGES = ["README.md", "CHANGELOG.md", ...DOCS.map((name) => `docs/${name}`)];

const prose = (page) => read(page).replace(FENCE, "");

/** Runs a script in bash, with `bor` as a command and no input, and gives what it printed. */
async function runScript(script, { cwd, env }) {
  const prelude = `set -eo pipefail; bor() { "${process.execPath}" "${BOR}" "$@"; }; exec </dev/null\n`;
  return (await promisify(execFile)("bash", ["-c", prelude + script], { cwd, env: cleanEnv(env) })).stdout;
}

/** As GitHub makes them. */
const anchorsOf = (page) =>
  [...prose(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test("every link between pages leads to a file, and to a heading in it", () => {
  const links = PAGES.flatMap((page) =>
    [
      ...prose(page)
        .replace(/`[^`\n]*`/g, "")
        .matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g),
    ].map(([, path, anchor]) => ({ page, target: path ? join(dirname(page), path) : page, anchor })),
  );
  const isSound = ({ target, anchor }) =>
    existsSync(join(PROJECT_ROOT, target)) && (!anchor || anchorsOf(target).includes(anchor));
  expect(links.length).toBeGreaterThan(50);
  expect(links.filter((link) => !isSound(link))).toEqual([]);
  expect(DOCS.filter((name) => !read("README.md").includes(`(docs/${name})`))).toEqual([]);
});

test("every JSON example parses, and a presence starts on each config with no warning", async () => {
  const values = PAGES.flatMap((page) => blocks(page, "json")).map((code) => JSON.parse(code));
  const configs = values.filter(
    (value) => !value.schedule && Object.keys(value).some((key) => key in configSchema.properties),
  );
  expect(configs.length).toBeGreaterThan(10);
  expect(configs.flatMap((config) => findFaults(configSchema, config))).toEqual([]);
  // A channel would dial its real service.
  for (const config of configs.filter(({ channels }) => !channels)) {
    const bor = await startPresence({ config, files: examples("greet", "volatile-chats") });
    expect((await bor.api("GET", "/api/status")).warnings).toEqual([]);
    expect((await bor.stop()).stderr, JSON.stringify(config)).toBe("");
  }
});

test("the examples of stored files and of a job are taken as they stand", async () => {
  const bor = await startPresence({
    files: {
      "services.json": example("services", "json", '"services"'),
      "mcp.json": example("mcp", "json", "tracker"),
      "memory/main.jsonl": example("memory", "json", "Bergen"),
      "layout.json": example("shell", "json", "windows"),
      "skills/tides/SKILL.md": example("skills", "markdown", "tides"),
    },
  });
  await bor.call("create_surface", { kind: "app", name: "Prices", html: "<p>Prices</p>", doc: "Prices" });
  expect(await bor.call("bos_reload")).toEqual({ ok: true, services: 2, faults: [] });
  expect((await bor.api("GET", "/api/mcp/installed")).servers.map(({ state }) => state)).toEqual([
    "stopped",
    "stopped",
  ]);
  expect((await bor.call("recall", { query: "lives", as_of: "2027-01-31" })).memories[0].text).toBe("Lives in Oslo");
  expect((await bor.api("GET", "/api/system-apps")).windows).toHaveLength(2);
  expect((await bor.api("GET", "/api/skills")).skills).toMatchObject([{ name: "tides" }]);
  expect((await bor.api("POST", "/api/cron", example("jobs", "json", "Watch"))).when).toBe("Every 15 minutes");
});

/** By page and some words of the block. The rest have tests below, install things, or need another machine. */
const COMMANDS = [
  ["chat", "/api/chat", "event: done"],
  ["commands", "validator", '"allowed": true'],
  ["files", "upload", '"path":"inbox/data.csv"'],
  ["import", "openclaw", "Imported from"],
  ["jobs", "Briefing", "ok: Noted."],
  ["memory", "recall", "Memories: 0"],
  ["presence", "gateway.state", '"name":"inbox"'],
  ["services", "bor bos list", '"memories": []'],
  ["services", "/hooks/", '"published":true'],
  ["surfaces", "app-counter", '"count":12'],
  ["terminal", "bor ask", "Noted.\nNoted.\nNoted."],
  ["undo", "bor backup", "Restored"],
];

test("the commands run as they are written", { timeout: 120_000 }, async () => {
  const cwd = tempFolder();
  const qwen = await startModel([says("Noted.")]);
  const bor = await startPresence({
    dataDir: join(cwd, "os-data"),
    model: Array.from({ length: 4 }, () => says("Noted.")),
    config: { providers: { local: { baseUrl: qwen.baseUrl } } },
  });
  writeFiles(cwd, { "data.csv": "a,b\n", ".openclaw/workspace/AGENTS.md": "Hello" });
  await bor.call("create_surface", {
    kind: "app",
    name: "Counter",
    html: example("surfaces", "html", "count"),
    doc: "Counts",
  });
  const hook = await bor.api("POST", "/api/hooks", { topic: "door" });
  const job = await bor.api("POST", "/api/cron", {
    name: "Once",
    schedule: { event: "none" },
    action: { prompt: "Hi" },
  });
  const env = { ...bor.env, HOME: cwd, URL: bor.url, BOR_API_KEY: bor.key, ID: hook.id, SECRET: hook.secret };
  execFileSync("git", ["init", "-q"], { cwd });

  for (const [page, words, printed] of COMMANDS) {
    const stdout = await runScript(example(page, "sh", words).replace(/job-\w+/, job.id), { cwd, env });
    expect(stdout, page).toContain(printed);
    expect(stdout, page).not.toContain('{"error":');
  }
});

test("each way to install an MCP server works, and so does each action that the example names", async () => {
  const cwd = tempFolder();
  const { env } = await prepareFolder({ config: { mcp: { registryUrl: NO_REGISTRY } } });
  const tracker = await startServer(toNodeHandler(createMcpHandler(statelessServer)));
  const filesystem = join(PROJECT_ROOT, "test/node_modules/@modelcontextprotocol/server-filesystem/dist/index.js");
  writeFiles(cwd, {
    "bin/npx": `#!/bin/sh\nexec node "${filesystem}" "$3"\n`,
    "settings.json": { mcpServers: { pasted: local("odd") } },
  });
  chmodSync(join(cwd, "bin/npx"), 0o755);
  const run = (script) =>
    runScript(script, { cwd, env: { ...env, PATH: join(cwd, "bin") + delimiter + process.env.PATH } });

  const printed = await run(
    example("mcp", "sh", "bor mcp install")
      .replace("/srv/notes", `${cwd} --yes`)
      .replace("/opt/clock/server.js", local("odd").args[0])
      .replace("https://mcp.example.com", tracker.url),
  );
  for (const tool of ["filesystem/read_text_file", "pasted/pid", "clock/pid", "tracker/add"])
    expect(printed).toContain(`bos://mcp/${tool}`);

  expect(await run("bor mcp disable clock; bor mcp list")).toContain("clock (disabled");
  expect(await run("bor mcp enable clock; bor mcp restart clock; bor mcp logs clock")).toContain("Restarted clock.");
  expect(await run("bor mcp remove clock >&2; bor mcp list")).not.toContain("clock");
});

test("the supervisor's example makes a presence, signs in to it, and asks it", async () => {
  const cwd = tempFolder();
  const env = { HOME: cwd, BOR_DATA_DIR: join(cwd, ".bor") };
  const [create, supervise, ...rest] = example("supervisor", "sh", "bor supervise").split("\n");
  await runScript(create, { cwd, env });
  await prepareFolder({ dataDir: join(cwd, ".bor/presences/work"), model: [says("Hello from work.")] });
  const { output } = spawnBor(supervise.split(" ").slice(1), { cwd, env });
  await expect.poll(() => output.stdout).toContain("is running at");
  expect(await runScript(rest.join("\n"), { cwd, env })).toMatch(/Sign in with this link.*Hello from work\./s);
});

/** A bare repository behind git's own HTTP back end, for one user's password. */
async function startGitServer(credentials) {
  const root = tempFolder();
  execFileSync("git", ["init", "-q", "--bare", "notes.git"], { cwd: root });
  const { url } = await startServer(async (request, response) => {
    if (request.headers.authorization !== `Basic ${btoa(credentials)}`)
      return response.writeHead(401, { "www-authenticate": "Basic" }).end();
    const { pathname, search } = new URL(request.url, url);
    const env = cleanEnv({
      GIT_PROJECT_ROOT: root,
      GIT_HTTP_EXPORT_ALL: "1",
      REMOTE_USER: "me",
      REQUEST_METHOD: request.method,
      PATH_INFO: pathname,
      QUERY_STRING: search.slice(1),
      CONTENT_TYPE: request.headers["content-type"],
    });
    const reply = execFileSync("git", ["http-backend"], { env, input: await buffer(request) });
    response.setHeader("content-type", /Content-Type: (.*)/.exec(reply)[1]);
    response.end(reply.subarray(reply.indexOf("\r\n\r\n") + 4));
  });
  return { url: `${url}/notes.git`, folder: join(root, "notes.git") };
}

test("the example of a push reaches a server that wants the stored token", async () => {
  const remote = await startGitServer("me:the-git-token");
  const bor = await startPresence({
    model: [calls("execute_command", JSON.parse(example("commands", "json", "GIT_TOKEN"))), says("Pushed.")],
    files: { "vault.json": { GIT_TOKEN: { value: "the-git-token" } }, "files/a.txt": "a" },
  });
  const commit = `git init -q; git config push.default current; git remote add origin ${remote.url}; git add a.txt
    git -c user.name=Test -c user.email=test@example.com commit -qm First`;
  await runScript(commit, { cwd: bor.home, env: { HOME: tempFolder() } });

  const { results } = await bor.chat("Push it", { onApproval: "once" });
  expect(results[0].result).toMatchObject({ exitCode: 0, output: expect.stringContaining("[new branch]") });
  expect(await runScript("git log --all --format=%s", { cwd: remote.folder })).toBe("First\n");
});

test("the service that the architecture shows is the one in the source", () => {
  const squeezed = (code) => code.replace(/\s+/g, " ").replace(/; $/, "");
  expect(squeezed(read("server/features/files/services.ts"))).toContain(
    squeezed(example("architecture", "ts", "service(")),
  );
});
