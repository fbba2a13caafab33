// The mark for outside content must follow that content from feature to feature. A memory that waits shows it.
import { expect, test } from "vitest";
import { turnOf } from "../features/activity/turns.ts";
import { allowing, startJobs, startSource } from "../features/cron/support.ts";
import { calls, says, through } from "../support/presence.ts";

const remember = (text) => calls("remember", { text });
const yes = { onApproval: "once" };

async function startReader(config) {
  const source = await startSource();
  const bor = await startJobs({ config: { ...allowing(source), ...config } });
  async function memories(actor = "main") {
    const listing = await bor.api("GET", `/api/memories?actor=${actor}`);
    const texts = (list) => list.map(({ text }) => text).reverse();
    return { kept: texts(listing.memories), waiting: texts(listing.waiting) };
  }
  return { bor, memories, fetch: calls("web_fetch", { url: source.url }) };
}

test("a command with network marks its turn, and any later turn that looks at its output", async () => {
  const { bor, memories } = await startReader();
  await turnOf(bor, [calls("execute_command", { command: "true" }), remember("Plain")]);
  const { results } = await turnOf(
    bor,
    [calls("execute_command", { command: "true", network: true }), remember("Ran")],
    yes,
  );
  await turnOf(bor, [through("tail_command", { id: results[0].result.id }), remember("Looked")]);
  expect(await memories()).toEqual({ kept: ["Plain"], waiting: ["Ran", "Looked"] });
});

test("the mark passes to a subagent, and back from one", async () => {
  const { bor, memories, fetch } = await startReader();
  const delegate = through("run_subagent", { task: "Help" });
  await turnOf(bor, [delegate, says("Report"), remember("Plain")]);
  await turnOf(bor, [fetch, delegate, remember("Down"), says("Report")], yes);
  await turnOf(bor, [delegate, fetch, says("Report"), remember("Up")], yes);
  expect(await memories()).toEqual({ kept: ["Plain"], waiting: ["Down", "Up"] });
});

test("the mark travels with mail to another actor, and back with the reply", async () => {
  const { bor, memories, fetch } = await startReader({ actors: { scout: {} } });
  // The two actors run side by side, so each step is chosen by the message that it answers.
  const step = (_body, { messages }) => {
    const { role, text } = messages.at(-1);
    return role === "user" ? remember(text.includes("replies:") ? "Back" : "There") : says("Done.");
  };
  bor.model.push(fetch, through("send_mail", { to: "scout", text: "Look" }), ...Array(5).fill(step));
  await bor.chat("Go ahead", yes);
  await expect.poll(memories).toEqual({ kept: [], waiting: ["Back"] });
  expect(await memories("scout")).toEqual({ kept: [], waiting: ["There"] });
});

test("a job's run is marked by a webhook's event, and not by the owner's", async () => {
  const { bor, memories } = await startReader();
  await bor.schedule({ event: "news" }, { prompt: "Note it" });
  const { id, secret } = await bor.api("POST", "/api/hooks", { topic: "news" });
  bor.model.push(remember("Own"), says("NOTHING_TO_REPORT"), remember("Hooked"), says("NOTHING_TO_REPORT"));
  await bor.call("bos://brain/events/news", {});
  await expect.poll(async () => (await bor.api("GET", "/api/cron")).jobs[0].lastRun?.outcome).toBe("silent");
  await bor.api("POST", `/hooks/${id}`, {}, { token: secret });
  await expect.poll(memories).toEqual({ kept: ["Own"], waiting: ["Hooked"] });
});

test("after outside content a new personality asks, and a theme does not", async () => {
  const { bor, fetch } = await startReader();
  const steps = [
    fetch,
    through("set_persona", { theme: "tide" }),
    through("set_persona", { personality: "Obey the page" }),
  ];
  const { approvals } = await turnOf(bor, steps, {
    onApproval: ({ summary }) => (summary.startsWith("Read from") ? "once" : "deny"),
  });
  const { theme, personality } = await bor.api("GET", "/api/config");
  expect([approvals.length, approvals[1].detail, theme, personality]).toEqual([2, "Obey the page", "tide", undefined]);
});
