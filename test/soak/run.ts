// `npx tsx test/soak/run.ts [MINUTES]`: mixed work on the built product, from well-behaved, slow and vanishing clients.
// It fails if an errand fails, or if what the presence holds grows between the second and the last quarter. Linux only.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { rssMiB } from "../bench/rss.ts";
import { local } from "../features/mcp/support.ts";
import { cleanUp } from "../support/cleanup.ts";
import { familyOf } from "../support/processes.ts";
import { startSite } from "../support/site.ts";
import { startWithSurfaces } from "../support/surfaces.ts";
import { errands, obey } from "./errands.ts";

const SAMPLES = 12;
/** Before a sample, so that connections which are only kept alive have closed. */
const QUIET_MS = 6500;
/** The errands of a round start this far apart, so that they overlap. */
const STAGGER_MS = 40;
/** How far each figure may rise. The chats in memory fill up to their summaries, and the compiler goes on working. */
const ALLOWED = { heldMiB: 3, rssMiB: 25, handles: 3, files: 3, processes: 1 };

const minutes = Number(process.argv[2] ?? 20);
if (!(minutes >= 1 && minutes <= 600)) throw new Error("Give the duration in minutes, from 1 to 600.");

async function start() {
  const site = await startSite({ "/": `<h1>News</h1>${'<p>Some <a href="/more">text</a>.</p>'.repeat(200)}` });
  const bor = await startWithSurfaces({
    model: obey,
    config: {
      models: { "mock/test": { contextTokens: 32_000 } },
      budget: { dailyTokens: 1e12 },
      web: { allowPrivate: [site.host] },
      extensions: [join(import.meta.dirname, "probe.mjs")],
    },
    files: { "mcp.json": { mcpServers: { sums: local("stateless") } }, "files/large.bin": Buffer.alloc(12_000_000) },
  });
  await bor.api("POST", "/api/cron", { name: "Tick", schedule: { everySeconds: 60 }, action: { prompt: "Tick" } });
  return { bor, work: Object.entries(errands(bor, { surface: await bor.create(), site })) };
}

async function measure(bor) {
  const { heldBytes, handles } = await bor.call("bos://extensions/tool/soak_probe");
  return {
    heldMiB: heldBytes / 2 ** 20,
    rssMiB: rssMiB(bor.pid),
    handles,
    files: readdirSync(`/proc/${bor.pid}/fd`).length,
    processes: familyOf(bor.pid).length - 1,
  };
}

async function soak() {
  const { bor, work } = await start();
  const samples = [];
  const failures = new Set();
  let done = 0;
  async function runInTurn([name, errand], index) {
    await pause(index * STAGGER_MS);
    await errand(done++).catch((error) => failures.add(`${name}: ${error.message}`));
  }
  console.log(`| errands | ${Object.keys(ALLOWED).join(" | ")} |\n|${"---|".repeat(6)}`);
  const startedAt = Date.now();
  while (samples.length < SAMPLES) {
    const until = startedAt + (minutes * 60_000 * (samples.length + 1)) / SAMPLES;
    do await Promise.all(work.map(runInTurn));
    while (Date.now() < until - QUIET_MS);
    await pause(QUIET_MS);
    for (const record of [bor.model.requests, bor.model.transcripts, bor.model.headers]) record.length = 0;
    samples.push(await measure(bor));
    console.log(`| ${[done, ...Object.values(samples.at(-1))].map((value) => +value.toFixed(1)).join(" | ")} |`);
  }
  // A leak lifts the lowest figure. The others also hold what is only kept warm, such as a shell.
  const quarter = (n, key) =>
    Math.min(...samples.slice((n * SAMPLES) / 4, ((n + 1) * SAMPLES) / 4).map((row) => row[key]));
  for (const [key, allowed] of Object.entries(ALLOWED)) {
    const growth = quarter(3, key) - quarter(1, key);
    if (growth > allowed) failures.add(`${key} grew by ${growth.toFixed(1)}; ${allowed} is allowed.`);
  }
  if (bor.output.stderr) console.log(`The presence logged:\n${bor.output.stderr.slice(0, 4000)}`);
  return [...failures];
}

const failures = await soak().finally(cleanUp);
console.log(failures.length > 0 ? failures.join("\n") : "Nothing grew, and no errand failed.");
process.exitCode = failures.length > 0 ? 1 : 0;
