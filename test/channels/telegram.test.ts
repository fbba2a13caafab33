import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { manualClock } from "../support/clock.ts";
import { fails, held } from "../support/model.ts";
import { calls, says, startPresence } from "../support/presence.ts";
import { readFields } from "../support/read-fields.ts";
import { startServer } from "../support/server.ts";
import { BOT_TOKEN, OTHER_BOT_TOKEN, onTelegram, startTelegram } from "../support/telegram.ts";
import { channelOf, lastHeard, PNG, startOnTelegram, untilState } from "./support.ts";

const CODE = Array.from({ length: 300 }, (_, line) => `if (a < ${line} && b) total += 1000;`).join("\n");

test("a reply is formatted and escaped, goes as plain text after a parse error, and never holds reasoning", async () => {
  const text = "<think>Private.</think>**Ask** <ann@example.com> about a_b*c & [this](https://example.com/?a=1&b=2)";
  const { telegram } = await startOnTelegram({ model: () => ({ text, reasoning: "Private too." }) });
  telegram.write("Who?");
  expect((await telegram.next()).html).toBe(
    '<b>Ask</b> &lt;ann@example.com&gt; about a_b*c &amp; <a href="https://example.com/?a=1&amp;b=2">this</a>',
  );
  telegram.failNext("sendMessage", 400, "Bad Request: can't parse entities");
  telegram.write("Again");
  expect(await telegram.next()).toMatchObject({
    text: "Ask <ann@example.com> about a_b*c & this (https://example.com/?a=1&b=2)",
    html: undefined,
  });
  expect(JSON.stringify(telegram.calls)).not.toContain("Private");
});

test("a 9,000-character reply is split with its code block closed in each part, and a fault repeats no part", async () => {
  const { telegram } = await startOnTelegram({
    model: [says(`Here:\n\n\`\`\`js\n${CODE}\n\`\`\`\n\nDone.`), says("Next.")],
  });
  await telegram.ask("/help");
  telegram.failNext("sendMessage");
  telegram.failNext("sendMessage", 429, "Too Many Requests: retry after 1", { retry_after: 1 });
  for (let count = 0; count < 2; count++) telegram.failNext("sendMessage", 502, "Bad Gateway");
  telegram.write("Code, please");
  const parts = [await telegram.next(), await telegram.next(), await telegram.next()];
  expect(CODE.length).toBeGreaterThan(9000);
  expect(parts.map(({ text }) => text).join("")).toBe(`Here:\n\n${CODE}\n\nDone.`);
  for (const { html } of parts) expect(html).toMatch(/<pre><code class="language-js">if .*;\n?<\/code><\/pre>/s);
  expect(await telegram.ask("More")).toBe("Next.");
});

test("after a crash, a long reply goes on behind the last part that went out", async () => {
  const { bor, telegram } = await startOnTelegram({ model: [says(`\`\`\`\n${CODE}\n\`\`\``)] });
  telegram.failNext("sendMessage");
  telegram.failNext("sendMessage", 429, "Too Many Requests: retry after 900", { retry_after: 900 });
  telegram.write("Code, please");
  await expect.poll(() => bor.output.stderr).toContain("will be tried again");
  await bor.restart("SIGKILL");
  const parts = [await telegram.next(), await telegram.next(), await telegram.next()];
  expect(parts.map(({ text }) => text).join("")).toBe(CODE);
});

test("two presences on one token back off and say why, and the one that stays recovers", async () => {
  const [telegram, clock] = [await startTelegram(), manualClock()];
  const first = await startPresence(onTelegram(telegram, { clock, model: () => says("First.") }));
  await expect.poll(() => telegram.calls.some(({ timeout }) => timeout > 0)).toBe(true);
  const second = await startPresence(onTelegram(telegram));
  await untilState(first, "retrying");
  expect((await first.api("GET", "/api/status")).channels[0].error).toContain(
    "Another program is using this bot token",
  );
  await second.stop();

  const tries = () => telegram.calls.filter(({ method }) => method === "getMe").length;
  const before = tries();
  telegram.failNext("getUpdates", 409, "Conflict: terminated by other getUpdates request");
  await clock.advance(1000);
  await expect.poll(() => telegram.calls.at(-1).method === "getUpdates" && tries()).toBe(before + 1);
  await clock.advance(1000);
  expect([(await channelOf(first)).state, tries()]).toEqual(["retrying", before + 1]);
  telegram.write("Anyone?");
  await expect.poll(() => clock.advance(1000).then(telegram.texts)).toEqual(["First."]);
  expect((await channelOf(first)).error).toBeUndefined();
  expect(first.output.stderr.match(/Another program/g)).toHaveLength(1);
});

test("the offset is on disk for each bot: a restart replays nothing, and a new token is not deaf", async () => {
  const { bor, telegram } = await startOnTelegram();
  const first = telegram.write("One");
  await telegram.next();
  await expect.poll(() => bor.read("mailboxes/channel@phone.jsonl")).toContain("done");
  await bor.stop("SIGKILL");
  telegram.bot.updates.push({ update_id: 900_000, message: first });
  telegram.calls.length = 0;
  await bor.start();
  await telegram.ask("Two");
  expect(telegram.calls.find(({ method }) => method === "getUpdates").offset).toBe(900_001);

  await bor.api("PATCH", "/api/config", { secrets: { TELEGRAM_BOT_TOKEN: OTHER_BOT_TOKEN } });
  await telegram.ask("Three", { token: OTHER_BOT_TOKEN, message_id: first.message_id });
  expect([bor.model.requests.length, (await channelOf(bor)).account]).toEqual([3, "@rose1_bot"]);
});

test("an offset from before a quiet week is dropped, since Telegram then numbers afresh", async () => {
  const cursor = { botId: 7001, offset: 999_999_999, atMs: Date.now() - 8 * 86_400_000 };
  const { telegram } = await startOnTelegram({ files: { "channels/phone.telegram.json": { cursor } } });
  expect(await telegram.ask("Back")).toBe("OK.");
});

test("/new, /chats, /resume, /undo, /stop and mentions", async () => {
  const slow = held(says("Thinking"));
  const { bor, telegram } = await startOnTelegram({
    config: { actors: { scout: { displayName: "Scout" } } },
    model: [
      calls("write_file", { path: "a.txt", content: "a" }),
      says("Written."),
      says("Scout here."),
      says("Back."),
      slow,
    ],
  });
  expect([await telegram.ask("/undo"), await telegram.ask("/stop")]).toEqual([
    "There is nothing to undo.",
    "Nothing is running.",
  ]);
  await telegram.ask("Write *a*");
  expect(await telegram.ask("/new")).toBe("A new chat has begun.");
  await telegram.ask("@scout look");
  expect(bor.model.transcripts.at(-1)).toMatchObject({
    system: expect.stringContaining("Scout"),
    messages: [{ role: "user" }],
  });
  expect(await telegram.ask("/undo")).toBe("There is nothing to undo.");
  expect(await telegram.ask("/chats")).toContain("1. look (this one)\n2. Write *a*");
  expect(await telegram.ask("/resume 9")).toContain("no such chat");
  expect(await telegram.ask("/resume 2")).toBe('Back in "Write *a*".');
  expect(await telegram.ask("/undo")).toMatch(/^Put back as it was:\n- .*a\.txt$/);
  expect(readdirSync(bor.home)).toEqual([]);
  expect(await telegram.ask("/etc/hosts is what?")).toBe("Back.");
  expect(bor.model.transcripts.at(-1).messages[0].text).toContain("Write *a*");

  telegram.write("Think hard");
  await slow.reached;
  expect(await telegram.ask("/stop")).toMatch(/Stopped\.$/);
  const elsewhere = held(says("From the shell"));
  bor.model.push(elsewhere);
  const shellTurn = bor.chat("Go on", { chatId: (await bor.api("GET", "/api/chats")).chats[0].id });
  await elsewhere.reached;
  expect([await telegram.ask("/stop"), (await shellTurn).done.reason]).toEqual(["Stopped.", "stopped"]);
  bor.model.push(fails(400, "No such model"));
  expect(await telegram.ask("Hi")).toContain("No such model");
});

test("a long turn shows a quiet draft, which gives way to one reply, also when a second message steers it", async () => {
  const clock = manualClock();
  const steps = [held({ text: "Looking.", reasoning: "Private.", ...calls("list_files") }), held(says("Found it."))];
  const { bor, telegram } = await startOnTelegram({ clock, model: steps });
  const draftAfterTick = () => clock.advance(3000).then(() => telegram.messages[0]);
  telegram.write("Find it");
  await expect.poll(draftAfterTick).toMatchObject({ text: "Looking.", quiet: true });
  telegram.write("The blue one");
  await expect.poll(() => bor.read("mailboxes/agent@main.jsonl")).toContain("blue");
  steps[0].release();
  await expect.poll(draftAfterTick).toMatchObject({ text: "Looking.\n\nFound it." });
  steps[1].release();
  expect(await telegram.next()).toMatchObject({ text: "Found it.", quiet: undefined });
  await expect.poll(() => telegram.messages[0].deleted).toBe(true);
  expect(await telegram.ask("/stop")).toBe("Nothing is running.");
  expect(telegram.calls).toContainEqual(expect.objectContaining({ method: "sendChatAction", action: "typing" }));
});

test("photos and documents go both ways, and what cannot be handled is answered with the reason", async () => {
  const { bor, telegram } = await startOnTelegram({ model: [says("A dot."), says("A table.")] });
  await telegram.ask(undefined, { caption: "What is this?", photo: [telegram.file("small"), telegram.file(PNG)] });
  expect(JSON.stringify(bor.model.requests[0])).toContain(`data:image/png;base64,${PNG.toString("base64")}`);
  await telegram.ask(undefined, { document: telegram.file("a,b\n", { file_name: '../März "1".csv' }) });
  const path = 'attachments/_März "1".csv';
  expect(readFileSync(join(bor.home, path), "utf8")).toBe("a,b\n");

  const photo = `attachments/${readdirSync(join(bor.home, "attachments")).find((name) => name.startsWith("photo"))}`;
  const sends = (file) => calls("resolve_bos_uri", { uri: "send_file", arguments: { path: file } });
  bor.model.push(sends(photo), sends(path), calls("write_file", { path: "sent.txt", content: "2" }), says("Sent."));
  telegram.write("Send them back");
  expect((await telegram.next()).photo.bytes).toEqual(PNG);
  expect((await telegram.next()).document).toMatchObject({ name: "_März _1_.csv", bytes: Buffer.from("a,b\n") });
  await telegram.next();
  expect(await telegram.ask("/undo")).toContain(`Cannot be taken back:\n- Sent ${photo} to channel@phone/42`);
  telegram.failNext("sendPhoto", 400, "Bad Request: PHOTO_INVALID_DIMENSIONS");
  await bor.call("bos://channels/files/send", { path: photo });
  expect((await telegram.next()).document.bytes).toEqual(PNG);

  const huge = telegram.file(Buffer.alloc(21 * 1024 * 1024), { file_name: "film.mp4" });
  expect(await telegram.ask(undefined, { document: huge })).toContain("up to 20 MB");
  expect(await telegram.ask(undefined, { sticker: telegram.file("x") })).toContain("A sticker cannot be read");
  expect(await telegram.ask(undefined, { voice: telegram.file("x") })).toContain("needs a transcription model");
  const sent = telegram.write("/help");
  await telegram.next();
  telegram.push({ edited_message: { ...sent, edit_date: sent.date + 1 } });
  expect((await telegram.next()).text).toContain("An edit is not read");
  expect(bor.model.requests).toHaveLength(6);
});

test("a voice note is transcribed and echoed, and one that a crash interrupts is not lost", async () => {
  const heard = [];
  const speech = await startServer(async (request, response) => {
    heard.push({ url: request.url, key: request.headers.authorization, ...(await readFields(request)) });
    if (heard.length > 1) response.end(JSON.stringify({ text: " 12.50 lunch " }));
  });
  const { bor, telegram } = await startOnTelegram({
    env: { EAR_KEY: "ear-key-1234" },
    config: {
      transcriptionModel: "ear/whisper-1",
      providers: { ear: { baseUrl: `${speech.url}/v1`, apiKeyEnv: "EAR_KEY" } },
    },
  });
  telegram.write(undefined, { voice: telegram.file("OggS", { duration: 2 }) });
  await expect.poll(() => [heard.length, telegram.bot.updates]).toEqual([1, []]);
  await bor.restart("SIGKILL");
  expect([(await telegram.next()).text, (await telegram.next()).text]).toEqual(["Heard: 12.50 lunch", "OK."]);
  expect(lastHeard(bor).text).toContain("12.50 lunch");
  expect(heard[1]).toEqual({
    url: "/v1/audio/transcriptions",
    key: "Bearer ear-key-1234",
    model: "whisper-1",
    file: { name: "voice.ogg", type: "audio/ogg", bytes: Buffer.from("OggS") },
  });
});

test("channels start and stop with the config, name what is wrong, keep their mail, and never show a token", async () => {
  const telegram = await startTelegram();
  const bor = await startPresence({ model: () => says(`It is ${BOT_TOKEN}`), config: { actors: { scout: {} } } });
  expect((await bor.api("GET", "/api/status")).channels).toEqual([]);
  const [entry] = onTelegram(telegram).config.channels;
  const errors = [];
  async function expectFailure(change, cause, token) {
    await bor.api("PATCH", "/api/config", {
      channels: [{ ...entry, ...change }],
      secrets: { TELEGRAM_BOT_TOKEN: token },
    });
    await expect.poll(async () => (await channelOf(bor)).error).toMatch(cause);
    errors.push(await channelOf(bor));
  }
  await expectFailure({}, "TELEGRAM_BOT_TOKEN is not set");
  await expectFailure({ type: "telegrm" }, 'No channel is named "telegrm"');
  await expectFailure({ targetActor: "nobody" }, '"nobody" is not among the actors');
  await expectFailure({ settings: { tokenEnv: BOT_TOKEN } }, "The variable that its settings name is not set");
  await expectFailure({}, "holds a character that no token has", "7001:AAH first/x");
  await expectFailure({}, "refused the bot token", "7001:AAH-wrong");
  const action = { notify: { title: "Kept" } };
  const job = await bor.api("POST", "/api/cron", {
    name: "N",
    schedule: { everySeconds: 9999 },
    action,
    deliverTo: "phone",
  });
  await bor.cli(["cron", "run", job.id]);
  const gone = await startServer();
  gone.close();
  await expectFailure({ settings: { apiBase: gone.url } }, "the connection was refused", BOT_TOKEN);

  await bor.api("PATCH", "/api/config", { channels: [{ ...entry, targetActor: "scout" }] });
  expect((await telegram.next()).text).toBe("Kept");
  expect(await telegram.ask(`Is it ${BOT_TOKEN}?`)).toBe("It is [secret]");
  expect((await bor.api("GET", "/api/chats")).chats[0].actor).toBe("scout");
  const stored = ["logs/audit.jsonl", "channels/phone.telegram.json"].map(bor.read);
  expect(JSON.stringify([errors, bor.output, stored, bor.model.requests])).not.toContain("AAH");

  expect((await bor.stop()).code).toBe(0);
});

test("a damaged file stops its channel, is named, and is left as it is", async () => {
  const { bor } = await startOnTelegram({ files: { "channels/phone.telegram.json": '{"owners": [' } });
  await untilState(bor, "failed");
  expect((await channelOf(bor)).error).toMatch(/phone\.telegram\.json is not valid JSON/);
  expect([(await bor.chat("Hi")).text, bor.read("channels/phone.telegram.json")]).toEqual(["OK.", '{"owners": [']);
});

test("a generated image is sent as a photo", async () => {
  const painter = await startServer((_request, response) =>
    response.end(JSON.stringify({ data: [{ b64_json: PNG.toString("base64") }] })),
  );
  const { telegram } = await startOnTelegram({
    config: { imageModel: "art/dot", providers: { art: { baseUrl: painter.url } } },
    model: [calls("resolve_bos_uri", { uri: "generate_image", arguments: { prompt: "A dot" } }), says("There.")],
  });
  telegram.write("Draw a dot");
  await expect.poll(() => telegram.messages.find(({ photo }) => photo)?.photo.bytes).toEqual(PNG);
});

test("a reply that could not be sent goes out after a restart", async () => {
  const [clock, step] = [manualClock(), held(says("Late."))];
  const { bor, telegram } = await startOnTelegram({ clock, model: [step] });
  telegram.write("Hi");
  await step.reached;
  telegram.failNext("sendMessage", 429, "Too Many Requests: retry after 900", { retry_after: 900 });
  step.release();
  await expect.poll(() => bor.output.stderr).toContain("will be tried again");
  await bor.restart();
  expect((await telegram.next()).text).toBe("Late.");
});

test("a running channel keeps the presence awake, and one that is removed stops polling", async () => {
  const probe = `export default (bor) => bor.register("plugin", "probe", { setup: ({ lifecycle, log }) =>
    lifecycle.onIdleChange((isIdle) => log.info(isIdle ? "idle" : "busy")) });`;
  const { bor, telegram } = await startOnTelegram({ files: { "extensions/probe.mjs": probe } });
  const polls = [];
  telegram.server.on("request", ({ url }, response) => url.endsWith("getUpdates") && polls.push(response));
  await telegram.ask("Hi");
  await untilState(bor, "connected");
  const lastState = () => bor.output.stderr.match(/idle|busy/g).at(-1);
  await expect.poll(() => polls.some(({ destroyed }) => !destroyed)).toBe(true);
  expect(lastState()).toBe("busy");
  await bor.api("PATCH", "/api/config", { channels: [] });
  await expect.poll(() => [lastState(), polls.every(({ destroyed }) => destroyed)]).toEqual(["idle", true]);
});
