// Each check stands alone as far as it can, since the doctor is called when something is broken.
import { accessSync, constants, existsSync, statfsSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { formatBytes } from "../../common/format-bytes.ts";
import { engines } from "../../package.json";
import type { CheckView, ModelsView } from "../features/models/views.ts";
import type { Status } from "../features/system/presence.ts";
import { Chromium } from "../platform/chromium/chromium.ts";
import { browserStatus } from "../platform/chromium/find.ts";
import { systemClock } from "../platform/clock.ts";
import { messageOf } from "../platform/errors.ts";
import { newId } from "../platform/ids.ts";
import { didYouMean } from "../platform/nearest.ts";
import { probeSandbox } from "../platform/sandbox/probe.ts";
import { checkFormat } from "../presence/format.ts";
import { createKernel } from "../presence/kernel.ts";
import { pathsFor, resolveDataDir } from "../presence/paths.ts";
import { dayReader } from "../providers/local-day.ts";
import type { Client } from "./client.ts";
import { withPresence } from "./connect.ts";

interface Finding {
  status: "ok" | "warning" | "failed" | "skipped";
  detail: string;
  fix?: string;
}

export type Check = { name: string } & Finding;

const LOW_SPACE_BYTES = 500 * 1024 * 1024;

export async function examine(given: NodeJS.ProcessEnv): Promise<Check[]> {
  // Reading the config adds its `env` and the env file to this copy, so the later checks see what a presence would.
  const env = { ...given };
  const folder = await attempt(() => checkFolder(env), "Set BOR_DATA_DIR to a folder that you can write to.");
  const config = await after(folder, () => checkConfig(env), "Correct the file at that place, or move it away.");
  const advice = 'Check "model" and "providers" in config.json and the key, or connect a model in Settings (bor open).';
  const provider = await after(config, () => withPresence(checkProvider), advice);
  return [
    { name: "Node", ...checkNode(process.versions.node) },
    { name: "Data folder", ...folder },
    { name: "Config", ...config },
    { name: "Provider", ...provider },
    { name: "Sandbox", ...(await checkSandbox(env)) },
    { name: "Browser", ...(await checkBrowser(env)) },
  ];
}

async function attempt(check: () => Finding | Promise<Finding>, fix: string): Promise<Finding> {
  try {
    return await check();
  } catch (error) {
    return { status: "failed", detail: messageOf(error), fix };
  }
}

async function after(earlier: Finding, check: () => Finding | Promise<Finding>, fix: string): Promise<Finding> {
  const canRun = earlier.status === "ok" || earlier.status === "warning";
  return canRun
    ? await attempt(check, fix)
    : { status: "skipped", detail: "Not checked until the fault above is fixed." };
}

export function checkNode(version: string): Finding {
  const rank = (text: string): number =>
    (text.match(/\d+/g) ?? []).slice(0, 2).reduce((sum, part) => sum * 1000 + Number(part), 0);
  if (rank(version) >= rank(engines.node)) return { status: "ok", detail: version };
  return { status: "failed", detail: `${version} is too old.`, fix: `Install Node ${engines.node.slice(2)} or later.` };
}

function checkFolder(env: NodeJS.ProcessEnv): Finding {
  const root = resolveDataDir(env);
  let nearest = root;
  while (!existsSync(nearest)) nearest = dirname(nearest);
  if (!statSync(nearest).isDirectory()) throw new Error(`${nearest} is a file, and not a folder.`);
  accessSync(nearest, constants.R_OK | constants.W_OK);
  checkFormat(pathsFor(root));
  const { bavail, bsize } = statfsSync(nearest);
  const detail = `${root}, with ${formatBytes(bavail * bsize)} free`;
  if (bavail * bsize >= LOW_SPACE_BYTES) return { status: "ok", detail };
  return { status: "warning", detail, fix: "Free some space: a full disk refuses every change." };
}

function checkConfig(env: NodeJS.ProcessEnv): Finding {
  const paths = pathsFor(resolveDataDir(env));
  const warnings: string[] = [];
  const writeLog = (line: string): void => void warnings.push(line.replace(/^warning: /, ""));
  const { config } = createKernel({ paths, env, clock: systemClock, writeLog });
  dayReader(config.current.timeZone); // A start leaves the zone unchecked, and a wrong one fails every turn.
  if (warnings.length > 0)
    return { status: "warning", detail: warnings.join(" "), fix: "Correct or remove what is named." };
  const path = paths.at("config.json");
  return { status: "ok", detail: existsSync(path) ? path : "There is no config.json, so the defaults apply." };
}

async function checkProvider(client: Client): Promise<Finding> {
  const { model: configured } = await client.call<Status>("bos://system/presence/status");
  const picked = configured ? undefined : await client.call<ModelsView>("bos://compute/llm/models");
  const model = configured ?? picked?.current;
  if (!model) {
    const fix = "Connect one in Settings (bor open), or set a key such as ANTHROPIC_API_KEY.";
    return { status: "failed", detail: ["No model is connected.", ...(picked?.faults ?? [])].join(" "), fix };
  }
  let listed: string[];
  try {
    const { models } = await client.call<CheckView>("bos://compute/providers/check", { name: model.split("/")[0] });
    listed = models.map((entry) => entry.model);
  } catch (error) {
    if (!/\b40[45]\b/.test(messageOf(error))) throw error;
    const fix = "If `bor ask hello` fails too, check the provider's baseUrl.";
    return { status: "warning", detail: `${model}: its provider answers, but has no list of models.`, fix };
  }
  if (listed.length === 0 || listed.includes(model)) return { status: "ok", detail: model };
  const fix = `Choose a listed model in Settings, unless this one is an alias.${didYouMean(model, listed)}`;
  return { status: "warning", detail: `The provider answers, but does not list ${model}.`, fix };
}

async function checkSandbox(env: NodeJS.ProcessEnv): Promise<Finding> {
  const { available, kind, fix } = (await probeSandbox(env)).status;
  if (available) return { status: "ok", detail: `${kind} works.` };
  return { status: "warning", detail: "None works here, so every command asks.", fix };
}

async function checkBrowser(env: NodeJS.ProcessEnv): Promise<Finding> {
  const { path, fix } = browserStatus(env);
  const loss = "there is no browser tool and new apps are not tried.";
  if (!path) return { status: "warning", detail: `None was found, so ${loss}`, fix };
  try {
    await (await Chromium.launch({ env, profile: join(tmpdir(), newId("bor-doctor")) })).close();
    return { status: "ok", detail: path };
  } catch (error) {
    const advice = "Mend it, or name another with BOR_CHROMIUM. In a container, see docs/deploy.md.";
    return { status: "warning", detail: `${messageOf(error)} So ${loss}`, fix: advice };
  }
}
