import { expect, test } from "vitest";
import { follow, lastSent, texts, withoutContext } from "../../agent/support.ts";
import { calls, held, says } from "../../support/model.ts";
import { startPresence } from "../../support/presence.ts";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";

const echo = (_, { messages }) => says(`Re: ${withoutContext(messages.at(-1))}`);
const search = async (bor, query) =>
  (await bor.api("GET", `/api/search/chats?query=${encodeURIComponent(query)}`)).hits;

test("chats are listed newest first, renamed and exported, across a restart", async () => {
  const bor = await startPresence({ model: echo });
  await bor.chat("Plan a trip", { chatId: "trip" });
  await bor.chat(`  A long\nquestion ${"🙂".repeat(80)}`, { chatId: "long" });
  await bor.chat("To Rome", { chatId: "trip" });
  await bor.api("PATCH", "/api/chats/trip", { title: "Italy / 2027" });
  await bor.restart();

  expect((await bor.api("GET", "/api/chats")).chats.map(({ title }) => title)).toEqual([
    "Italy / 2027",
    `A long question ${"🙂".repeat(43)}…`,
  ]);
  const { fileName, markdown } = await bor.api("GET", "/api/chats/trip/export");
  expect(fileName).toBe("Italy-2027.md");
  expect(markdown.replace(/, \d{4}.* UTC/g, "")).toBe(
    "# Italy / 2027\n\n## You\n\nPlan a trip\n\n## main\n\nRe: Plan a trip\n\n## You\n\nTo Rome\n\n## main\n\nRe: To Rome\n",
  );
  for (const [method, body] of [["GET"], ["DELETE"], ["PATCH", { title: "x" }]]) {
    await expect(bor.api(method, "/api/chats/none", body)).rejects.toMatchObject({ status: 404 });
  }
});

test("deleting a chat stops its turn and leaves its words nowhere", async () => {
  const bor = await startPresence({ model: [says("Noted, zebrafish."), held(says("zebrafish"))] });
  const events = await bor.watchEvents();
  const { turnId } = await bor.chat("My zebrafish", { chatId: "c" });
  expect(await search(bor, "zebrafish")).toHaveLength(2);
  const turn = await follow(bor, { message: "More zebrafish", chatId: "c" });
  await turn.seen("text");
  await bor.api("DELETE", "/api/chats/c");

  expect((await turn.ended).at(-1).reason).toBe("stopped");
  expect(await search(bor, "zebrafish")).toEqual([]);
  await expect.poll(() => events.find(({ deleted }) => deleted)?.turnIds).toContain(turnId);
  await bor.stop();
  const files = readdirSync(bor.dataDir, { recursive: true }).filter((path) =>
    statSync(join(bor.dataDir, path)).isFile(),
  );
  expect(files.filter((path) => bor.read(path).includes("zebrafish"))).toEqual([]);
});

test("an edit or a regeneration replaces what followed, for the owner, the model and search alike", async () => {
  const bor = await startPresence({ model: echo });
  for (const word of ["apple", "banana", "cherry"]) await bor.chat(word, { chatId: "c" });
  expect(await search(bor, "cherries")).toHaveLength(2);
  const { messages } = await bor.api("GET", "/api/chats/c");
  await bor.chat("blueberry", { chatId: "c", replaces: messages[2].id });
  expect(lastSent(bor).messages.map(withoutContext)).toEqual(["apple", "Re: apple", "blueberry"]);
  expect(await search(bor, "cherry banana")).toEqual([]);

  await bor.restart();
  bor.model.transcripts.length = 0;
  await (await follow(bor, {}, "/api/chats/c/regenerate")).ended;
  expect(lastSent(bor).messages.map(withoutContext)).toEqual(["apple", "Re: apple", "blueberry"]);
  expect(await texts(bor, "c")).toEqual(["apple", "Re: apple", "blueberry", "Re: blueberry"]);
  await expect(bor.chat("x", { chatId: "c", replaces: messages[4].id })).rejects.toMatchObject({ status: 404 });
  await bor.chat("apricot", { chatId: "c", replaces: messages[0].id });
  expect(await texts(bor, "c")).toEqual(["apricot", "Re: apricot"]);
  expect(bor.read("chats/c.jsonl")).toContain("Re: cherry");
});

test("a regeneration keeps the notes for the model, however often, and may use another model", async () => {
  const bor = await startPresence({ model: echo });
  const note = (text) => bor.call("bos://chats/history/note", { chatId: "c", text });
  await bor.chat("apple", { chatId: "c" });
  await note("The file is gone.");
  await bor.chat("banana", { chatId: "c" });
  await note("The app is gone.");
  for (const body of [{}, { model: "mock/other" }]) {
    await (await follow(bor, body, "/api/chats/c/regenerate")).ended;
    expect(lastSent(bor).messages.at(-1).text).toMatch(/^banana[^]*\nThe file is gone.\nThe app is gone.\n/);
  }
  expect(bor.model.requests.at(-1).model).toBe("other");
  await bor.chat("cherry", { chatId: "c" });
  expect(lastSent(bor).messages.at(-1).text).not.toContain("is gone");
});

test("an edit that cannot be stored hides nothing", async () => {
  const store = `export default (bor) => bor.register("chatStore", "tight", { create() {
    const kept = [];
    return { ids: () => (kept.length > 0 ? ["c"] : []), newestFirst: () => kept.toReversed(), remove() {}, append(_id, entries) {
      if (entries.some(({ text }) => text === "watermelon")) throw new Error("There is no room.");
      kept.push(...entries);
    } };
  } });`;
  const bor = await startPresence({
    model: echo,
    files: { "extensions/tight.mjs": store },
    config: { harness: { chatStore: "tight" } },
  });
  for (const word of ["apple", "banana"]) await bor.chat(word, { chatId: "c" });
  const { messages } = await bor.api("GET", "/api/chats/c");
  expect((await bor.chat("watermelon", { chatId: "c", replaces: messages[0].id })).done.reason).toBe("failed");
  expect(await texts(bor, "c")).toEqual(["apple", "Re: apple", "banana", "Re: banana"]);
});

test("an edit from before a summary brings the earlier messages back in its place", async () => {
  const bor = await startPresence({
    model: () => says("OK."),
    config: { models: { "mock/test": { contextTokens: 8192 } } },
  });
  for (let turn = 0; turn < 12; turn++) await bor.chat(`${turn} ${"word ".repeat(400)}`, { chatId: "c" });
  const { messages, summarisedThrough } = await bor.api("GET", "/api/chats/c");
  expect(summarisedThrough).toBeDefined();
  await bor.chat("Instead", { chatId: "c", replaces: messages[2].id });
  const sent = bor.model.transcripts.findLast(({ tools }) => tools.length > 0);
  expect(sent.messages.map(({ text }) => text.slice(0, 6))).toEqual(["0 word", "OK.", "Instea"]);
});

test("an actor searches and reads its own past chats, and no other actor's", async () => {
  const bor = await startPresence({ config: { actors: { scout: {} } }, model: [says("Noted."), says("Noted.")] });
  await bor.chat("The café's door code is 4711", { chatId: "mine" });
  await bor.chat("The café's safe code is 9999", { chatId: "theirs", actor: "scout" });
  bor.model.push(
    {
      calls: [
        { name: "search_chats", input: { query: "cafe codes" } },
        ...["mine", "theirs"].map((chatId) => ({ name: "read_chat", input: { chatId } })),
      ],
    },
    says("4711."),
  );
  await bor.chat("Which cafe code?");
  const [found, mine, theirs] = lastSent(bor)
    .messages.slice(2)
    .map(({ text }) => text);
  expect(JSON.parse(found).hits).toMatchObject([{ chatId: "mine", excerpt: "The café's door code is 4711" }]);
  expect(JSON.parse(mine).messages.map(({ text }) => text)).toEqual(["The café's door code is 4711", "Noted."]);
  expect(theirs).toContain("not_found");

  await bor.api("PATCH", "/api/chats/theirs", { title: "Burglary" });
  expect(await search(bor, "burglary")).toMatchObject([{ chatId: "theirs" }]);
});

test("a note from the system reaches the model once, with the next message, and the model cannot leave one", async () => {
  const note = { chatId: "c", text: "The last turn was undone." };
  const bor = await startPresence({
    model: [calls("resolve_bos_uri", { uri: "bos://chats/history/note", arguments: note })],
  });
  expect((await bor.chat("Hi", { chatId: "c" })).results[0].error.code).toBe("denied");
  await bor.call("bos://chats/history/note", note);
  await bor.restart();
  await bor.chat("Next", { chatId: "c" });
  await bor.chat("Last", { chatId: "c" });
  expect(
    lastSent(bor)
      .messages.filter(({ text }) => text.includes(note.text))
      .map(withoutContext),
  ).toEqual(["Next"]);
  expect(await bor.call("bos://chats/history/note", { ...note, chatId: "none" })).toEqual({ noted: false });
});
