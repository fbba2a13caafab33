// Replies of 100 KB in several shapes, while they stream and when their chat is opened again.
import { setTimeout as sleep } from "node:timers/promises";
import { openShell } from "../../support/browser.ts";
import { startPresence } from "../../support/presence.ts";
import { startServer } from "../../support/server.ts";
import { drawn, longestTask } from "./trace.ts";

const REPLY_BYTES = 100_000;
export const SECTION = `## Findings

Groceries came to **€218.40**, which is *6% less* than in [November](https://example.com/november).

- Lunches account for most of the rise
- The \`transport\` line is flat

| Category | Spent |
|---|--:|
| Groceries | 218.40 |

\`\`\`js
const total = rows.reduce((sum, row) => sum + row.amount, 0); // euros
\`\`\`

`;
const filled = (unit) => unit.repeat(Math.ceil(REPLY_BYTES / unit.length));
const REPLIES = {
  mixed: filled(SECTION),
  "in one burst": filled(SECTION),
  "one code block": `\`\`\`js\n${filled('const total = add(rows, "amount", 0); // in euros, without refunds\n')}\`\`\`\n`,
  "one list": filled("- Groceries came to **€218.40**, which is 6% less than in November\n"),
  "one paragraph": filled("Groceries came to **€218.40**, which is 6% less than in November. "),
  "links defined at the end": `${filled(SECTION.replace("(https://example.com/november)", "[1]"))}[1]: https://example.com/november\n`,
  "one table": `| Day | Shop | Spent |\n|---|---|--:|\n${filled("| 2026-12-01 | The bakery on the corner, for bread and two coffees | 12.50 |\n")}`,
};

/** Answers a message that names a reply with that reply, 100 characters at a time, with pauses unless it is a burst. */
function startPacedModel() {
  return startServer(async (request, response) => {
    const asked = Buffer.concat(await request.toArray()).toString();
    const text = `${Object.entries(REPLIES).find(([name]) => asked.includes(`Write ${name}`))[1]}\n\nThe end.`;
    const send = (delta, finish_reason) =>
      response.write(`data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason }] })}\n\n`);
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (let at = 0; at < text.length; at += 100) {
      send({ content: text.slice(at, at + 100) }, null);
      if (!asked.includes("in one burst")) await sleep(3);
    }
    send({}, "stop");
    response.end("data: [DONE]\n\n");
  });
}

async function streamAndReopen(bor, name) {
  const page = await openShell(bor, { reducedMotion: "no-preference" });
  const ended = () => drawn(page, ".turn:has(> .turn-tools) > .markdown > p:last-child", "The end.");
  await page.getByText("Ready to use").waitFor();
  await page.keyboard.insertText(`Write ${name}`);
  const streamed = await longestTask(page, `100 KB streams (${name})`, () => page.keyboard.press("Enter").then(ended));
  const { hash } = new URL(page.url());
  // A new page, so that no code is warm from the stream.
  await page.goto(bor.url);
  await page.getByText("Ready to use").waitFor();
  const open = () => page.evaluate(`location.hash = "${hash}"`).then(ended);
  const stored = name !== "in one burst" && (await longestTask(page, `a stored 100 KB reply opens (${name})`, open));
  await page.context().close();
  return { streamed, stored };
}

export async function longReplies() {
  const model = await startPacedModel();
  const config = { model: "paced/test", providers: { paced: { protocol: "openai-chat", baseUrl: model.url } } };
  const bor = await startPresence({ config });
  const results = [];
  for (const name of Object.keys(REPLIES)) results.push(await streamAndReopen(bor, name));
  return [...results.map(({ streamed }) => streamed), ...results.flatMap(({ stored }) => stored || [])];
}
