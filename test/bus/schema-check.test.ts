import Ajv from "ajv/dist/2020.js";
import fc from "fast-check";
import { expect, test } from "vitest";
import { s } from "../../server/bus/schema.ts";
import { findFaults, foreign, parse } from "../../server/bus/schema-check.ts";

// Few keys and small values, so that schemas and values often meet.
const key = fc.constantFrom("a", "b", "c");
const small = fc.integer({ min: 0, max: 3 });
const scalar = fc.oneof(small, fc.constantFrom(null, true, false, 1.5, -1, "", "a", "ab", "abc", "😀", "😀😀"));
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    scalar,
    fc.array(tie("value"), { maxLength: 3 }),
    fc.dictionary(key, tie("value"), { noNullPrototype: true }),
  ),
}));
const type = fc.constantFrom("null", "boolean", "integer", "number", "string", "array", "object");

/** Schemas of the keywords that we check, and with `unchecked` also of those that we let through. */
function schemas(unchecked = () => ({})) {
  const { schema } = fc.letrec((tie) => {
    const some = fc.array(tie("schema"), { minLength: 1, maxLength: 2 });
    const keywords = Object.entries({
      type: fc.oneof(type, fc.uniqueArray(type, { minLength: 1 })),
      enum: fc.array(value, { minLength: 1, maxLength: 4 }),
      const: value,
      minLength: small,
      maxLength: small,
      pattern: fc.constantFrom("^a", "b$", "^.$"),
      minimum: small,
      maximum: small,
      exclusiveMinimum: small,
      exclusiveMaximum: small,
      minItems: small,
      maxItems: small,
      items: tie("schema"),
      prefixItems: some,
      properties: fc.dictionary(key, tie("schema"), { noNullPrototype: true }),
      required: fc.uniqueArray(key),
      additionalProperties: tie("schema"),
      allOf: some,
      anyOf: some,
      $ref: fc.constant("#/$defs/a~1list"),
      ...unchecked(tie("schema"), some),
    }).map(([name, arbitrary]) => fc.tuple(fc.constant(name), arbitrary));
    const object = fc.array(fc.oneof(...keywords), { maxLength: 4 }).map((pairs) => Object.fromEntries(pairs));
    return {
      schema: fc.oneof({ maxDepth: 3 }, { arbitrary: fc.boolean(), weight: 1 }, { arbitrary: object, weight: 6 }),
    };
  });
  const list = { type: ["array", "integer"], items: { $ref: "#/$defs/a~1list" } };
  return schema.map((root) => ({ allOf: [root], $defs: { "a/list": list } }));
}

/** ajv's own code throws for a few schemas that mix `patternProperties` with `oneOf`. Those cases are drawn again. */
function verdictOf(validate, value) {
  try {
    return validate(value);
  } catch (error) {
    fc.pre(!(error instanceof TypeError));
    throw error;
  }
}

function compare(arbitrary, check) {
  const ajv = new Ajv({ strict: false, validateSchema: false });
  const verdicts = new Set();
  fc.assert(
    fc.property(arbitrary, fc.array(value, { minLength: 20, maxLength: 20 }), (schema, values) => {
      const validate = ajv.compile(schema);
      for (const one of values) {
        const theirs = verdictOf(validate, one);
        verdicts.add(theirs);
        check({ ours: findFaults(schema, one).length === 0, theirs });
      }
    }),
    { numRuns: 1000 },
  );
  expect(verdicts.size).toBe(2);
}

test("it agrees with ajv on the keywords that it knows", () => {
  compare(schemas(), ({ ours, theirs }) => expect(ours).toBe(theirs));
});

test("with other keywords it never refuses what ajv accepts", () => {
  const unchecked = (schema, some) => ({
    oneOf: some,
    not: schema,
    patternProperties: fc.record({ "^a": schema }),
    uniqueItems: fc.boolean(),
    multipleOf: fc.constant(2),
  });
  compare(schemas(unchecked), ({ ours, theirs }) => expect(ours || !theirs).toBe(true));
});

test("a message names the place and the nearest key, and never the value", () => {
  const schema = s.object({ edits: s.array(s.object({ search: s.string() })) });
  expect(() => parse(schema, { edits: [{ search: "a" }, { serach: "a secret" }] }, "The input")).toThrow(
    'The input is invalid. "edits[1].search" is required. "edits[1].serach" is not a known key. Did you mean "search"?',
  );
});

test("inherited keys count for nothing", () => {
  expect(findFaults({ required: ["toString"] }, {})).toHaveLength(1);
  expect(findFaults(s.object({}), JSON.parse('{"__proto__": 1, "constructor": 2}'))).toHaveLength(2);
});

test("a schema that refers to itself without end is refused, and faults are bounded", () => {
  for (const schema of [{ $ref: "#" }, { anyOf: [{ $ref: "#" }, { $ref: "#" }] }]) {
    expect(() => findFaults(schema, 1)).toThrow("refers to itself");
  }
  expect(
    findFaults(
      s.array(s.string()),
      Array.from({ length: 100_000 }, () => 1),
    ),
  ).toHaveLength(20);
});

test("a check against someone else's schema ends, whatever its patterns and references", () => {
  const named = foreign({ properties: { name: { pattern: "^(a+)+$" } } });
  expect(findFaults(named, { name: "aaa" })).toEqual([]);
  expect(findFaults(named, { name: "b" })).toEqual([{ path: "name", problem: "must match ^(a+)+$." }]);
  const late = [{ path: "", problem: expect.stringContaining("could not be checked") }];
  expect(findFaults(named.properties.name, `${"a".repeat(60)}!`)).toEqual(late);

  const twice = (level) => ({ allOf: [{ $ref: `#/$defs/${level + 1}` }, { $ref: `#/$defs/${level + 1}` }] });
  const $defs = [...Array.from({ length: 18 }, (_, level) => twice(level)), { allOf: Array(50_000).fill({}) }];
  expect(findFaults(foreign({ $ref: "#/$defs/0", $defs }), 1)).toEqual(late);
});

test("a malformed schema lets a value through or is refused in words, and never crashes the check", () => {
  const noName = { toString: 1 };
  expect(findFaults({ type: [noName], required: [noName] }, {})).toEqual([]);
  expect(findFaults({ type: [noName, "string"] }, 1)).toEqual([
    { path: "", problem: "must be a string, not a number." },
  ]);
  const deep = JSON.parse(`${'{"anyOf":['.repeat(30)}{"$ref":"#"}${"]}".repeat(30)}`);
  expect(() => findFaults(deep, 1)).toThrow("refers to itself without end");
});

test("a foreign schema says what it said before, after five million parts of others", () => {
  const others = Array.from({ length: 17 }, () => foreign({ enum: Array.from({ length: 300_000 }, () => ({})) }));
  const schema = foreign({ enum: [{ size: [1] }] });
  expect([findFaults(schema, { size: [1] }), findFaults(others[9], {})]).toEqual([[], []]);
  expect(findFaults(schema, { size: [2] })).toEqual([{ path: "", problem: 'must be one of {"size":[1]}.' }]);
});
