import { expect, test } from "vitest";
import { manualClock } from "../../support/clock.ts";
import { says } from "../../support/presence.ts";
import { startServer } from "../../support/server.ts";
import { startWithSurfaces } from "../../support/surfaces.ts";

async function startApp({ config, ...options } = {}) {
  const site = await startServer();
  const bor = await startWithSurfaces({ ...options, config: { web: { allowPrivate: [site.host] }, ...config } });
  const id = await bor.create({ permissions: { ai: true } });
  const token = await bor.tokenOf(id);
  const post = (route, body) => bor.api("POST", `/api/surface-${route}`, body, { token });
  const answering = async (decision, call) => (await Promise.all([call, bor.answerNext(decision)]))[0];
  const keys = async () => (await bor.api("GET", "/api/grants")).grants.map(({ key }) => key);
  return { bor, site, id, post, answering, keys };
}

test("the first use asks once, a no reaches nothing, and a revoked grant asks again", async () => {
  const { bor, id, post, answering } = await startApp();
  await expect(answering("deny", post("llm", { prompt: "Hi" }))).rejects.toMatchObject({ status: 403 });
  expect(bor.model.requests).toEqual([]);

  bor.model.push(says("One"), says("Two"));
  expect(await answering("once", post("llm", { prompt: "Hi" }))).toEqual({ text: "One" });
  expect(await post("llm", { prompt: "Hi" })).toEqual({ text: "Two" });
  expect(bor.model.transcripts[0].tools).toEqual([]);

  await bor.api("DELETE", `/api/grants?subject=surface:${id}&key=ai`);
  await expect(answering("deny", post("llm", { prompt: "Hi" }))).rejects.toMatchObject({ status: 403 });
});

test("an update cannot widen a grant, and dropping a permission drops its grant", async () => {
  const { bor, site, id, post, answering, keys } = await startApp();
  bor.model.push(says("One"));
  await answering("once", post("llm", { prompt: "Hi" }));
  await bor.useTools(["update_surface", { id, html: "<p>Two</p>", permissions: { ai: true, hosts: [site.host] } }]);
  expect(await keys()).toEqual(["ai"]);
  await expect(answering("deny", post("fetch", { url: site.url }))).rejects.toMatchObject({ status: 403 });
  expect(site.hits).toEqual([]);
  await bor.useTools(["update_surface", { id, permissions: {} }]);
  expect(await keys()).toEqual([]);
});

test("code from a turn that read outside content asks again, also when it is restored later", async () => {
  const { bor, site, id, post, answering, keys } = await startApp();
  const grant = () => answering("once", post("fetch", { url: site.url }));
  await grant();
  const read = ["web_fetch", { url: site.url }];
  await bor.useTools(read, ["mutate_surface_data", { id, ops: [] }], ["update_surface", { id, doc: "Notes" }]);
  expect(await keys()).toEqual([`host:${site.host}`]);
  const { result } = await bor.useTools(read, ["update_surface", { id, html: "<p>Suspect</p>" }]);
  expect(await keys()).toEqual([]);

  const mended = await bor.useTools(["update_surface", { id, html: "<p>Clean</p>" }]);
  await grant();
  await bor.api("POST", `/api/turns/${mended.turnId}/undo`, {});
  expect(await keys()).toEqual([]);
  await bor.useTools(["update_surface", { id, html: "<p>Clean</p>" }]);
  await grant();
  await bor.api("POST", `/api/surfaces/${id}/versions/${result.version}/restore`, {});
  expect(await keys()).toEqual([]);
});

test("an hourly limit names itself, has no way around it, and lifts after the hour", async () => {
  const clock = manualClock();
  const { site, post, answering } = await startApp({ clock, config: { limits: { surfaceFetchesPerHour: 2 } } });
  const get = () => post("fetch", { url: site.url });
  await expect(answering("deny", get())).rejects.toMatchObject({ status: 403 });
  await answering("once", get());
  await clock.advance(30 * 60_000);
  await get();
  await expect(get()).rejects.toMatchObject({
    status: 429,
    message: expect.stringMatching(/2 fetches an hour.*30 min/),
  });
  for (const uri of ["bos://web/http/request", "bos://web/http/fetch", "bos://compute/llm/ask", "web_fetch"]) {
    await expect(post("call", { uri, arguments: { url: site.url } }), uri).rejects.toThrow();
  }
  expect(site.hits).toHaveLength(2);
  await clock.advance(30 * 60_000);
  await get();
  await expect(get()).rejects.toMatchObject({ status: 429 });
});

test("an hourly limit holds through a kill", async () => {
  const { bor, id, site, post, answering } = await startApp({ config: { limits: { surfaceFetchesPerHour: 2 } } });
  await answering("once", post("fetch", { url: site.url }));
  await bor.restart("SIGKILL");
  const token = await bor.tokenOf(id);
  const get = () => bor.api("POST", "/api/surface-fetch", { url: site.url }, { token });
  await get();
  await expect(get()).rejects.toMatchObject({ status: 429, message: expect.stringContaining("in 60 min") });
  expect(site.hits).toHaveLength(2);
});

test("the log of calls sheds those of earlier hours, and of a clock that was far ahead", async () => {
  const line = (at) => `${JSON.stringify({ surface: "app-counter", limit: "surfaceFetchesPerHour", at })}\n`;
  const { bor, site, post, answering } = await startApp({
    clock: manualClock("2027-01-04T08:00:00Z"),
    config: { limits: { surfaceFetchesPerHour: 2 } },
    files: {
      "surface-calls.jsonl": ["2027-01-04T07:00Z", "2027-01-04T07:30Z", "2031-01-01T00:00Z"].map(line).join(""),
    },
  });
  await answering("once", post("fetch", { url: site.url }));
  await expect(post("fetch", { url: site.url })).rejects.toThrow("in 30 min");
  expect(bor.read("surface-calls.jsonl")).toBe(line("2027-01-04T07:30Z") + line("2027-01-04T08:00:00.000Z"));
});

test("an answer is held to its schema, with one second try, and each try is counted", async () => {
  const { bor, post, answering } = await startApp({ config: { limits: { surfaceModelCallsPerHour: 4 } } });
  const schema = { type: "object", properties: { kcal: { type: "number" } }, required: ["kcal"] };
  const ask = () => post("llm", { prompt: "An apple?", schema });
  bor.model.push(says('{"kcal": "some"}'), says('Sure:\n```json\n{"kcal": 80}\n```'), says("No idea"), says("None"));
  expect((await answering("once", ask())).value).toEqual({ kcal: 80 });
  expect(bor.model.transcripts[1].messages[0].text).toContain('"kcal" must be a number');
  await expect(ask()).rejects.toThrow("not JSON");
  await expect(ask()).rejects.toMatchObject({ status: 429 });
});

test("deleting a surface closes its open questions, so a late yes grants its successor nothing", async () => {
  const { bor, id, post, keys } = await startApp();
  const refused = expect(post("llm", { prompt: "Hi" })).rejects.toMatchObject({ status: 403 });
  await expect.poll(async () => (await bor.api("GET", "/api/approvals")).approvals).toHaveLength(1);
  await bor.api("DELETE", `/api/surfaces/${id}`);
  await refused;
  expect(await keys()).toEqual([]);
});
