// Each limit at its default size, on a presence whose heap is capped: a refusal that names it, and nothing lost.
import { once } from "node:events";
import { readdirSync, statSync, truncateSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { HourlyLimits } from "../server/bus/hourly-limits.ts";
import { DEFAULT_LIMITS } from "../server/presence/config-schema.ts";
import { pathsFor } from "../server/presence/paths.ts";
import { Disk } from "../server/store/disk.ts";
import { rssMiB } from "./bench/rss.ts";
import { tempFolder } from "./support/cleanup.ts";
import { calls, says } from "./support/presence.ts";
import { startSite } from "./support/site.ts";
import { COUNTER, startWithSurfaces } from "./support/surfaces.ts";

const MB = 1024 * 1024;
const start = (options) => startWithSurfaces({ ...options, env: { NODE_OPTIONS: "--max-old-space-size=128" } });
const refusal = (limit) => ({ status: 413, message: expect.stringContaining(limit) });
const nested = (levels) => `${"[".repeat(levels)}${"]".repeat(levels)}`;

/** Sends zeros, with no length stated unless the headers do, until the presence answers. */
async function pour(bor, method, path, headers) {
  const outgoing = request(bor.url + path, { method, headers: { authorization: `Bearer ${bor.key}`, ...headers } });
  const write = () => outgoing.write(Buffer.alloc(MB));
  outgoing.on("drain", write).on("error", () => outgoing.destroy());
  write();
  const [response] = await once(outgoing, "response");
  const { error } = await json(response);
  outgoing.destroy();
  return { status: response.statusCode, message: error.message };
}

test("JSON bodies, a surface's HTML and its state", async () => {
  const bor = await start();
  const id = await bor.create({ state: { kept: 1 } });
  const path = `/api/widgets/${id}/state`;
  const put = (state) => bor.api("PUT", path, `{"state":${state}}`);
  expect(await pour(bor, "PUT", path)).toEqual(refusal("8 MB"));
  await expect(put(nested(65))).rejects.toMatchObject(refusal("64 levels"));
  await expect(put(nested(4_000_000))).rejects.toMatchObject(refusal("64 levels"));
  await put(`{"brackets":${JSON.stringify('["\\'.repeat(100_000))},"deep":${nested(61)}}`);
  await put('{"kept":1}');
  await expect(put(`"${"x".repeat(5 * MB)}"`)).rejects.toMatchObject(refusal("5 MB"));
  await expect(put(`[${"0,".repeat(3_000_000)}0]`)).rejects.toMatchObject(refusal("5 MB"));
  const doubling = Array.from({ length: 40 }, (_, n) => ({ op: "copy", from: "", path: `/${n}` }));
  await expect(bor.patch(id, doubling)).rejects.toMatchObject(refusal("5 MB"));
  const deepening = Array.from({ length: 100 }, (_, n) => ({ op: "add", path: "/a".repeat(n + 1), value: {} }));
  await expect(bor.patch(id, deepening)).rejects.toMatchObject(refusal("64 levels"));
  const html = `<p>${"x".repeat(2 * MB)}`;
  await expect(bor.call("bos://surfaces/library/update", { id, html })).rejects.toMatchObject(refusal("2 MB"));
  expect([await bor.stateOf(id), bor.read(`surfaces/${id}/index.html`)]).toEqual([{ kept: 1 }, COUNTER]);
});

test("attachments, uploads and fetches", async () => {
  const bomb = Buffer.concat(Array(100).fill(gzipSync(Buffer.alloc(10 * MB))));
  const site = await startSite({ "/": { headers: { "content-encoding": "gzip" }, body: bomb } });
  const files = { "files/film.bin": "", "files/kept.txt": "Kept" };
  const bor = await start({ files, config: { web: { allowPrivate: [site.host] } } });
  truncateSync(join(bor.home, "film.bin"), 25 * MB + 1);
  await expect(bor.chat("Look", { attachments: ["film.bin"] })).rejects.toMatchObject(refusal("25 MB"));
  const huge = { "content-length": 2048 * MB + 1 };
  expect(await pour(bor, "POST", "/api/files/upload?path=kept.txt", huge)).toEqual(refusal("2 GB"));
  expect([readdirSync(bor.home), bor.read("files/kept.txt")]).toEqual([["film.bin", "kept.txt"], "Kept"]);
  expect((await bor.useTools(["web_fetch", { url: site.url }])).error.message).toContain("10 MB");
  expect(rssMiB(bor.pid, { peak: true })).toBeLessThan(256);

  truncateSync(join(bor.home, "film.bin"), 25 * MB);
  expect((await bor.chat("Look", { attachments: Array(20).fill("film.bin") })).done.reason).toBe("answered");
});

test("a surface's hour", () => {
  const limits = new HourlyLimits({
    clock: { now: () => 0 },
    config: { limits: DEFAULT_LIMITS },
    disk: new Disk(console),
    paths: pathsFor(tempFolder()),
  });
  const most = { ModelCalls: 120, Searches: 120, Fetches: 1200, Images: 20 };
  for (const [kind, count] of Object.entries(most)) {
    const use = () => limits.count({ kind: "surface", id: "app-a" }, `surface${kind}PerHour`);
    Array.from({ length: count }, use);
    expect(use).toThrow(new RegExp(`gets ${count} .*limits.surface${kind}PerHour`));
  }
});

test("a command's log, a result in the prompt, the longest message and the steps of a turn", async () => {
  const bor = await start({ config: { bus: { ratePerSecond: 1000 } } });
  const { told, result } = await bor.useTools(["execute_command", { command: "yes 0123456789 | head -c 120000000" }]);
  expect([result.exitCode, Buffer.byteLength(told) <= 32 * 1024]).toEqual([0, true]);
  const logs = readdirSync(bor.dataDir, { recursive: true }).filter((path) => path.endsWith(".log"));
  expect(logs.map((path) => statSync(join(bor.dataDir, path)).size)).toEqual([50 * MB]);

  bor.model.push({ calls: Array(40).fill({ name: "list_files" }) });
  expect([(await bor.chat("All at once")).results.length, bor.output.stderr]).toEqual([40, ""]);

  const long = "word ".repeat(1_600_000);
  const { chatId, done } = await bor.chat(long);
  expect(done.reason).toBe("answered");
  expect((await bor.api("GET", `/api/chats/${chatId}`)).messages[0].text === long).toBe(true);

  bor.model.push(...Array(80).fill(calls("list_files")), says("On we go."));
  const endless = await bor.chat("Go", { chatId });
  expect([endless.results.length, endless.done.error.message]).toEqual([80, expect.stringContaining("80 steps")]);
  expect((await bor.chat("continue", { chatId })).text).toBe("On we go.");
});
