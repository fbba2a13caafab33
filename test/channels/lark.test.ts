import { createReadStream, readFileSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import * as sdk from "@larksuiteoapi/node-sdk";
import fc from "fast-check";
import { expect, test } from "vitest";
import { decodeFrame, encodeFrame } from "../../server/channels/lark/frames.ts";
import { makeCertificate } from "../support/certificate.ts";
import { onCleanup } from "../support/cleanup.ts";
import { PROJECT_ROOT } from "../support/cli.ts";
import { APP, BOT_ID, LarkFrame, startLark } from "../support/lark.ts";
import { held } from "../support/model.ts";
import { calls, says, startPresence } from "../support/presence.ts";
import { startProxy } from "../support/proxy.ts";
import { channelOf, GATE, lastHeard, PNG, untilState } from "./support.ts";

async function startOnLark({ lark: given, settings, secret = APP.appSecret, env, ...options } = {}) {
  const lark = given ?? (await startLark());
  const own = { appId: APP.appId, apiBase: lark.url, allowedSenders: ["ou_ann"], ...settings };
  const config = { timeZone: "UTC", channels: [{ type: "lark", id: "work", settings: own }] };
  const bor = await startPresence({
    model: () => says("OK."),
    env: { LARK_APP_SECRET: secret, ...env },
    config,
    ...options,
  });
  return { bor, lark };
}

test("the official SDK works against the stand-in", async () => {
  const lark = await startLark();
  const options = { ...APP, domain: lark.url, loggerLevel: sdk.LoggerLevel.error };
  sdk.defaultHttpInstance.defaults.proxy = false;
  const [client, connection, received] = [new sdk.Client(options), new sdk.WSClient(options), []];
  onCleanup(() => connection.close({ force: true }));
  const eventDispatcher = new sdk.EventDispatcher(options).register({
    "im.message.receive_v1": ({ message }) => void received.push(message.content),
    "card.action.trigger": ({ action }) => ({ toast: { content: action.value.data } }),
  });
  await connection.start({ eventDispatcher });
  await expect.poll(() => lark.pings).toBe(1);
  expect(await lark.deliver(lark.message("你好"), { sum: 3 })).toEqual({ code: 200 });
  expect(received).toEqual(['{"text":"你好"}']);

  const button = { text: { content: "Yes" }, behaviors: [{ type: "callback", value: { data: "yes" } }] };
  const card = (content) =>
    JSON.stringify({ schema: "2.0", config: { update_multi: true }, body: { elements: [{ content }, button] } });
  const data = { receive_id: "oc_ann", msg_type: "interactive", content: card("Sure?") };
  const { message_id } = (await client.im.message.create({ params: { receive_id_type: "chat_id" }, data })).data;
  await client.im.message.patch({ path: { message_id }, data: { content: card("Really?") } });
  expect(lark.messages).toMatchObject([{ to: "oc_ann", text: "Really?" }]);
  expect((await lark.press(lark.messages[0], "Yes")).data).toEqual({ toast: { content: "yes" } });

  const picture = join(PROJECT_ROOT, "shell/public/icon.png");
  const { image_key } = await client.im.image.create({
    data: { image_type: "message", image: createReadStream(picture) },
  });
  expect(lark.uploads.get(image_key).bytes).toEqual(readFileSync(picture));
  const path = { message_id, file_key: lark.resource("img", PNG) };
  const download = await client.im.messageResource.get({ path, params: { type: "image" } });
  expect(await buffer(download.getReadableStream())).toEqual(PNG);
});

test("an event is acknowledged before its turn ends, and delivered again after a restart it does nothing", async () => {
  const step = held(says("OK."));
  const { bor, lark } = await startOnLark({ model: [step, says("Later.")] });
  const [message, command] = [lark.message("你好"), lark.message("/new")];
  expect(await lark.deliver(message, { sum: 3 })).toEqual({ code: 200 });
  step.release();
  expect(await lark.next()).toMatchObject({ to: "oc_ann", text: "OK." });
  expect(lastHeard(bor).text).toContain("你好");
  await lark.deliver(command);
  await lark.next();

  await bor.restart("SIGKILL");
  await untilState(bor, "connected");
  for (const event of [message, command]) expect(await lark.deliver(event)).toEqual({ code: 200 });
  expect(await lark.ask("New")).toBe("Later.");
  expect([lark.messages.length, bor.model.requests.length]).toEqual([3, 2]);
});

test("pairing, groups by mention, and approvals that only an owner can answer", async () => {
  const { bor, lark } = await startOnLark({
    settings: { allowedSenders: [] },
    files: GATE,
    model: [calls("open_gate", { detail: "``` rm" }), says("Opened.")],
  });
  await bor.cli(["pair", (await lark.ask("Hello")).slice(-8)]);
  expect((await lark.next()).text).toBe("Paired. /help lists the commands.");
  const group = { chat_type: "group", chat_id: "oc_team" };
  const bob = { key: "@_user_10", id: { open_id: "ou_bob" }, name: "Bob" };
  const mentions = [{ key: "@_user_1", id: { open_id: BOT_ID }, name: "Rose" }, bob];
  await lark.deliver(lark.message("@_user_1 open", { ...group, mentions, from: "ou_bob" }));
  await lark.deliver(lark.message("@_user_10 lunch?", { ...group, mentions: [bob] }));
  await lark.deliver(lark.message("@_user_1 open for @_user_10", { ...group, mentions }));
  const card = await lark.next();
  expect(card).toMatchObject({ to: "oc_team", text: "**Open the gate**\n\n````\n``` rm\n````" });
  expect(lastHeard(bor).text).toMatch(/(^|\n)open for @Bob/);
  expect((await lark.press(card, "Allow once", "ou_bob")).data.toast.content).toBe("Only the owner can answer this.");
  expect((await lark.press(card, "Allow once")).data.toast.content).toBe("Allowed.");
  expect((await lark.next()).text).toBe("Opened.");
  await expect.poll(() => card.buttons).toEqual([]);
  expect(bor.model.requests).toHaveLength(2);
});

test("images and files go both ways, a reply's text stays text, and a long one fits Lark's limit", async () => {
  const { bor, lark } = await startOnLark({
    model: [
      says('**Hi** <at id="all"></at> a_b*c [x](https://example.com/a_(b))'),
      says("OK."),
      says(`**${"<".repeat(9000)}**`),
    ],
  });
  const content = [
    [
      { tag: "text", text: "See " },
      { tag: "a", text: "this", href: "https://example.com" },
    ],
    [{ tag: "img", image_key: lark.resource("img", PNG) }],
  ];
  expect(await lark.ask({ title: "Dot", content }, { type: "post" })).toBe(
    '**Hi** &#60;at id="all"&#62;&#60;/at&#62; a&#95;b&#42;c [x](https://example.com/a_%28b%29)',
  );
  expect(lastHeard(bor).text).toContain("Dot\nSee this (https://example.com)");
  expect(JSON.stringify(bor.model.requests[0])).toContain(PNG.toString("base64"));
  await lark.ask({ file_key: lark.resource("file", "a,b"), file_name: "t.csv" }, { type: "file" });
  expect(await lark.ask({ file_key: "x" }, { type: "sticker" })).toContain('"sticker" cannot be read');

  for (const path of ["attachments/image.jpg", "attachments/t.csv"])
    await bor.call("bos://channels/files/send", { path });
  expect(lark.uploads.get((await lark.next()).image_key).bytes).toEqual(PNG);
  expect(lark.uploads.get((await lark.next()).file_key)).toMatchObject({ name: "t.csv", bytes: Buffer.from("a,b") });
  const parts = [await lark.ask("Long"), (await lark.next()).text, (await lark.next()).text];
  expect(parts.join("").match(/&#60;/g)).toHaveLength(9000);
});

test("a dropped or silent connection is made again, a stale token is renewed, and a retry sends nothing twice", async () => {
  const { bor, lark } = await startOnLark({ lark: await startLark({ pingSeconds: 0.3 }) });
  lark.answersPings = false;
  await expect.poll(() => bor.output.stderr).toContain("Lark stopped answering");
  lark.clientConfig.PingInterval = 120;
  lark.answersPings = true;
  await untilState(bor, "connected");
  await lark.ask("One");
  const { connections } = lark;
  lark.drop();
  await expect.poll(() => lark.connections).toBe(connections + 1);
  lark.token = "t-second";
  lark.loseNextAnswer();
  await lark.ask("Two");
  expect(await lark.ask("/stop")).toBe("Nothing is running.");
});

test("neither a crash in the middle of a reply nor a lost answer to a file sends anything twice", async () => {
  const { bor, lark } = await startOnLark({ files: { "files/t.csv": "a,b" } });
  lark.withholdNextAnswer();
  expect(await lark.ask("One")).toBe("OK.");
  await bor.restart("SIGKILL");
  await untilState(bor, "connected");
  expect(await lark.ask("/stop")).toBe("Nothing is running.");
  expect(lark.hits.filter((path) => path.includes("/messages?"))).toHaveLength(3);

  lark.loseNextAnswer();
  for (const _ of [1, 2]) await bor.call("bos://channels/files/send", { path: "t.csv" });
  expect(lark.messages.map(({ type }) => type)).toEqual(["interactive", "interactive", "file", "file"]);
});

test("a rate limit that Lark says will last gets no quick retry", async () => {
  const { bor, lark } = await startOnLark({ files: { "files/t.csv": "a,b" } });
  await untilState(bor, "connected");
  lark.limitNext(900);
  await expect(bor.call("bos://channels/files/send", { path: "t.csv" })).rejects.toMatchObject({
    code: "rate_limited",
  });
  expect(lark.messages).toEqual([]);
});

test("the long connection works over wss, directly and through a proxy", async () => {
  for (const host of ["127.0.0.1", "lark.test"]) {
    const certificate = makeCertificate(host);
    const lark = await startLark({ certificate });
    const proxy = await startProxy(() => lark);
    const env = { NODE_EXTRA_CA_CERTS: certificate.path, HTTPS_PROXY: proxy.url };
    await startOnLark({ lark, env, settings: { apiBase: `https://${host}:${lark.port}` } });
    expect(await lark.ask("Hello ".repeat(20_000))).toBe("OK.");
    expect(lark.pings).toBe(1);
    expect([...new Set(proxy.tunnels)]).toEqual(host === "lark.test" ? [`${host}:${lark.port}`] : []);
  }
});

test("a wss server whose certificate is not trusted, or is for another name, gets no request", async () => {
  const certificate = makeCertificate("other.test");
  const far = await startLark({ certificate });
  const lark = await startLark();
  lark.socketOrigin = far.url;
  for (const [env, reason] of [
    [{}, "self-signed certificate"],
    [{ NODE_EXTRA_CA_CERTS: certificate.path }, "does not match certificate"],
  ]) {
    const { bor } = await startOnLark({ lark, env });
    await expect.poll(async () => (await channelOf(bor)).error).toContain(reason);
  }
  expect(far.connections).toBe(0);
});

test("a wrong secret is named as such, and never shown", async () => {
  const { bor } = await startOnLark({ secret: "a-wrong-secret" });
  await untilState(bor, "failed");
  expect((await channelOf(bor)).error).toContain("app secret invalid (10014). Check the App ID");
  expect(bor.output.stderr).not.toContain("a-wrong-secret");
});

test("frames are read and written as protobufjs does", () => {
  const [id, int, text] = [fc.bigInt(0n, 2n ** 64n - 1n), fc.integer(), fc.string({ unit: "grapheme" })];
  const headers = fc.array(fc.record({ key: text, value: text }));
  const fields = { SeqID: id.map(String), LogID: id.map(String), service: int, method: int, headers };
  const frames = fc.record({ ...fields, payload: fc.uint8Array({ size: "large" }), payloadType: text, LogIDNew: text });
  fc.assert(
    fc.property(frames, (frame) => {
      const bytes = Buffer.from(LarkFrame.encode(frame).finish());
      const read = decodeFrame(bytes);
      expect(read).toMatchObject({ seqId: BigInt(frame.SeqID), logId: BigInt(frame.LogID), service: frame.service });
      expect(read.headers).toEqual(frame.headers.map(({ key, value }) => [key, value]));
      expect(read.payload).toEqual(Buffer.from(frame.payload));
      expect(LarkFrame.decode(encodeFrame(read)).toJSON()).toEqual(LarkFrame.decode(bytes).toJSON());
      expect(() => decodeFrame(bytes.subarray(0, -1))).toThrow("cannot be read");
    }),
  );
});

test("any bytes give a frame or the one named error", () => {
  const outcomeOf = (bytes) => {
    try {
      return typeof decodeFrame(Buffer.from(bytes)).seqId;
    } catch (error) {
      return error.message;
    }
  };
  const isKnown = (bytes) => ["bigint", "Lark sent a frame that cannot be read."].includes(outcomeOf(bytes));
  expect(fc.check(fc.property(fc.uint8Array(), isKnown), { numRuns: 2000 }).counterexample).toBeNull();
});
