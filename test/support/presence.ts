import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { apiClient } from "./api.ts";
import { onCleanup, tempFolder } from "./cleanup.ts";
import { cleanEnv, runBor, spawnBor } from "./cli.ts";
import { startModel } from "./model.ts";

export { calls, says, through } from "./model.ts";

/** Writes files under a folder. A value that is neither text nor bytes is written as JSON. */
export function writeFiles(folder, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(
      join(folder, path),
      typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content),
    );
  }
}

/**
 * A fresh data folder, with no presence running on it.
 * - `model`: a script for `startModel`, served over `protocol` and set as the model `mock/test`.
 * - `config`, `env`: added to config.json and the environment.
 * - `files`: content by path, relative to the data folder; BOR Home is `files/`.
 */
export async function prepareFolder({
  model: script,
  protocol,
  config,
  env: extraEnv,
  files = {},
  dataDir = tempFolder(),
} = {}) {
  const model = script && (await startModel(script, { protocol }));
  const mock = model && { mock: { protocol: model.protocol, baseUrl: model.baseUrl } };
  const fullConfig = mock ? { model: "mock/test", ...config, providers: { ...mock, ...config?.providers } } : config;
  writeFiles(dataDir, { ...(fullConfig && { "config.json": fullConfig }), ...files });
  const env = { BOR_DATA_DIR: dataDir, ...extraEnv };
  const read = (path) => readFileSync(join(dataDir, path), "utf8");
  return {
    dataDir,
    home: join(dataDir, "files"),
    model,
    env,
    read,
    auditLines: () =>
      read("logs/audit.jsonl")
        .trimEnd()
        .split("\n")
        .map((line) => JSON.parse(line)),
    cli: (args, options) => runBor(args, { ...options, env: { ...env, ...options?.env } }),
  };
}

/** The built product, running on a fresh folder until the test ends. With a `clock` it runs from source, in this process. */
export async function startPresence({ clock, ...options } = {}) {
  const bor = await prepareFolder(options);
  let running;
  Object.assign(bor, apiClient(bor), {
    async start() {
      running = await (clock ? runHere(bor, clock) : runBuilt(bor));
      Object.assign(bor, JSON.parse(bor.read("gateway.state")), { output: running.output });
      bor.key = bor.env.BOR_API_KEY ?? JSON.parse(bor.read("secrets.json")).BOR_API_KEY;
    },
    stop: (signal = "SIGTERM") => running.stop(signal),
    async restart(signal) {
      await bor.stop(signal);
      await bor.start();
    },
  });
  await bor.start();
  return bor;
}

async function runBuilt({ env }) {
  const { child, output, ended } = spawnBor(["start", "--no-open"], { env });
  await new Promise((resolve, reject) => {
    child.stdout.on("data", () => output.stdout.includes("is running at") && resolve());
    void ended.then(() => reject(new Error(`bor start failed: ${output.stderr}`)));
  });
  return {
    output,
    stop(signal) {
      child.kill(signal);
      return ended;
    },
  };
}

async function runHere({ dataDir, env }, clock) {
  const { openPresence } = await import("../../server/presence/boot.ts");
  const { openGateway } = await import("../../server/presence/gateway.ts");
  const { pathsFor } = await import("../../server/presence/paths.ts");
  const output = { stdout: "", stderr: "" };
  const writeLog = (line) => (output.stderr += `${line}\n`);
  const presence = await openPresence({ paths: pathsFor(dataDir), env: cleanEnv(env), clock, writeLog });
  onCleanup(() => presence.close());
  await openGateway(presence.host);
  return { output, stop: () => presence.close() };
}
