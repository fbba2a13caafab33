import fc from "fast-check";
import oracle from "fast-json-patch";
import { expect, test } from "vitest";
import { diffJson } from "../../common/json-diff.ts";
import { applyPatch } from "../../common/json-patch.ts";
import { formatPointer, parsePointer, valueAt } from "../../common/json-pointer.ts";

const key = fc.constantFrom("a", "b", "c/d", "~", "");
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(0, 1, "x", null, true),
    fc.array(tie("value"), { maxLength: 4 }),
    fc.dictionary(key, tie("value"), { noNullPrototype: true }),
  ),
}));
const document = fc.dictionary(key, value, { noNullPrototype: true });

function pointersOf(node, path = "") {
  if (typeof node !== "object" || node === null) return [path];
  return [path, ...Object.keys(node).flatMap((name) => pointersOf(node[name], path + formatPointer([name])))];
}

test("patches give what fast-json-patch gives, and leave their input as it was", () => {
  const step = fc.tuple(fc.constantFrom("add", "replace", "remove", "copy", "move"), fc.nat(), fc.nat(), value);
  fc.assert(
    fc.property(document, fc.array(step, { maxLength: 8 }), (start, steps) => {
      let expected = structuredClone(start);
      const ops = [];
      for (const [op, a, b, placed] of steps) {
        const pointers = pointersOf(expected).slice(1);
        const [path, from] = [pointers[a % pointers.length], pointers[b % pointers.length]];
        if (path === undefined) break;
        const target = op === "move" ? "/moved" : path;
        if (op === "move" && from.startsWith(target)) continue;
        ops.push({ op, path: target, from, value: placed });
        expected = oracle.applyPatch(expected, structuredClone(ops.slice(-1)), true).newDocument;
      }
      const untouched = JSON.stringify([start, ops]);
      expect(applyPatch(start, ops)).toEqual(expected);
      expect(JSON.stringify([start, ops])).toBe(untouched);
    }),
  );
});

test("a diff turns one value into the other, keys in order", () => {
  fc.assert(
    fc.property(value, value, (before, after) => {
      const ops = diffJson(before, after);
      expect(applyPatch(before, ops)).toEqual(after);
      expect(diffJson(after, structuredClone(after))).toEqual([]);
    }),
  );
  const reordered = { b: 1, a: 2 };
  expect(Object.keys(applyPatch({ a: 2, b: 1 }, diffJson({ a: 2, b: 1 }, reordered)))).toEqual(["b", "a"]);
});

test("one row put into a long list is one operation", () => {
  const rows = Array.from({ length: 5000 }, (_, id) => ({ id }));
  expect(diffJson({ rows }, { rows: [{ id: -1 }, ...rows] })).toEqual([
    { op: "add", path: "/rows/0", value: { id: -1 } },
  ]);
});

test("any keys survive the trip through a pointer", () => {
  fc.assert(
    fc.property(fc.array(fc.string()), (keys) => {
      expect(parsePointer(formatPointer(keys))).toEqual(keys);
    }),
  );
});

test("pointers follow own properties only", () => {
  expect(valueAt({ list: [] }, "/constructor")).toBeUndefined();
  expect(valueAt({ list: [] }, "/list/length")).toBeUndefined();
  expect(() => applyPatch({}, [{ op: "add", path: "/__proto__/polluted", value: 1 }])).toThrow("does not exist");
  const patched = applyPatch({}, [{ op: "add", path: "/__proto__", value: { polluted: 1 } }]);
  expect(JSON.stringify(patched)).toBe('{"__proto__":{"polluted":1}}');
  expect(patched.polluted).toBeUndefined();
});

test.each([
  [{ op: "add", path: "list", value: 1 }, "not a JSON pointer"],
  [{ op: "add", path: "/items/-", value: 1 }, "/items does not exist. Add it first"],
  [{ op: "add", path: "/list/3", value: 1 }, "no place in a list of 1"],
  [{ op: "add", path: "/list/01", value: 1 }, "no place in a list"],
  [{ op: "add", path: "/list/0/x", value: 1 }, "/list/0 is not an object"],
  [{ op: "add", path: "/a" }, 'needs a "value"'],
  [{ op: "replace", path: "/list/-", value: 1 }, "does not exist"],
  [{ op: "remove", path: "" }, "root cannot be removed"],
  [{ op: "move", from: "/list", path: "/list/0" }, "into itself"],
  [{ op: "test", path: "/list", value: [2] }, "does not hold the tested value"],
  [{ op: "append", path: "/list" }, '"op" must be'],
  ["add", "must be an object"],
])("%j is refused with its cause", (operation, cause) => {
  expect(() => applyPatch({ list: [1] }, [operation])).toThrow(cause);
});

test("thousands of removals from a long list apply, and a patch that would shift it for minutes is refused", () => {
  const removals = (length) => Array.from({ length }, () => ({ op: "remove", path: "/0" }));
  const numbers = (length) => Array.from({ length }, (_, number) => number);
  expect(applyPatch(numbers(50_000), removals(10_000))).toEqual(numbers(50_000).slice(10_000));
  expect(() => applyPatch(numbers(2_000_000), removals(200_000))).toThrow("Replace the list instead");
});
