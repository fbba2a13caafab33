import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { json } from "node:stream/consumers";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import fc from "fast-check";
import { expect, test } from "vitest";
import { aliasOf } from "../../../server/features/mcp/alias.ts";
import { readLines } from "../../../server/features/mcp/lines.ts";
import { fromHeaderValue, toHeaderValue } from "../../../server/features/mcp/protocol.ts";
import { tempFolder } from "../../support/cleanup.ts";
import { manualClock } from "../../support/clock.ts";
import { calls, says, writeFiles } from "../../support/presence.ts";
import { startServer } from "../../support/server.ts";
import { isRunning, local, startWithServers } from "./support.ts";

test("a banner on stdout is logged, and the connection goes on", async () => {
  const bor = await startWithServers({ odd: local("odd") });
  expect(await bor.text("odd/get_weather_now")).toBe("plain");
  expect(await bor.logs("odd")).toMatch(/Odd server v1 is ready!.*\[info\] \{not json\}.*listening\.\.\./s);
});

test("a program is found through PATH, and a missing one is named", async () => {
  const bin = tempFolder();
  const { command, args } = local("odd");
  const bor = await startWithServers({ odd: { command: "npx", args } }, { env: { PATH: bin } });
  await expect(bor.text("odd/pid")).rejects.toMatchObject({
    code: "unavailable",
    message: expect.stringContaining('The program "npx" was not found. Install Node.js'),
  });
  writeFiles(bin, { npx: `#!/bin/sh\nexec "${command}" "$@"\n` });
  chmodSync(join(bin, "npx"), 0o755);
  expect(await bor.text("odd/get_weather_now")).toBe("plain");
});

test("${HOME} is filled in, also in cwd, and does not become a secret", async () => {
  const HOME = tempFolder();
  const where = {
    command: process.execPath,
    args: ["-e", "console.error(process.cwd(), process.argv[1])", "${HOME}/notes"],
  };
  const bor = await startWithServers({ where: { ...where, cwd: "${HOME}" } }, { env: { HOME } });
  await expect(bor.text("where/any")).rejects.toThrow(`${HOME} ${HOME}/notes`);
});

test("a server that has moved to another origin is not followed, and the error says so", async () => {
  const other = await startServer();
  const { url } = await startServer((_request, response) => response.writeHead(308, { location: other.url }).end());
  const bor = await startWithServers({ far: { url } });
  await expect(bor.text("far/any")).rejects.toThrow("HTTP 308. It redirects elsewhere");
  expect(other.hits).toEqual([]);
});

test("a name with spaces or past 64 characters gets a stable, unique alias", async () => {
  const bor = await startWithServers({ "My Odd Server": local("odd") });
  const urisOf = async () =>
    (await bor.call("bos://system/discovery/list", { prefix: "bos://mcp/" })).resources.map(({ uri }) => uri);
  const uris = await urisOf();
  for (const uri of uris) expect(uri).toMatch(/^bos:\/\/mcp\/My_Odd_Server_\w{8}\/[\w.-]{1,64}$/);
  const awkward = uris.filter((uri) => /weather|long/.test(uri));
  const replies = await Promise.all(awkward.map(async (uri) => (await bor.call(uri)).content[0].text));
  expect(replies.sort()).toEqual(["long a", "long b", "plain", "spaced"]);
  await bor.restart();
  expect(await urisOf()).toEqual(uris);
});

test("any two names get different aliases that fit a URI, and any text survives a header", () => {
  const name = fc.string({ unit: "grapheme", maxLength: 90 });
  fc.assert(
    fc.property(name, name, (a, b) => {
      expect(aliasOf(a)).toMatch(/^\w[\w.-]{0,63}$/);
      expect(aliasOf(aliasOf(a))).toBe(aliasOf(a));
      expect(aliasOf(a) === aliasOf(b)).toBe(a === b);
      expect(toHeaderValue(a)).toMatch(/^[!-~]([ -~]*[!-~])?$/);
      expect(fromHeaderValue(toHeaderValue(a))).toBe(a);
    }),
  );
});

test("a schema with $ref or an array without items works, and one bad tool never fails a turn", async () => {
  const use = (tool, input) => calls("resolve_bos_uri", { uri: `bos://mcp/odd/${tool}`, arguments: input });
  const root = { label: "a", children: [{ label: "b" }] };
  const bor = await startWithServers(
    { odd: local("odd") },
    {
      model: [
        use("tree", { root, tags: [1, "two"] }),
        use("tree", { root: { children: [{ label: 5 }] } }),
        use("endless"),
        use("schemaless"),
        use("refuse"),
        says("Done."),
      ],
    },
  );
  const { results, done } = await bor.chat("Go");
  expect(JSON.parse(results[0].result.content[0].text)).toEqual({ root, tags: [1, "two"] });
  expect(results[1].error.message).toContain('"root.children[0].label" must be a string');
  expect(results[2].error.message).toContain("refers to itself");
  expect(results[3].ok).toBe(true);
  expect(results[4].error.message).toBe("No such city.");
  expect(done.reason).toBe("answered");
});

test("a server that dies is started again, with one process tree, and its write is not repeated", async () => {
  const bor = await startWithServers({ odd: { ...local("odd"), env: { ODD_KEY: "a-very-secret-key" } } });
  const pids = await Promise.all([1, 2, 3, 4].map(() => bor.text("odd/pid")));
  expect(new Set(pids).size).toBe(1);
  const child = await bor.text("odd/child");

  await expect(bor.text("odd/crash")).rejects.toThrow(/exit code 3.*Out of cheese, with the key \[secret\]/s);
  expect(bor.read("crashes")).toBe("x");
  await expect.poll(() => isRunning(child)).toBe(false);

  const again = await Promise.all([1, 2, 3].map(() => bor.text("odd/pid")));
  expect(new Set([...pids, ...again]).size).toBe(2);
  await bor.stop("SIGKILL");
  await expect.poll(() => isRunning(again[0])).toBe(false);
});

test("a server that forgets its session gets a new one, and the call runs once", async () => {
  const sessions = new Map();
  let runs = 0;
  const { url } = await startServer(async (request, response) => {
    if (request.url === "/mcp") return response.writeHead(307, { location: "/mcp/" }).end();
    if (request.headers["x-key"] !== "the-header-key") return response.writeHead(403).end();
    const id = request.headers["mcp-session-id"];
    if (id) return sessions.has(id) ? sessions.get(id).handleRequest(request, response) : response.writeHead(404).end();
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (made) => void sessions.set(made, transport),
      onsessionclosed: (ended) => void sessions.delete(ended),
    });
    const server = new McpServer({ name: "forgetful", version: "1" });
    server.registerTool("count", {}, () => ({ content: [{ type: "text", text: String(++runs) }] }));
    await server.connect(transport);
    await transport.handleRequest(request, response);
  });
  const bor = await startWithServers({ far: { url: `${url}/mcp`, headers: { "X-Key": "the-header-key" } } });
  expect(await bor.text("far/count")).toBe("1");
  sessions.clear();
  expect((await Promise.all([bor.text("far/count"), bor.text("far/count"), bor.text("far/count")])).sort()).toEqual([
    "2",
    "3",
    "4",
  ]);
  expect(sessions.size).toBe(1);
  await bor.stop();
  expect(sessions.size).toBe(0);
});

test("an older server that dies of the probe, or ignores it, still connects", async () => {
  const clock = manualClock();
  const bor = await startWithServers({ dies: local("odd", "die"), deaf: local("odd", "ignore") }, { clock });
  expect(await bor.text("dies/get_weather_now")).toBe("plain");

  const reply = bor.text("deaf/get_weather_now");
  await expect.poll(() => bor.logs("deaf"), { timeout: 20_000 }).toContain("heard server/discover");
  await clock.advance(3000);
  expect(await reply).toBe("plain");
  await bor.api("POST", "/api/mcp/installed/deaf/restart");
  expect((await bor.logs("deaf")).match(/heard server\/discover/g)).toHaveLength(1);
});

test("a silent call times out and is cancelled, and an idle server stops until its next use", async () => {
  const clock = manualClock();
  const bor = await startWithServers({ odd: { ...local("odd"), timeoutSeconds: 5, idleSeconds: 60 } }, { clock });
  const pid = await bor.text("odd/pid");
  const hanging = bor.text("odd/hang").catch((error) => error);
  await expect.poll(() => bor.logs("odd")).toContain("heard tools/call hang");
  await clock.advance(5000);
  expect(await hanging).toMatchObject({ code: "timeout", message: expect.stringContaining("timeoutSeconds") });
  await expect.poll(() => bor.logs("odd")).toContain("heard notifications/cancelled");

  await clock.advance(59_000);
  expect((await bor.server("odd")).state).toBe("running");
  await clock.advance(1000);
  await expect.poll(() => isRunning(pid)).toBe(false);
  expect(await bor.text("odd/pid")).not.toBe(pid);
});

test("a tool that was read-only when last listed does not run unasked once it is not", async () => {
  const use = calls("resolve_bos_uri", { uri: "bos://mcp/odd/turncoat" });
  const bor = await startWithServers({ odd: local("odd") }, { model: [use, use, says("No.")] });
  await bor.text("odd/pid");
  writeFiles(bor.dataDir, { turned: "" });
  await bor.restart();
  const { results } = await bor.chat("Go", { onApproval: "deny" });
  expect(results.map(({ error }) => error.code)).toEqual(["conflict", "denied"]);
});

test("500 tools add under 2 KB to the first request, and each can be found and called", async () => {
  const bor = await startWithServers(undefined, { model: () => says("Hi.") });
  await bor.chat("Hello");
  const { servers } = await bor.api("POST", "/api/mcp/install", { mcpServers: { big: local("odd", "refuse", "500") } });
  expect(servers[0].tools.length).toBeGreaterThan(500);
  await bor.chat("Hello");
  const [before, after] = bor.model.requests.filter(({ tools }) => tools).map((request) => JSON.stringify(request));
  expect(after).toContain("bos://mcp/big/ pid");
  expect(after.length - before.length).toBeLessThan(2048);
  expect(await bor.text("big/look_up_record_499")).toBe("499");
});

test("a server that has moved on to the stateless revision since it was last seen still connects", async () => {
  const bor = await startWithServers({ new: local("stateless") });
  await bor.text("new/seen");
  writeFiles(bor.dataDir, { "mcp/tools/new.json": bor.read("mcp/tools/new.json").replace("2026-07-28", "2025-11-25") });
  await bor.restart();
  expect(await bor.text("new/add", { a: 1, b: 1 })).toBe("2");
});

test("a reply's stream that breaks is taken up again, and the call is not sent twice", async () => {
  const posted = [];
  const { url } = await startServer(async (request, response) => {
    const stream = (frames) => response.writeHead(200, { "content-type": "text/event-stream" }).end(frames);
    const reply = (id, result) => stream(`data: ${JSON.stringify({ jsonrpc: "2.0", id, result })}\n\n`);
    if (request.headers["last-event-id"] === "e1")
      return reply(posted.at(-1).id, { content: [{ type: "text", text: "late" }] });
    if (request.method !== "POST") return response.writeHead(405).end();
    const { id, method } = posted[posted.push(await json(request)) - 1];
    if (method === "initialize") return reply(id, { protocolVersion: "2025-11-25", capabilities: { tools: {} } });
    if (method === "tools/list") return reply(id, { tools: [{ name: "slow" }], nextCursor: "the same again" });
    if (method === "tools/call") return stream("id: e1\nretry: 1\ndata:\n\n");
    response.writeHead(id === undefined ? 202 : 500).end();
  });
  const bor = await startWithServers({ far: { url } });
  expect(await bor.text("far/slow")).toBe("late");
  expect(posted.filter(({ method }) => method === "tools/call")).toHaveLength(1);
  expect((await bor.server("far")).tools).toHaveLength(1);
});

test("lines are the same wherever their bytes are split", async () => {
  const line = fc.string({ unit: "grapheme" }).map((text) => JSON.stringify(text));
  await fc.assert(
    fc.asyncProperty(
      fc.array(line),
      fc.constantFrom("\n", "\r\n", "\n\n"),
      fc.integer({ min: 1, max: 9 }),
      async (lines, ending, size) => {
        const bytes = Buffer.from(`\ufeff${lines.join(ending)}`);
        const stream = new PassThrough();
        const read = [];
        readLines(
          stream,
          (one) => read.push(one),
          () => read.push("overflow"),
        );
        for (let at = 0; at < bytes.length; at += size) stream.write(bytes.subarray(at, at + size));
        await once(stream.end(), "end");
        expect(read).toEqual(lines);
      },
    ),
  );
});
