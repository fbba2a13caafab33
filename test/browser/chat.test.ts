import { expect, test } from "vitest";
import { button, openShell, sendMessage } from "../support/browser.ts";
import { calls, fails, held, says } from "../support/model.ts";
import { startPresence } from "../support/presence.ts";
import { startServer } from "../support/server.ts";

const PIXEL = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==",
  "base64",
);

const composer = (page) => page.getByRole("textbox", { name: "Message", exact: true });
const texts = (page, selector) => expect.poll(() => page.locator(selector).allTextContents());
const ended = (page) => button(page, "Regenerate").waitFor();
const lastAsked = (bor) => bor.model.transcripts.at(-1).messages.at(-1).text;

async function start(model, options, browserOptions) {
  const bor = await startPresence({ model, ...options });
  return { bor, page: await openShell(bor, browserOptions) };
}

test("a streamed reply is drawn as it comes, and looks the same after a reload", async () => {
  const text =
    '## Plan\n\n- [x] **one**\n- [ ] two\n\n| a | b |\n|---|--:|\n| 1 | 2 |\n\n```js\nconst a = "b";\n```\n\nThe end';
  const reply = held({ text: text.split("") });
  const { page } = await start(
    [{ reasoning: "Let me think.", ...calls("list_files") }, reply],
    {},
    { permissions: ["clipboard-read", "clipboard-write"] },
  );
  await sendMessage(page, "Plan it");
  await page.getByText("The end").waitFor();
  await texts(page, ".presence .hint").toEqual(["Thinking"]);
  const table = await page.getByRole("table").elementHandle();
  reply.release();
  await ended(page);
  await texts(page, ".presence .hint").toEqual(["Ready"]);
  await texts(page, "[aria-live] > p").toEqual(["BOR has answered."]);
  expect(await table.evaluate((element) => element.isConnected)).toBe(true);
  await texts(page, ".usage").toEqual([expect.stringMatching(/tokens · price unknown/)]);
  await texts(page, ".token-keyword").toEqual(["const"]);
  const streamed = await page.locator(".turn").innerHTML();

  await page.reload();
  await expect.poll(() => page.locator(".turn").innerHTML()).toBe(streamed);
  await button(page, "Copy code").click();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe('const a = "b";');
  expect(await page.getByText("Let me think.").count()).toBe(0);
  await button(page, "Reasoning").click();
  await page.getByText("Let me think.").waitFor();
});

test("hostile Markdown stays text, and a remote image waits for a click", async () => {
  const reply =
    "<img src=x onerror=alert(1)> [run](javascript:alert(1)) [api](/api/config) [web](https://example.com)\n\n![chart](https://pictures.test/a.png?leak=1) ![mine](dot%20one.png)";
  const { page } = await start([says(reply)], { files: { "files/dot one.png": PIXEL } });
  const fetched = [];
  await page.route("https://pictures.test/**", (route) => {
    fetched.push(route.request().url());
    return route.fulfill({ body: PIXEL, contentType: "image/png" });
  });
  await sendMessage(page, "<b>Show</b> me");
  await page.getByText("<img src=x onerror=alert(1)> run").waitFor();
  await texts(page, ".bubble").toEqual(["<b>Show</b> me"]);
  await texts(page, ".markdown a").toEqual(["web"]);
  await expect.poll(() => page.getByAltText("mine").evaluate((image) => image.naturalWidth)).toBe(1);
  expect(fetched).toEqual([]);
  await page.getByRole("button", { name: /from pictures\.test/ }).click();
  await expect.poll(() => fetched).toHaveLength(1);
});

test("an approval is answered in its chat, or from anywhere else", async () => {
  const command = (name) => calls("execute_command", { command: `echo hi  >  ${name}`, network: true });
  const { bor, page } = await start([command("no.txt"), command("yes.txt"), says("Over.")]);
  await sendMessage(page, "Run them");
  await expect.poll(() => page.locator(".transcript .approval").innerText()).toContain("echo hi  >  no.txt");
  await texts(page, ".presence .hint").toEqual(["Waiting for you"]);
  await button(page, "Deny").click();
  await page.locator(".approval", { hasText: "yes.txt" }).waitFor();
  await button(page, "Deny").dispatchEvent("click", { detail: 2 });
  await button(page, "New chat").click();
  await page.locator(".floating-approvals").getByText("in “Run them”").waitFor();
  await button(page, "Always allow").click();
  await page.goBack();
  await page.getByText("Over.").waitFor();
  expect(bor.read("files/yes.txt")).toBe("hi\n");
  expect(() => bor.read("files/no.txt")).toThrow(/ENOENT/);
  await texts(page, ".tool-failed").toEqual(["denied"]);
});

test("a turn can be steered and stopped, and a failed one tried again", async () => {
  const [first, second] = [held({ text: "Looking.", ...calls("list_files") }), held(says("Half of it"))];
  const { bor, page } = await start([first, second, fails(401, "Bad key"), says("Fine now.")]);
  await sendMessage(page, "Start");
  await page.getByText("Looking.").waitFor();
  await sendMessage(page, "In French, please");
  await texts(page, ".bubble").toEqual(["Start", "In French, please"]);
  first.release();
  await page.getByText("Half of it").waitFor();
  expect(lastAsked(bor)).toContain("In French, please");
  await button(page, "Stop").click();
  await page.getByText("Stopped", { exact: true }).waitFor();

  await sendMessage(page, "Again");
  await page.getByRole("alert").getByText(/key/i).waitFor();
  await button(page, "Try again").click();
  await texts(page, ".markdown").toEqual(["Looking.", "Half of it", "Fine now."]);
});

test("a tool call is shown while it is written, and a retried step leaves no trace of it", async () => {
  const cut = { ...calls("write_file", { path: "lost.txt", content: "lost" }), breaks: "drop" };
  const writing = '{"path": "notes.txt", "content": "First words';
  const frame = (delta) => `data: ${JSON.stringify({ choices: [{ index: 0, delta }] })}\n\n`;
  const slow = await startServer((_request, response) => {
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.write(
      frame({ tool_calls: [{ index: 0, id: "a", function: { name: "write_file", arguments: writing } }] }),
    );
  });
  const { bor, page } = await start([cut, says("Never mind.")]);
  await sendMessage(page, "Write");
  await ended(page);
  expect(await page.locator(".tool").count()).toBe(0);

  await bor.api("PATCH", "/api/config", { providers: { mock: { baseUrl: slow.url } } });
  await sendMessage(page, "Write again");
  await page.locator(".tool", { hasText: "Writing notes.txt" }).getByText("First words").waitFor();
  await composer(page).press("Escape");
  await texts(page, ".tool-failed").toEqual(["stopped"]);
});

test("a message can be edited and an answer regenerated", async () => {
  const { bor, page } = await start(["One.", "Two.", "Three.", "Four."].map(says));
  await sendMessage(page, "First");
  await ended(page);
  await sendMessage(page, "Second");
  await page.getByText("Two.").waitFor();
  await button(page, "Regenerate").click();
  await texts(page, ".markdown").toEqual(["One.", "Three."]);
  await button(page, "Edit and resend").first().click();
  await page.getByLabel("Edit your message").fill("First, changed");
  await button(page, "Resend").click();
  await texts(page, ".bubble, .markdown").toEqual(["First, changed", "Four."]);
  expect(bor.model.transcripts.at(-1).messages).toHaveLength(1);
});

test("files are attached by picker, drop and paste, and one that is too large is refused", async () => {
  const { bor, page } = await start([says("Got them.")], {
    config: { limits: { attachmentBytes: 1000 } },
    files: { "files/attachments/notes.txt": "older" },
  });
  const chooser = page.waitForEvent("filechooser");
  await button(page, "Attach files").click();
  await (await chooser).setFiles([
    { name: "dot #1.png", mimeType: "image/png", buffer: PIXEL },
    { name: "huge.bin", mimeType: "application/octet-stream", buffer: Buffer.alloc(2000) },
  ]);
  await page.getByText(/huge\.bin is over the 1000 bytes/).waitFor();
  await composer(page).evaluate((field) => {
    const holding = (name) => {
      const data = new DataTransfer();
      data.items.add(new File([`text of ${name}`], name));
      return data;
    };
    field.dispatchEvent(new DragEvent("drop", { dataTransfer: holding("notes.txt"), bubbles: true }));
    field.dispatchEvent(new ClipboardEvent("paste", { clipboardData: holding("pasted.txt") }));
    field.dispatchEvent(new ClipboardEvent("paste", { clipboardData: holding("regret.txt") }));
  });
  await button(page, "Remove regret.txt").click();
  await expect.poll(() => page.locator(".file-chip[aria-busy=false]").count()).toBe(3);
  await page.reload();
  await sendMessage(page, "Look");
  await page.getByText("Got them.").waitFor();
  const { chats } = await bor.api("GET", "/api/chats");
  const [{ attachments }] = (await bor.api("GET", `/api/chats/${chats[0].id}`)).messages;
  expect(attachments.slice(1).map((path) => bor.read(`files/${path}`))).toEqual([
    "text of notes.txt",
    "text of pasted.txt",
  ]);
  expect(bor.read("files/attachments/notes.txt")).toBe("older");
  await expect.poll(() => page.getByAltText("dot #1.png").evaluate((image) => image.naturalWidth)).toBe(1);
  await button(page, "New chat").click();
  await page.locator(".home").waitFor();
  expect(await page.locator(".file-chip").count()).toBe(0);
});

test("a draft survives a reload and a failed send, and Enter that ends a composition sends nothing", async () => {
  const { bor, page } = await start([says("はい")]);
  await composer(page).fill("こん");
  await page.reload();
  await expect.poll(() => composer(page).inputValue()).toBe("こん");
  await composer(page).dispatchEvent("keydown", { key: "Enter", isComposing: true });
  expect(await composer(page).inputValue()).toBe("こん");

  await page.route("**/api/chat", (route) => route.abort(), { times: 1 });
  await composer(page).press("Enter");
  await page.getByText("BOR cannot be reached").waitFor();
  expect(await composer(page).inputValue()).toBe("こん");
  await composer(page).press("Shift+Enter");
  await page.keyboard.insertText("にちは");
  await composer(page).press("Enter");
  await page.getByText("はい").waitFor();
  expect(lastAsked(bor)).toContain("こん\nにちは");
  await button(page, "New chat").click();
  expect(await composer(page).inputValue()).toBe("");
});

test("names and commands are completed, and a path is no command", async () => {
  const { bor, page } = await start([says("Scout here."), says("A file.")], {
    config: { actors: { scout: { displayName: "Scout" } } },
  });
  await composer(page).fill("@sc");
  await page.getByRole("option", { name: /@scout/ }).waitFor();
  await composer(page).press("Tab");
  await page.keyboard.type("hello\n");
  await ended(page);
  await texts(page, ".speaker").toEqual(["Scout"]);
  await page.keyboard.type("/ren\nField notes\n");
  await page.getByRole("heading", { name: "Field notes" }).waitFor();
  await sendMessage(page, "/rename");
  await page.getByLabel("Title").fill("Scouting");
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { name: "Scouting" }).waitFor();
  await sendMessage(page, "/etc/hosts is what?");
  await page.getByText("A file.").waitFor();
  expect(bor.model.requests).toHaveLength(2);
  await composer(page).fill("/new");
  await composer(page).press("Enter");
  await page.locator(".home").waitFor();
});

test("the checklist and a subagent's progress are shown", async () => {
  const items = [
    { text: "Read", status: "done" },
    { text: "Delegate", status: "doing" },
  ];
  const report = held(says("There are **no** files."));
  const { page } = await start([
    calls("resolve_bos_uri", { uri: "update_checklist", arguments: { items } }),
    calls("resolve_bos_uri", { uri: "bos://agents/tasks/subagent", arguments: { task: "Count the files" } }),
    calls("list_files"),
    report,
    says("None."),
  ]);
  await sendMessage(page, "Count");
  await page.getByRole("button", { name: "1 of 2 done Delegate" }).waitFor();
  const card = page.locator(".tool", { hasText: "Subagent: Count the files" });
  await card.getByText(/list.files/i).waitFor();
  await texts(page, ".presence .hint").toEqual(["Working"]);
  report.release();
  await ended(page);
  expect(await card.locator(".fold-body").count()).toBe(0);
  await card.getByRole("button").click();
  await button(page, "See how it worked").click();
  await texts(page, ".bubble").toEqual([expect.stringContaining("Count the files")]);
});

test("the view follows the stream until the reader scrolls away", async () => {
  const lines = (word) => `${Array.from({ length: 60 }, (_, index) => `${word} ${index}`).join("\n\n")}.`;
  const first = held({ text: lines("Early"), ...calls("list_files") });
  const { page } = await start([first, says(lines("Late"))]);
  const scroller = page.getByRole("region", { name: "Conversation" });
  const fromEnd = () => scroller.evaluate((element) => element.scrollHeight - element.scrollTop - element.clientHeight);
  await sendMessage(page, "Go");
  await page.getByText("Early 59").waitFor();
  await expect.poll(fromEnd).toBeLessThan(2);
  await scroller.evaluate((element) => element.scrollTo(0, 300));
  await button(page, "Go to the latest").waitFor();
  first.release();
  await page.getByText("Late 59").waitFor();
  expect(await scroller.evaluate((element) => element.scrollTop)).toBe(300);
  await button(page, "Go to the latest").click();
  await expect.poll(fromEnd).toBeLessThan(2);
});

test("a long chat opens at its end, and can be searched, renamed, exported and deleted", async () => {
  const bor = await startPresence({ model: () => says("Noted.") });
  for (let turn = 0; turn < 40; turn++)
    await bor.chat(turn === 3 ? "The quince is ripe" : `Message ${turn}`, { chatId: "long" });
  const page = await openShell(bor);
  await page.getByRole("link", { name: "Message 0" }).click();
  await page.getByText("Message 39").waitFor();
  expect(await page.locator(".turn").count()).toBeLessThan(20);
  await page.getByRole("region", { name: "Conversation" }).evaluate((element) => element.scrollTo(0, 0));
  await page.getByText("Message 20").waitFor();

  await button(page, "All chats").click();
  await page.getByRole("searchbox", { name: "Search chats" }).fill("quinces");
  await page.getByRole("button", { name: /The quince is ripe/ }).click();
  await expect
    .poll(async () => (await page.locator(".bubble", { hasText: "quince" }).boundingBox()).y)
    .toSatisfy((y) => y > 0 && y < 400);

  const choose = async (name) => {
    await button(page, "Chat menu").click();
    await page.getByRole("menuitem", { name }).click();
  };
  await choose("Rename");
  await page.getByLabel("Title").fill("Orchard");
  await page.keyboard.press("Enter");
  await page.getByRole("link", { name: "Orchard" }).waitFor();
  const download = page.waitForEvent("download");
  await choose("Export");
  expect((await download).suggestedFilename()).toBe("Orchard.md");
  await choose("Delete");
  await button(page, "Delete").click();
  await page.locator(".home").waitFor();
  expect((await bor.api("GET", "/api/chats")).chats).toEqual([]);
});

test("a file that is attached while a message is on its way stays for the next one", async () => {
  const { page } = await start([says("One."), says("Two.")]);
  await sendMessage(page, "First");
  await ended(page);
  const sending = new Promise((resolve) => page.route("**/api/chat", resolve));
  await sendMessage(page, "Second");
  const route = await sending;
  const chooser = page.waitForEvent("filechooser");
  await button(page, "Attach files").click();
  await (await chooser).setFiles({ name: "late.txt", mimeType: "text/plain", buffer: Buffer.from("late") });
  await route.continue();
  await page.getByText("Two.").waitFor();
  await expect.poll(() => button(page, "Send").getAttribute("aria-busy")).toBe(null);
  await texts(page, ".composer .file-chip[aria-busy=false]").toEqual(["late.txt"]);
});
