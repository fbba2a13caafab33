import { expect, test } from "vitest";
import { calls, startPresence } from "../../support/presence.ts";
import { keptCopies, turnOf, undo } from "./turns.ts";

const id = "app-list";
const create = calls("create_surface", {
  kind: "app",
  id,
  name: "List",
  html: "<h1>One</h1>",
  doc: "A list.",
  state: { items: [{ id: 1 }] },
});
const adding = (value) => ({ ops: [{ op: "add", path: "/items/-", value }] });
const stateOf = async (bor) => (await bor.api("GET", `/api/widgets/${id}/state`)).state;
const surfaceIds = async (bor) => (await bor.api("GET", "/api/surfaces")).surfaces.map((surface) => surface.id);

test("state is reverted by path, so entries that the user added later stay, and open apps hear of it", async () => {
  const bor = await startPresence({ model: [] });
  await turnOf(bor, [create]);
  const ops = [{ op: "remove", path: "/items/0" }, ...adding({ id: 2 }).ops];
  const { turnId } = await turnOf(bor, [calls("mutate_surface_data", { id, ops })]);
  await bor.api("PATCH", `/api/widgets/${id}/state`, adding({ id: 3 }));
  const events = await bor.watchEvents();

  const { conflicts, undoId } = await undo(bor, turnId);
  expect([conflicts, await stateOf(bor)]).toEqual([[], { items: [{ id: 1 }, { id: 3 }] }]);
  await expect.poll(() => events.map(({ type }) => type)).toContain("state");
  await undo(bor, turnId);
  expect(await stateOf(bor)).toEqual({ items: [{ id: 1 }, { id: 3 }] });
  await undo(bor, undoId);
  expect(await stateOf(bor)).toEqual({ items: [{ id: 2 }, { id: 3 }] });
});

const manyItems = Array.from({ length: 20_000 }, (_, id) => ({
  id,
  note: `Row ${id} of the ledger, ${"é".repeat(40)}`,
}));

test("a small patch of a large state keeps little, and is undone exactly after a pruning and a restart", async () => {
  const bor = await startPresence({ model: [] });
  await turnOf(bor, [create]);
  await bor.api("PUT", `/api/widgets/${id}/state`, { state: { items: manyItems } });
  const removing = (index) =>
    turnOf(bor, [calls("mutate_surface_data", { id, ops: [{ op: "remove", path: `/items/${index}` }] })]);
  const first = await removing(5);
  const keptLength = keptCopies(bor).join("").length;
  const second = await removing(9000);
  expect(keptCopies(bor).join("").length - keptLength).toBeLessThan(200_000);

  // The copies of a deleted chat go, and what it shared with the other stays.
  await bor.api("DELETE", `/api/chats/${first.chatId}`);
  await bor.restart();
  expect(keptCopies(bor).join()).not.toContain("Row 5 of");
  expect((await bor.api("GET", `/api/turns/${second.turnId}/changes`)).changes).toMatchObject([{ action: "changed" }]);
  const { undoId } = await undo(bor, second.turnId);
  expect(JSON.stringify((await stateOf(bor)).items) === JSON.stringify(manyItems.toSpliced(5, 1))).toBe(true);
  await undo(bor, undoId);
  expect((await stateOf(bor)).items).toHaveLength(19_998);
});

test("an app that writes all through the undo of its large state loses nothing", async () => {
  const bor = await startPresence({ model: [] });
  await turnOf(bor, [create]);
  await bor.api("PUT", `/api/widgets/${id}/state`, { state: { items: manyItems } });
  const { turnId } = await turnOf(bor, [calls("mutate_surface_data", { id, ...adding({ id: "model" }) })]);
  const added = [];
  const add = async () => {
    added.push({ id: `app ${added.length}` });
    await bor.api("PATCH", `/api/widgets/${id}/state`, { ...adding(added.at(-1)), brief: true });
  };
  await add();
  const undoing = { isOver: false };
  const result = undo(bor, turnId).finally(() => (undoing.isOver = true));
  while (!undoing.isOver) await add();
  expect(await result).toMatchObject({ restored: [{ target: id }], conflicts: [] });
  expect((await stateOf(bor)).items.slice(manyItems.length)).toEqual(added);
});

test("an update and a create are undone, and a create comes back with its data", async () => {
  const bor = await startPresence({ model: [] });
  const made = await turnOf(bor, [create]);
  const updated = await turnOf(bor, [
    calls("read_surface", { id }),
    calls("update_surface", { id, edits: [{ search: "One", replace: "Two" }] }),
  ]);
  expect(bor.read(`surfaces/${id}/index.html`)).toBe("<h1>Two</h1>");
  await undo(bor, updated.turnId);
  expect(bor.read(`surfaces/${id}/index.html`)).toBe("<h1>One</h1>");

  const { undoId, conflicts } = await undo(bor, made.turnId);
  expect([conflicts, await surfaceIds(bor)]).toEqual([[], []]);
  expect((await undo(bor, undoId)).conflicts).toEqual([]);
  expect([await surfaceIds(bor), await stateOf(bor)]).toEqual([[id], { items: [{ id: 1 }] }]);
});

test("an app that has gained the user's data is left alone, with all of its data", async () => {
  const bor = await startPresence({ model: [] });
  const { turnId } = await turnOf(bor, [create]);
  await bor.api("PATCH", `/api/widgets/${id}/state`, adding({ id: 2 }));
  expect(await undo(bor, turnId)).toMatchObject({
    restored: [],
    conflicts: [{ target: id, reason: expect.stringContaining("added since") }],
  });
  expect(await stateOf(bor)).toEqual({ items: [{ id: 1 }, { id: 2 }] });
});

test("an app goes with what it wrote by itself, but stays for what a later turn entered", async () => {
  const bor = await startPresence({ model: [] });
  const defaults = { ops: [{ op: "add", path: "/unit", value: "kg" }], unprompted: true };
  const first = await turnOf(bor, [create, calls("mutate_surface_data", { id, ...adding({ id: 2 }) })]);
  await bor.api("PATCH", `/api/widgets/${id}/state`, defaults);
  const { undoId, conflicts } = await undo(bor, first.turnId);
  expect([conflicts, await surfaceIds(bor)]).toEqual([[], []]);
  await undo(bor, undoId);
  expect(await stateOf(bor)).toEqual({ items: [{ id: 1 }, { id: 2 }], unit: "kg" });

  await turnOf(bor, [calls("mutate_surface_data", { id, ...adding({ id: 3 }) })]);
  await bor.api("PATCH", `/api/widgets/${id}/state`, defaults);
  expect((await undo(bor, first.turnId)).restored).toEqual([]);
  expect((await stateOf(bor)).items).toHaveLength(3);
});

test("a memory, a job and the theme are undone, and a later name stays", async () => {
  const bor = await startPresence({ model: [], config: { theme: "paper", timeZone: "UTC" } });
  const { turnId, results } = await turnOf(bor, [
    calls("remember", { text: "The boiler was serviced in March." }),
    calls("schedule", { name: "Tea", schedule: { everySeconds: 3600 }, action: { notify: { title: "Tea" } } }),
    calls("resolve_bos_uri", { uri: "set_persona", arguments: { theme: "tide" } }),
  ]);
  expect(results.map(({ ok }) => ok)).toEqual([true, true, true]);
  await bor.api("PATCH", "/api/config", { name: "Rose" });

  expect(await undo(bor, turnId)).toMatchObject({ restored: { length: 3 }, conflicts: [] });
  expect((await bor.call("bos://memory/mos/recall", { query: "boiler" })).memories).toEqual([]);
  expect((await bor.api("GET", "/api/cron")).jobs).toEqual([]);
  expect(await bor.api("GET", "/api/config")).toMatchObject({ theme: "paper", name: "Rose" });
});

test("forgetting a memory removes its kept copies", async () => {
  const bor = await startPresence({ model: [] });
  const { results } = await turnOf(bor, [calls("remember", { text: "The safe is behind the painting." })]);
  expect(keptCopies(bor).join()).toContain("painting");
  await bor.call("bos://memory/mos/forget", { id: results[0].result.id });
  expect(keptCopies(bor)).toEqual([]);
});
