import { join } from "node:path";
import { expect, test } from "vitest";
import { checkNode } from "../../server/cli/doctor-checks.ts";
import { tempFolder } from "../support/cleanup.ts";
import { startModel } from "../support/model.ts";
import { prepareFolder, startPresence } from "../support/presence.ts";
import { startServer } from "../support/server.ts";

async function examine(bor, options) {
  const { code, stdout } = await bor.cli(["doctor", "--json"], options);
  const { checks } = JSON.parse(stdout);
  for (const { status, fix } of checks) if (status === "failed" || status === "warning") expect(fix).toBeTruthy();
  return { code, stdout, ...Object.fromEntries(checks.map((check) => [check.name, check])) };
}

test("on a sound machine every check passes, with or without a running presence, and no tokens are spent", async () => {
  for (const bor of [await prepareFolder({ model: [] }), await startPresence({ model: [] })]) {
    const { code, stdout } = await bor.cli(["doctor"]);
    expect(stdout).toMatch(
      /^ok +Node.*\nok +Data folder.*\nok +Config.*\nok +Provider +mock\/test\nok +Sandbox.*\nok +Browser.*\n$/,
    );
    expect([code, bor.model.requests]).toEqual([0, []]);
  }
});

test("with a broken config it names the place, leaves the file alone, and still checks the machine", async () => {
  const broken = '{\n  "name": "Rose",\n}';
  const bor = await prepareFolder({ files: { "config.json": broken } });
  expect(await examine(bor)).toMatchObject({
    code: 1,
    Config: { status: "failed", detail: expect.stringMatching(/config\.json.*line 3/) },
    Provider: { status: "skipped" },
    Sandbox: { status: "ok" },
  });
  expect(bor.read("config.json")).toBe(broken);
  const badZone = await examine(await prepareFolder({ config: { timeZone: "Europe/Berln" } }));
  expect(badZone.Config).toMatchObject({ status: "failed", detail: expect.stringContaining("is not a time zone") });
  const onAFile = await examine(bor, { env: { BOR_DATA_DIR: join(bor.dataDir, "config.json/data") } });
  expect(onAFile["Data folder"]).toMatchObject({ status: "failed", detail: expect.stringContaining("is a file") });
});

test("a slip in a key, a missing sandbox and a missing browser are warnings with their fixes", async () => {
  const bor = await prepareFolder({ model: [], config: { them: "paper", model: "mock/tset" } });
  expect(await examine(bor, { env: { PATH: tempFolder() } })).toMatchObject({
    code: 0,
    Config: { status: "warning", detail: expect.stringContaining('"theme"') },
    Provider: { status: "warning", fix: expect.stringContaining('"mock/test"') },
    Sandbox: { status: "warning", fix: expect.stringContaining("bubblewrap") },
    Browser: { status: "warning", fix: expect.stringContaining("Chromium") },
  });
});

test("a browser that is there but does not start is a warning", async () => {
  const { Browser } = await examine(await prepareFolder({ model: [] }), { env: { BOR_CHROMIUM: "/bin/false" } });
  expect(Browser).toMatchObject({ status: "warning", detail: expect.stringContaining("/bin/false did not start") });
});

test("no model, a wrong key and a dead provider each fail with the cause, and the key is not shown", async () => {
  const using = async (baseUrl) => {
    const config = {
      model: "own/test",
      providers: { own: { protocol: "openai-chat", baseUrl, apiKeyEnv: "OWN_KEY" } },
    };
    return await examine(await prepareFolder({ config, env: { OWN_KEY: "the-wrong-key" } }));
  };
  expect(await examine(await prepareFolder())).toMatchObject({
    code: 1,
    Provider: { detail: "No model is connected." },
  });
  const wrongKey = await using((await startModel([], { apiKey: "right" })).baseUrl);
  expect(wrongKey.Provider).toMatchObject({ status: "failed", detail: expect.stringContaining("OWN_KEY") });
  expect(wrongKey.stdout).not.toContain("the-wrong-key");

  const server = await startServer((_request, response) => response.writeHead(404).end());
  expect((await using(server.url)).Provider.status).toBe("warning");
  server.close();
  expect((await using(server.url)).Provider).toMatchObject({
    status: "failed",
    detail: expect.stringContaining("refused"),
  });
});

test("Node is judged by its version's numbers", () => {
  expect(["18.20.4", "20.9.0", "20.19.0", "22.1.0"].map((version) => checkNode(version).status)).toEqual([
    "failed",
    "failed",
    "ok",
    "ok",
  ]);
});
