import fc from "fast-check";
import { expect, test } from "vitest";
import { applyPatch } from "../../../common/json-patch.ts";
import { piecesOf } from "../../../server/features/surfaces/store/state-json.ts";

const times = (length, make) => Array.from({ length }, (_, n) => make(n));
const row = (id) => ({ id, note: `é"\n${"x".repeat(2000)}` });
const textOf = (value) => Buffer.concat(piecesOf(value)).toString();

test("after any patches, the pieces of a large state are its JSON", () => {
  const state = {
    rows: times(200, row),
    table: Object.fromEntries(times(200, (n) => [n % 2 ? `${n}` : `key ${n}`, row(n)])),
    texts: times(200, (n) => row(n).note),
  };
  const key = fc.oneof(fc.nat(199).map(String), fc.constantFrom("0", "-", "key 0", "__proto__", "0/note", "70/note"));
  const path = fc.tuple(fc.constantFrom(...Object.keys(state)), key).map((keys) => `/${keys.join("/")}`);
  const value = fc.oneof(fc.jsonValue(), fc.constantFrom("y".repeat(200_000), times(100, row)));
  const op = fc.constantFrom("add", "remove", "replace", "move", "copy");
  fc.assert(
    fc.property(fc.array(fc.record({ op, path, from: path, value }), { minLength: 3 }), (operations) => {
      let current = state;
      for (const operation of operations) {
        try {
          current = applyPatch(current, [operation]);
        } catch {
          continue;
        }
        expect(textOf(current) === JSON.stringify(current)).toBe(true);
      }
    }),
    { numRuns: 60 },
  );
});

test("what JSON leaves out is left out of the pieces", () => {
  const state = { first: undefined, rows: [undefined, ...times(200, row)], last: undefined };
  expect(textOf(state) === JSON.stringify(state)).toBe(true);
});

test.each([
  ["add", "/rows/0"],
  ["add", "/rows/-"],
  ["replace", "/rows/900/note"],
  ["remove", "/rows/0"],
  ["remove", "/rows/900"],
])("many times %s %s leave most pieces as they were, and do not splinter them", (op, path) => {
  let state = { rows: times(2000, row) };
  for (let count = 0; count < 200; count++) {
    const before = new Set(piecesOf(state));
    state = applyPatch(state, [{ op, path, value: row(count) }]);
    const added = piecesOf(state).filter((piece) => !before.has(piece));
    expect(Buffer.concat(added).length).toBeLessThan(300_000);
  }
  expect(piecesOf(state).length).toBeLessThan(80);
});
