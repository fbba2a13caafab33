import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { manualClock } from "../../support/clock.ts";
import { writeFiles } from "../../support/presence.ts";
import { COUNTER, startWithSurfaces } from "../../support/surfaces.ts";

const PHOTO = Buffer.from([0xff, 0xd8, 0x00, 0x80]);

async function savePhoto(bor, id) {
  return (await bor.api("POST", `/api/surfaces/${id}/files`, PHOTO, { headers: { "content-type": "image/jpeg" } }))
    .fileId;
}

async function fileOf(bor, id, fileId) {
  return Buffer.from(await (await bor.request("GET", `/api/surfaces/${id}/files/${fileId}`)).arrayBuffer());
}

async function grantEvents(bor, id) {
  const listening = bor.api("POST", "/api/surface-listen", { topic: "news" }, { token: await bor.tokenOf(id) });
  await bor.answerNext("once");
  await listening;
}

const grantHolders = async (bor) => (await bor.api("GET", "/api/grants")).grants.map(({ subject }) => subject);

test("a surface is renamed, copied, deleted and brought back, and its grants go nowhere", async () => {
  const bor = await startWithSurfaces();
  const id = await bor.create({ state: { count: 4 } });
  const fileId = await savePhoto(bor, id);
  await grantEvents(bor, id);
  expect(await bor.api("PATCH", `/api/surfaces/${id}`, { name: " Tally\n" })).toMatchObject({
    id,
    name: "Tally",
    version: 1,
  });

  const copy = await bor.api("POST", `/api/surfaces/${id}/duplicate`, {});
  expect(copy).toMatchObject({ id: "app-tally-copy", name: "Tally copy" });
  await bor.patch(copy.id, [{ op: "add", path: "/count", value: 5 }]);
  expect(await fileOf(bor, copy.id, fileId)).toEqual(PHOTO);
  expect(await grantHolders(bor)).toEqual([`surface:${id}`]);

  const { key } = await bor.api("DELETE", `/api/surfaces/${id}`);
  expect(await grantHolders(bor)).toEqual([]);
  await expect(bor.stateOf(id)).rejects.toMatchObject({ status: 404 });
  await bor.create({ id });
  expect((await bor.api("GET", "/api/surface-trash")).trash).toMatchObject([{ key, name: "Tally" }]);
  const restored = await bor.api("POST", `/api/surface-trash/${key}/restore`, {});
  expect([await bor.stateOf(restored.id), await bor.stateOf(id)]).toEqual([{ count: 4 }, {}]);

  await bor.api("DELETE", `/api/surfaces/${copy.id}`);
  await expect(bor.api("DELETE", "/api/surface-trash/..%2Fapp-counter")).rejects.toMatchObject({ status: 404 });
  await bor.api("DELETE", "/api/surface-trash");
  expect(readdirSync(`${bor.dataDir}/surfaces/.trash`)).toEqual([]);
});

test("every update is kept, an edit by hand too, and restoring one leaves the data alone", async () => {
  const bor = await startWithSurfaces();
  const id = await bor.create({ state: { count: 4 } });
  writeFiles(bor.dataDir, { [`surfaces/${id}/index.html`]: "<p>By hand</p>" });
  await bor.call("bos://surfaces/library/update", { id, html: "<p>Third</p>", doc: "Other" });
  await bor.api("POST", `/api/surfaces/${id}/versions/1/restore`, {});
  const { versions } = await bor.api("GET", `/api/surfaces/${id}/versions`);
  expect(versions.map(({ note }) => note)).toEqual(["Restored version 1", "Rewritten", "Edited by hand", "Created"]);
  expect(await bor.call("bos://surfaces/library/read", { id })).toMatchObject({
    version: 4,
    html: COUNTER,
    doc: "State: {count}",
    state: { count: 4 },
  });
  const { frameUrl } = await bor.api("POST", `/api/surfaces/${id}/token`, { version: 2 });
  expect(await (await fetch(bor.url + frameUrl)).text()).toMatch(/<p>By hand<\/p>$/);
  await expect(bor.api("POST", `/api/surfaces/${id}/versions/9/restore`, {})).rejects.toThrow("no version 9");
});

test("an export carries data only when asked, and an import is checked and has no grants", async () => {
  const bor = await startWithSurfaces();
  const id = await bor.create({ state: { pin: "quartz" }, permissions: { ai: true } });
  const fileId = await savePhoto(bor, id);
  await grantEvents(bor, id);
  const bare = await bor.api("GET", `/api/surfaces/${id}/export`);
  const full = await bor.api("GET", `/api/surfaces/${id}/export?data=true`);
  const add = (file) => bor.api("POST", "/api/surfaces/import", file);

  expect(JSON.stringify(bare)).not.toContain("quartz");
  expect(await bor.stateOf((await add(bare)).id)).toEqual({});
  const imported = await add(`\ufeff${JSON.stringify(full, null, 4).replaceAll("\n", "\r\n")}`);
  expect(await bor.api("GET", `/api/surfaces/${imported.id}/export?data=true`)).toEqual(full);
  expect(await fileOf(bor, imported.id, fileId)).toEqual(PHOTO);
  expect(await grantHolders(bor)).toEqual([`surface:${id}`]);

  await expect(add({ name: "package" })).rejects.toThrow("not an exported surface");
  await expect(add("<!doctype html>")).rejects.toThrow("not valid JSON");
  await expect(add({ ...bare, html: "<script>eval(1)</script>" })).rejects.toThrow("eval");
});

test("a page is served only under its own fresh signature, and never with our origin", async () => {
  const clock = manualClock();
  const bor = await startWithSurfaces({ clock });
  const [id, other] = [await bor.create(), await bor.create({ name: "Other" })];
  const { frameUrl } = await bor.api("POST", `/api/surfaces/${id}/token`, {});
  const response = await fetch(bor.url + frameUrl);
  expect(response.headers.get("content-security-policy")).toMatch(
    /^sandbox allow-scripts(?!.*same-origin).*default-src 'none'/,
  );
  expect(await response.text()).not.toContain(await bor.tokenOf(id));
  expect((await fetch(bor.url + frameUrl.replace(id, other))).status).toBe(401);
  await clock.advance(11 * 60_000);
  expect((await fetch(bor.url + frameUrl)).status).toBe(401);

  const page = await bor.api("POST", `/api/surfaces/${id}/files`, "<script>1</script>", {
    headers: { "content-type": "text/html" },
  });
  const stored = await bor.request("GET", `/api/surfaces/${id}/files/${page.fileId}`);
  expect(stored.headers.get("content-type")).toMatch(/^text\/plain/);
});

test("the model attaches a file from BOR Home, within the limit", async () => {
  const bor = await startWithSurfaces({
    config: { limits: { attachmentBytes: 10 } },
    files: { "files/a.jpg": PHOTO, "files/big.txt": "x".repeat(11) },
  });
  const id = await bor.create();
  const attach = (path) => bor.call("bos://surfaces/files/attach", { id, path });
  expect(await fileOf(bor, id, (await attach("a.jpg")).fileId)).toEqual(PHOTO);
  await expect(attach("big.txt")).rejects.toMatchObject({ status: 413 });
  await expect(bor.api("POST", `/api/surfaces/${id}/files`, "x".repeat(11))).rejects.toMatchObject({ status: 413 });
  await expect(bor.api("GET", `/api/surfaces/${id}/files/..%2Fstate.json`)).rejects.toMatchObject({ status: 404 });
});

test("a copy or an export without data keeps the lists that its page counts on, emptied", async () => {
  const bor = await startWithSurfaces();
  const html = "<script>bor.onState((s) => [s.cards.length, s.days[s.owner]])</script>";
  const state = { cards: ["private"], days: { monday: 1 }, owner: "Ann", "a private key": [1], diary: {} };
  const id = await bor.create({ html, state });
  const copy = await bor.api("POST", `/api/surfaces/${id}/duplicate`, { data: false });
  expect(await bor.stateOf(copy.id)).toEqual({ cards: [], days: {} });
  expect((await bor.api("GET", `/api/surfaces/${id}/export`)).state).toEqual({ cards: [], days: {} });
});
