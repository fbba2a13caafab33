import fc from "fast-check";
import { expect, test } from "vitest";
import { requestBody } from "../../server/providers/protocols/wire.ts";

const encoding = {
  key: "messages",
  opening: (system) => [{ system }],
  user: ({ text }, { model }) => [{ user: text, model }],
  assistant: ({ text }) => [{ assistant: text }],
  results: (results) => [{ results: results.map(({ text }) => text) }],
  tools: (tools) => tools.map(({ name }) => ({ name })),
};

function expectedBody({ model, system, tools, messages }) {
  const spelt = system ? [{ system }] : [];
  for (const [index, { role, text }] of messages.entries()) {
    if (role === "user") spelt.push({ user: text, model });
    else if (role === "assistant") spelt.push(...(text.trim() ? [{ assistant: text }] : []));
    else if (messages[index - 1]?.role === "tool") spelt.at(-1).results.push(text);
    else spelt.push({ results: [text] });
  }
  return { model, ...(tools.length > 0 && { tools }), messages: spelt };
}

test("a body is right however the chat has grown, shrunk or changed since its last request", () => {
  const message = fc.record({
    role: fc.constantFrom("user", "assistant", "tool"),
    text: fc.string({ unit: "grapheme" }),
  });
  const step = fc.record({
    dropped: fc.constantFrom(0, 0, 0, 1, 3),
    added: fc.array(message, { maxLength: 4 }),
    model: fc.constantFrom("a", "a", "a", "b"),
    system: fc.constantFrom("", "Be brief."),
    tools: fc.constantFrom([], [{ name: "read" }]),
  });
  fc.assert(
    fc.property(fc.array(step, { maxLength: 10 }), (steps) => {
      let messages = [];
      const requests = steps.map(({ dropped, added, ...rest }) => {
        messages = [...messages.slice(0, Math.max(0, messages.length - dropped)), ...added];
        const call = { ...rest, messages, endpoint: { protocol: "test", name: "test" } };
        return { call, body: requestBody(call, encoding, { model: call.model }) };
      });
      for (const { call, body } of requests) expect(JSON.parse(body)).toEqual(expectedBody(call));
    }),
  );
});
