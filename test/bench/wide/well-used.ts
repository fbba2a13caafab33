// A presence that has been in use for a while. `scale` is 1 for a usual one, and 10 for ten times that.
import { createHash } from "node:crypto";
import { tempFolder } from "../../support/cleanup.ts";
import { calls, says, writeFiles } from "../../support/presence.ts";
import { startWithSurfaces } from "../../support/surfaces.ts";
import { onTelegram, startTelegram } from "../../support/telegram.ts";
import { STALL_WATCH } from "../stalls.ts";

const AT = "2027-01-01T00:00:00.000Z";
const SYLLABLES = "ba ce di fo gu ha ji ko lu ma ne pi qua ro su te vi wa xe yo zu é ün ing ed s".split(" ");

export const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));
const jsonLines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join("");
const filesOf = (count, make) => Object.fromEntries(times(count, make));

let seed = 7;
/** Made-up words, as unevenly spread as a language's. */
export function prose(words) {
  return times(words, () => {
    const rank = Math.floor(30_000 ** ((seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647));
    return Array.from(rank.toString(26), (digit) => SYLLABLES[Number.parseInt(digit, 26)]).join("");
  }).join(" ");
}

function chat(id, messages, lastWord = "") {
  const message = (n) => ({
    ...(n % 2 === 0 ? { type: "user", actor: "main", from: "client@api", byOwner: true } : { type: "assistant" }),
    id: `${id}-m${n}`,
    turnId: `${id}-t${n >> 1}`,
    at: AT,
    text: `${prose(n % 2 === 0 ? 15 : 60)} ${n === messages - 1 ? lastWord : ""}`,
  });
  const header = { type: "header", title: `Chat ${id}`, actor: "main", createdAt: AT };
  return [`chats/${id}.jsonl`, jsonLines([header, ...times(messages, message)])];
}

function auditLog(count) {
  let prev = "0".repeat(64);
  const line = (n) => {
    const text = JSON.stringify({ seq: n + 1, at: AT, kind: "call", caller: "owner", path: `notes/${n}.md`, prev });
    prev = createHash("sha256").update(text).digest("hex");
    return `${text}\n`;
  };
  return times(count, line).join("");
}

function storedFiles(scale) {
  const dates = { createdAt: AT, updatedAt: AT };
  const memory = (n) => ({
    id: `mem-${n}`,
    text: `${prose(14)} ${n === 77 ? "pangolin" : ""}`,
    source: { by: "owner" },
    ...dates,
  });
  const notification = (n) => ({
    id: `n-${n}`,
    at: AT,
    from: "owner",
    title: `Note ${n}`,
    body: prose(40),
    read: false,
  });
  const now = new Date().toISOString();
  const usage = (n) => ({
    at: now,
    model: "mock/test",
    inputTokens: 90,
    outputTokens: 10,
    costUsd: 0,
    daySoFar: { tokens: 100 * (n + 1), usd: 0 },
  });
  const statement = (rows) => times(rows, (n) => `${n + 1},2027-01-01,Market,groceries,12.50,EUR\n`).join("");
  const skill = (n) => `---\nname: skill-${n}\ndescription: ${prose(25)}\n---\n\n${prose(300)}\n`;
  return {
    ...filesOf(100 * scale, (n) => chat(`c${n}`, 20, n === 61 ? "aardvark" : "")),
    ...Object.fromEntries([chat("long", 200 * scale, "finale")]),
    ...filesOf(500 * scale, (n) => [`files/notes/${n % 50}/${n}.md`, `${prose(100)} ${n === 333 ? "okapi" : ""}\n`]),
    ...filesOf(10 * scale, (n) => [`skills/skill-${n}/SKILL.md`, skill(n)]),
    "files/large.csv": statement(50_000 * scale),
    "files/medium.csv": statement(5000 * scale),
    "memory/main.jsonl": jsonLines(times(1000 * scale, memory)),
    "notifications/inbox.jsonl": jsonLines(times(90 * scale, notification)),
    "logs/audit.jsonl": auditLog(10_000 * scale),
    [`usage/${now.slice(0, 10)}.jsonl`]: jsonLines(times(1000 * scale, usage)),
  };
}

/** A message that is `[tool, input]` in JSON makes the model call that, and then say what it was told. */
function model(_body, { messages }) {
  const last = messages.at(-1);
  if (last.role === "tool") return says(last.text.slice(0, 2000));
  const [call] = /^\[".*\}\]/.exec(last.text) ?? [];
  return call ? calls(...JSON.parse(call)) : says("OK.");
}

export async function startWellUsed(scale) {
  const telegram = await startTelegram();
  const config = {
    models: { "mock/test": { contextTokens: 1_000_000 } },
    budget: { dailyTokens: 1e12 },
    bus: { ratePerSecond: 10_000 },
  };
  const bor = await startWithSurfaces(
    onTelegram(telegram, { model, config, files: { ...storedFiles(scale), ...STALL_WATCH } }),
  );
  const project = tempFolder();
  writeFiles(
    project,
    filesOf(500 * scale, (n) => [`src/${n % 7}/${n % 100}/${n}.ts`, prose(50)]),
  );
  for (let n = 0; n < 20 * scale; n++) await bor.create({ id: `app-${n}`, name: `App ${n}`, doc: prose(80) });
  const state = { rows: times(4000 * scale, (n) => ({ id: n, done: false, text: prose(12) })) };
  await bor.api("PUT", "/api/widgets/app-0/state", { state });
  for (let n = 0; n < 90 * scale; n++) {
    const schedule = { cron: `${n % 60} ${n % 24} 29 2 *` };
    await bor.api("POST", "/api/cron", { name: `Job ${n}`, schedule, action: { notify: { title: `Job ${n}` } } });
  }
  // What a first use costs is part of the measurement.
  await bor.restart();
  return { bor, telegram, project, scale, state };
}
