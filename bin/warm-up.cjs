// Runs BOR on a scratch folder, and stores the code that V8 compiled on the way. Each pass adds to the one before: a
// first start, a start on a used folder, and `bor ask`.
const { spawnSync } = require("node:child_process");
const { randomUUID } = require("node:crypto");
const { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } = require("node:fs");
const { createServer } = require("node:http");
const { tmpdir } = require("node:os");
const { dirname, join } = require("node:path");

const { BOR_DATA_DIR: dataDir, BOR_API_KEY: key } = process.env;
const frame = (delta, finish) => `data: ${JSON.stringify({ choices: [{ delta, finish_reason: finish }] })}\n\n`;
const call = { index: 0, id: "call", function: { name: "read_file", arguments: '{"path":"missing.txt"}' } };
const answer = frame({ content: "Hello" }) + frame({}, "stop");
const replies = [answer, frame({ tool_calls: [call] }, "tool_calls"), answer];
const at = new Date().toISOString();
const memory = { id: "mem-warm", text: "Likes warm starts", source: { by: "owner" }, createdAt: at, updatedAt: at };
/** What nearly every owner has, and so a usual first turn reads. */
const USUAL_FILES = {
  "memory/main.jsonl": `${JSON.stringify(memory)}\n`,
  "skills/warm/SKILL.md": "---\nname: warm\ndescription: Warms up.\n---\n\nSay hello.\n",
};

function runPasses() {
  const env = {
    PATH: process.env.PATH,
    BOR_DATA_DIR: mkdtempSync(join(tmpdir(), "bor-warm-up-")),
    BOR_API_KEY: randomUUID(),
  };
  for (const args of [
    ["start", "--no-open"],
    ["start", "--no-open"],
    ["ask", "Hi"],
  ]) {
    spawnSync(process.execPath, [__filename, ...args], {
      env,
      stdio: ["ignore", "ignore", "inherit"],
      timeout: 60_000,
      windowsHide: true,
    });
  }
  rmSync(env.BOR_DATA_DIR, { recursive: true, force: true });
}

function store(name) {
  const { scripts, cacheOf } = require("./bor.cjs");
  const draft = `${cacheOf(name)}.${process.pid}`;
  writeFileSync(draft, scripts.get(name).createCachedData());
  renameSync(draft, cacheOf(name));
}

async function takeTurn(url) {
  const reply = await fetch(`${url}/api/chat`, {
    method: "POST",
    headers: { authorization: `Bearer ${key}` },
    body: '{"message":"Hi"}',
  });
  if (!(await reply.text()).includes('"answered"')) throw new Error("A warm-up turn failed.");
}

async function runPass(modelPort) {
  const providers = { warm: { protocol: "openai-chat", baseUrl: `http://127.0.0.1:${modelPort}` } };
  const state = join(dataDir, "gateway.state");
  writeFileSync(join(dataDir, "config.json"), JSON.stringify({ model: "warm/up", providers }));
  rmSync(state, { force: true });
  for (const [path, text] of Object.entries(USUAL_FILES)) {
    mkdirSync(dirname(join(dataDir, path)), { recursive: true });
    writeFileSync(join(dataDir, path), text);
  }
  const { scripts } = require("./bor.cjs");
  if (process.argv[2] === "ask") return void process.on("exit", () => store("core"));

  while (!existsSync(state)) await new Promise((resolve) => setTimeout(resolve, 5));
  const { url } = JSON.parse(readFileSync(state, "utf8"));
  await takeTurn(url);
  if (scripts.has("rest"))
    console.warn("A plain first turn loads rest.cjs. See ALSO_IN_CORE in scripts/build-server.mjs.");
  store("core");
  await takeTurn(url);
  store("rest");
  process.exit(0);
}

if (process.argv.length === 2) runPasses();
else {
  const model = createServer((request, response) => {
    response.writeHead(200, { "content-type": "text/event-stream" });
    request
      .resume()
      .on("end", () => response.end(request.method === "POST" ? `${replies.shift()}data: [DONE]\n\n` : "{}"));
  });
  model.listen(0, "127.0.0.1", () => runPass(model.address().port));
}
