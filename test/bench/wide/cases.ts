// Each case does one thing through one interface, and checks the result. Its name gives the larger size. `grows` says
// that the job itself is ten times as large there.
import assert from "node:assert/strict";
import { times } from "./well-used.ts";

const flat = (name, run) => ({ name, run });
const grows = (name, run) => ({ name, run, grows: true });
const get = ({ bor }, path) => bor.api("GET", path);
const atLeast = (list, count) => assert.ok(list.length >= count, `${list.length} is fewer than ${count}`);

/** A turn in which the model makes this call. Its reply is the tool's result. */
async function asModel({ bor }, tool, input) {
  const turn = await bor.chat(JSON.stringify([tool, input]));
  assert.ok(turn.results[0].ok, turn.text);
  return turn;
}

async function byMcp({ bor }, uri, input) {
  const params = { name: "resolve_bos_uri", arguments: { uri, arguments: input } };
  const body = { jsonrpc: "2.0", id: 1, method: "tools/call", params };
  const headers = { "content-type": "application/json", accept: "application/json, text/event-stream" };
  return await (await bor.request("POST", "/mcp", { body, headers })).text();
}

async function byCli({ bor }, ...args) {
  const { code, stdout, stderr } = await bor.cli(args);
  assert.equal(code, 0, stderr);
  return stdout;
}

const chats = [
  flat("HTTP: a turn in a new chat, beside all of the below", async ({ bor }) =>
    assert.equal((await bor.chat("Hello there")).text, "OK."),
  ),
  grows("HTTP: a turn in a chat of 2,000 messages", async ({ bor }) =>
    assert.equal((await bor.chat("Go on", { chatId: "long" })).text, "OK."),
  ),
  flat("Channel: a turn on Telegram", async ({ telegram }) => assert.equal(await telegram.ask("Hello"), "OK.")),
  flat("CLI: bor ask", async (used) => assert.equal(await byCli(used, "ask", "Hello"), "OK.\n")),
  grows("HTTP: list 1,000 chats", async (used) => atLeast((await get(used, "/api/chats")).chats, 100 * used.scale)),
  grows("HTTP: read a chat of 2,000 messages", async (used) =>
    atLeast((await get(used, "/api/chats/long")).messages, 200 * used.scale),
  ),
  grows("HTTP: export it", async (used) =>
    assert.match((await get(used, "/api/chats/long/export")).markdown, /finale/),
  ),
  grows("HTTP: search 22,000 messages", async (used) =>
    assert.equal((await get(used, "/api/search/chats?query=aardvark")).hits[0].chatId, "c61"),
  ),
  grows("HTTP: usage of 10,000 requests", async (used) =>
    assert.match(JSON.stringify(await get(used, "/api/usage")), /mock\/test/),
  ),
];

const memories = [
  flat("Tool: recall from 10,000 memories", async (used) =>
    assert.match((await asModel(used, "recall", { query: "pangolins" })).text, /pangolin/),
  ),
  flat("CLI: the same", async (used) => assert.match(await byCli(used, "memory", "recall", "pangolins"), /pangolin/)),
  flat("MCP: the same", async (used) =>
    assert.match(await byMcp(used, "bos://memory/mos/recall", { query: "pangolins" }), /mem-77/),
  ),
  grows("HTTP: remember and forget", async ({ bor }, run) => {
    const { id } = await bor.call("bos://memory/mos/remember", { text: `The owner keeps ${run} llamas` });
    await bor.api("DELETE", `/api/memories/${id}`);
    assert.equal((await bor.api("GET", `/api/memories/${id}`)).memory, undefined);
  }),
  grows("HTTP: search memories, chats and surfaces", async ({ bor }) =>
    assert.match(JSON.stringify(await bor.call("bos://memory/kos/search", { query: "aardvark" })), /c61/),
  ),
  grows("HTTP: list 100 skills", async (used) => atLeast((await get(used, "/api/skills")).skills, 10 * used.scale)),
];

const surfaces = [
  grows("HTTP: list 200 surfaces", async (used) =>
    atLeast((await get(used, "/api/surfaces")).surfaces, 20 * used.scale),
  ),
  grows("Bridge: read a 5 MB state", async ({ bor, state }) => {
    const read = await bor.api("GET", "/api/widgets/app-0/state", undefined, { token: await bor.tokenOf("app-0") });
    assert.equal(read.state.rows.length, state.rows.length);
  }),
  flat("Bridge: a small patch of it", async ({ bor }, run) => {
    const body = { ops: [{ op: "replace", path: `/rows/${run}/done`, value: true }], brief: true };
    assert.ok(
      (await bor.api("PATCH", "/api/widgets/app-0/state", body, { token: await bor.tokenOf("app-0") })).revision > run,
    );
  }),
  flat("Tool: a small patch of it", (used, run) =>
    asModel(used, "mutate_surface_data", {
      id: "app-0",
      ops: [{ op: "replace", path: `/rows/${run}/text`, value: "New" }],
    }),
  ),
  grows("HTTP: replace it", async ({ bor, state }, run) =>
    assert.equal((await bor.api("PUT", "/api/widgets/app-0/state", { state: { ...state, run } })).state.run, run),
  ),
];

const files = [
  grows("HTTP: download 20 MB", async ({ bor, scale }) => {
    let bytes = 0;
    // Counted as it comes, since gathering it would time the client's own memory.
    for await (const { length } of (await bor.request("GET", "/api/files/raw?path=large.csv")).body) bytes += length;
    assert.ok(bytes > 2e6 * scale);
  }),
  flat("Tool: read its first lines", async (used) =>
    assert.match((await asModel(used, "read_file", { path: "large.csv", limit: 5 })).text, /^1,2027/),
  ),
  grows("Tool: read its last line", async (used) => {
    const offset = 50_000 * used.scale;
    assert.ok((await asModel(used, "read_file", { path: "large.csv", offset })).text.startsWith(`${offset},`));
  }),
  grows("Tool: edit one line of 2 MB", (used, run) =>
    asModel(used, "replace_in_file", {
      path: "medium.csv",
      edits: [{ search: `\n${run + 900},2027`, replace: `\n${run + 900},2028` }],
    }),
  ),
  grows("Tool: search 5,000 files", async (used) =>
    assert.match((await asModel(used, "search_files", { regex: "okapi", path: "notes" })).text, /333\.md/),
  ),
  grows("Tool: list them", async (used) =>
    assert.match((await asModel(used, "list_files", { path: "notes", recursive: true })).text, /notes\/0\/0\.md/),
  ),
  flat("Tool: write a file, then undo", async (used) => {
    const { turnId } = await asModel(used, "write_file", { path: "new.md", content: "New" });
    assert.equal((await used.bor.api("POST", `/api/turns/${turnId}/undo`, {})).restored.length, 1);
  }),
  grows("Tool: a command beside 5,000 files", async (used) =>
    assert.match((await asModel(used, "execute_command", { command: "ls" })).text, /large\.csv/),
  ),
  grows("Tool: the same with 5,000 more in a granted folder", async (used, run) => {
    if (run === 0) await used.bor.api("POST", "/api/files/folders", { path: used.project, writable: true });
    assert.match((await asModel(used, "execute_command", { command: "ls", cwd: used.project })).text, /src/);
  }),
];

const records = [
  grows("HTTP: list 900 jobs", async (used) => atLeast((await get(used, "/api/cron")).jobs, 90 * used.scale)),
  grows("CLI: the same", async (used) =>
    atLeast(JSON.parse(await byCli(used, "cron", "list", "--json")).jobs, 90 * used.scale),
  ),
  flat("HTTP: make a job and run it", async ({ bor }) => {
    const job = { name: "Tea", schedule: { everySeconds: 86_400 }, action: { notify: { title: "Tea" } } };
    await bor.api("POST", `/api/cron/${(await bor.api("POST", "/api/cron", job)).id}/run`, {});
  }),
  grows("HTTP: list 900 notifications", async (used) =>
    atLeast((await get(used, "/api/notifications?limit=1000")).notifications, 90 * used.scale),
  ),
  flat("HTTP: push five more", ({ bor }) =>
    Promise.all(
      times(5, async (n) => assert.ok((await bor.api("POST", "/api/notifications", { title: `More ${n}` })).id)),
    ),
  ),
  flat("HTTP: the newest of 100,000 audit lines", async (used) =>
    assert.match(JSON.stringify(await get(used, "/api/audit?limit=50")), /notifications/),
  ),
  grows("CLI: verify them", (used) => byCli(used, "audit", "verify")),
  flat("HTTP: the status", async (used) => assert.ok((await get(used, "/api/status")).sandbox)),
];

export const cases = [...chats, ...memories, ...surfaces, ...files, ...records];
