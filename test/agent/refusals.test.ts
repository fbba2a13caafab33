// Whatever a provider has sent or refused, the chat's next message works.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { impatientClock } from "../providers/harness.ts";
import { fails, held, PROTOCOLS } from "../support/model.ts";
import { DIALECTS } from "../support/model-dialects.ts";
import { calls, says, startPresence } from "../support/presence.ts";
import { startServer } from "../support/server.ts";
import { follow, lastSent, texts, withoutContext } from "./support.ts";

const sent = (bor) => lastSent(bor).messages.map(withoutContext);
const reasonOf = async (bor, message, fields) => (await bor.chat(message, { chatId: "c", ...fields })).done.reason;

describe("an odd reply", () => {
  const ODD_VALUES = [null, 7, -1, true, "", "x", "\ud83d", [], [7], {}, { a: 1 }];
  const DEEP = `{"path":${"[".repeat(20_000)}${"]".repeat(20_000)}}`;

  function leaves(value) {
    return Object.entries(value).flatMap(([key, child]) => [
      [value, key],
      ...(typeof child === "object" && child !== null ? leaves(child) : []),
    ]);
  }

  function framesOf(dialect) {
    const reply = {
      reasoning: "Hm.",
      signature: "signed",
      deltas: ["Let me ", "look."],
      calls: [{ id: "call_1", name: "list_files", json: "{}" }],
      usage: { input: 100, output: 10, cached: 5 },
    };
    return structuredClone([dialect.text, dialect.calls, dialect.end].flatMap((part) => part(reply)));
  }

  /** A summary of reasoning goes back to the provider, so it is tried whatever the seed. */
  const oddSummaries = (dialect) =>
    leaves(framesOf(dialect)).flatMap(([, key], place) =>
      key === "summary" ? [7, { a: 1 }, [7]].map((value) => spoiled(dialect, [place, value])) : [],
    );

  /** A reply with reasoning, text and a call, in which one field holds another value. */
  function spoiled(dialect, [place, value]) {
    const frames = framesOf(dialect);
    const places = leaves(frames);
    const [holder, key] = places[place % places.length];
    holder[key] = value;
    return { raw: [frames.map((frame) => dialect.frame(frame ?? {})).join("")] };
  }

  test.each(PROTOCOLS)("over %s leaves a chat that goes on, and a bill that adds up", async (protocol) => {
    let next;
    const model = () => {
      const step = next ?? says("Fine.");
      next = undefined;
      return step;
    };
    const config = { models: { "mock/test": { price: { input: 1, output: 1 } } }, bus: { ratePerSecond: 1000 } };
    const bor = await startPresence({ model, protocol, config, clock: impatientClock });
    const changes = fc.sample(fc.tuple(fc.nat(1000), fc.constantFrom(...ODD_VALUES)), 60);
    const deep = protocol.startsWith("openai") || protocol === "anthropic" ? DEEP : "{}";
    const replies = [
      { calls: [{ name: 7 }] },
      { calls: [{ name: "list_files", arguments: deep }] },
      { ...says("Hi"), usage: { cached: "many" } },
      ...oddSummaries(DIALECTS[protocol]),
      ...changes.map((change) => spoiled(DIALECTS[protocol], change)),
    ];
    for (const [index, reply] of replies.entries()) {
      next = reply;
      const chatId = `chat-${index >> 2}`;
      await bor.chat("First", { chatId });
      const { text, events } = await bor.chat("Second", { chatId });
      expect([text, events.filter(({ type }) => type === "retry")], JSON.stringify(reply)).toEqual(["Fine.", []]);
    }
    const { total } = await bor.api("GET", "/api/usage");
    expect([total.costUsd > 0, total.unpricedTokens]).toEqual([true, 0]);
  });
});

describe("a refusal that names no cause", () => {
  const picky = (isRefused) => (_body, transcript) =>
    isRefused(transcript) ? fails(400, "Content Exists Risk") : says("Fine.");
  const holds = (word) => (transcript) => JSON.stringify(transcript.messages).includes(word);

  test("costs the refused message alone, also after a restart, and the transcript keeps it", async () => {
    const bor = await startPresence({ model: picky(holds("poison")) });
    expect(await reasonOf(bor, "One")).toBe("answered");
    expect(await reasonOf(bor, "poison")).toBe("failed");
    expect(bor.model.requests).toHaveLength(2);
    const { events } = await bor.chat("Three", { chatId: "c" });
    expect(events.find(({ type }) => type === "retry").reason).toMatch(/without the messages that got no answer/);
    await bor.restart("SIGKILL");
    expect(await reasonOf(bor, "Four")).toBe("answered");
    expect(sent(bor)).toEqual(["One", "Fine.", "Three", "Fine.", "Four"]);
    expect(await texts(bor, "c")).toContain("poison");
  });

  test("after a stopped turn costs nothing, since one refusal may be chance", async () => {
    const slow = held(says("Thinking"));
    const bor = await startPresence({ model: [slow, fails(400, "Try again"), says("Fine.")] });
    const stopped = reasonOf(bor, "One");
    await slow.reached;
    await bor.api("POST", "/api/chats/c/stop");
    expect([await stopped, await reasonOf(bor, "Two"), await reasonOf(bor, "Three")]).toEqual([
      "stopped",
      "failed",
      "answered",
    ]);
    expect(sent(bor).join()).toMatch(/One.*Two.*Three/s);
  });

  test("of a tool's result costs that turn", async () => {
    const refuse = picky(holds("poison"));
    const bor = await startPresence({
      model: [calls("read_file", { path: "a.txt" }), refuse, refuse, refuse],
      files: { "files/a.txt": "poison" },
    });
    expect([await reasonOf(bor, "Read it"), await reasonOf(bor, "Never mind")]).toEqual(["failed", "answered"]);
    expect(sent(bor)).toEqual(["Never mind"]);
  });

  test("of the chat's length costs its older half", async () => {
    let most = 100;
    const bor = await startPresence({ model: picky(({ messages }) => messages.length > most) });
    for (const message of ["1", "2", "3", "4"]) await reasonOf(bor, message);
    most = 7;
    expect([await reasonOf(bor, "5"), await reasonOf(bor, "6")]).toEqual(["failed", "answered"]);
    expect(sent(bor)).toEqual(["3", "Fine.", "4", "Fine.", "6"]);
  });

  test("that has nothing to do with the chat costs nothing", async () => {
    let isBroken = false;
    const bor = await startPresence({ model: picky(() => isBroken) });
    await reasonOf(bor, "One");
    isBroken = true;
    expect([await reasonOf(bor, "Two"), await reasonOf(bor, "Three")]).toEqual(["failed", "failed"]);
    isBroken = false;
    await reasonOf(bor, "Four");
    expect(sent(bor)).toEqual(["One", "Fine.", "Two", "Three", "Four"]);
  });

  test("is not mistaken for the output limit, which would be paid for again", async () => {
    const bor = await startPresence({ model: () => ({ reasoning: "Hm", finish: "length" }) });
    expect([await reasonOf(bor, "One"), await reasonOf(bor, "Two")]).toEqual(["failed", "failed"]);
    expect(bor.model.requests).toHaveLength(2);
  });

  test("of too many bytes costs the earlier photos, and neither the new one nor the window", async () => {
    const photo = Buffer.concat([Buffer.from("89504e470d0a1a0a", "hex"), Buffer.alloc(2_000_000)]);
    const bor = await startPresence({
      model: (body) => (JSON.stringify(body).length > 7_000_000 ? fails(413, "request_too_large") : says("Fine.")),
      files: { "files/a.png": photo },
    });
    for (const message of ["1", "2", "3"])
      expect(await reasonOf(bor, message, { attachments: ["a.png"] })).toBe("answered");
    const [first, last] = [bor.model.requests[0], bor.model.requests.at(-1)];
    expect(last.messages.slice(1).map(({ content }) => Array.isArray(content))).toEqual([
      false,
      false,
      false,
      false,
      true,
    ]);
    expect(last.tools).toEqual(first.tools);
  });
});

describe("Stop ends a turn that waits for", () => {
  async function stopAt(bor, message, isWaiting, fields) {
    const turn = await follow(bor, { message, chatId: "c", ...fields });
    await expect.poll(isWaiting).toBe(true);
    await bor.api("POST", "/api/chats/c/stop");
    return (await turn.ended).at(-1).reason;
  }

  test("an interceptor or an agent's factory that never returns", async () => {
    const extension = `
      const hang = (name) => new Promise(() => console.error("waits in " + name));
      export default function (bor) {
        bor.register("agent", "slow", { create: () => hang("factory") });
        bor.register("turnInterceptor", "stuck", { create: () => ({
          before: ({ text }) => text === "before" ? hang(text) : undefined,
          after: ({ text }) => text === "after" ? hang(text) : undefined,
        }) });
      }`;
    const bor = await startPresence({
      model: () => says("Fine."),
      config: { harness: { interceptors: ["stuck"] } },
      files: { "extensions/stuck.mjs": extension },
    });
    const waitsIn = (name) => () => bor.output.stderr.includes(`waits in ${name}`);
    expect(await stopAt(bor, "before", waitsIn("before"))).toBe("stopped");
    expect(await stopAt(bor, "after", waitsIn("after"))).toBe("answered");
    expect(await stopAt(bor, "factory", waitsIn("factory"), { agent: "slow" })).toBe("stopped");
    expect(await reasonOf(bor, "Again")).toBe("answered");
    expect(await texts(bor, "c")).toEqual(["before", "after", "Fine.", "factory", "Again", "Fine."]);
  });

  test("a fallback's list of models", async () => {
    let isOpen = false;
    const silent = await startServer((_request, response) => {
      isOpen = true;
      response.on("close", () => (isOpen = false));
    });
    const bor = await startPresence({
      model: [fails(401, "No")],
      config: { fallbackModels: ["ollama/slow"], providers: { ollama: { baseUrl: silent.url } } },
    });
    expect(await stopAt(bor, "Hi", () => isOpen)).toBe("stopped");
    expect(isOpen).toBe(true);
  });
});
