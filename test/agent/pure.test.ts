import fc from "fast-check";
import { expect, test } from "vitest";
import { clockNote } from "../../server/agent/clock-note.ts";
import { extractFacts } from "../../server/agent/llm-consolidator.ts";
import { matches } from "../../server/agent/rights.ts";
import { clip } from "../../server/agent/tokens.ts";
import { inputOf } from "../../server/agent/tool-input.ts";
import { s } from "../../server/bus/schema.ts";

test("clipped text fits, keeps whole characters, and names exactly what it left out", () => {
  fc.assert(
    fc.property(
      fc.string({ unit: "binary", maxLength: 200, size: "max" }),
      fc.integer({ min: 20, max: 400 }),
      (text, maxBytes) => {
        let gap = [text.length, text.length];
        const clipped = clip(text, maxBytes, (...range) => `[${((gap = range)).join("-")}]`);
        expect(Buffer.byteLength(clipped)).toBeLessThanOrEqual(maxBytes);
        expect(clipped.isWellFormed()).toBe(true);
        expect(clipped.replace(`[${gap.join("-")}]`, () => text.slice(...gap))).toBe(text);
      },
    ),
  );
});

test("a pattern matches what the same regular expression does", () => {
  const over = (...letters) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 7 });
  fc.assert(
    fc.property(over("a", "b", "*"), over("a", "b"), (pattern, name) => {
      expect(matches(pattern, name)).toBe(new RegExp(`^${pattern.replaceAll("*", ".*")}$`).test(name));
    }),
    { numRuns: 3000 },
  );
});

test("a null for an optional field is absent, and a null that is data stays", () => {
  const schema = s.object({
    id: s.string(),
    state: s.optional(s.json()),
    ops: s.optional(s.array(s.object({ from: s.optional(s.string()), value: s.optional(s.json()) }))),
    when: s.optional(
      s.union([s.object({ at: s.string() }), s.object({ cron: s.string(), zone: s.optional(s.string()) })]),
    ),
  });
  const read = (input) => inputOf({ name: "t", arguments: JSON.stringify(input) }, schema);
  expect(
    read({ id: null, state: null, ops: [{ from: null, value: null }], when: { at: null, cron: "*", zone: null } }),
  ).toEqual({
    id: null,
    ops: [{ value: null }],
    when: { cron: "*" },
  });
  expect(read({ id: "a", state: { due: null } })).toEqual({ id: "a", state: { due: null } });
});

test("the clock note agrees with Intl, and leaves the process's zone alone", () => {
  const before = process.env.TZ;
  const zones = fc.constantFrom(
    "UTC",
    "Europe/Berlin",
    "America/St_Johns",
    "Australia/Lord_Howe",
    "Pacific/Kiritimati",
  );
  fc.assert(
    fc.property(fc.integer({ min: Date.UTC(2026, 0), max: Date.UTC(2030, 0) }), zones, (now, timeZone) => {
      const weekday = new Date(now).toLocaleDateString("en", { timeZone, weekday: "long" });
      expect(clockNote(now, timeZone)).toContain(
        `${weekday} ${new Date(now).toLocaleString("sv", { timeZone }).slice(0, 16)} `,
      );
    }),
  );
  expect(process.env.TZ).toBe(before);
});

test("facts are read out of fences and prose, and may revise only what is known", async () => {
  const text =
    'Sure:\n```json\n[{"text":" Lives in Oslo ","replaces":"m1","profile":true},{"text":"Has a cat","replaces":"m9"},"Runs",{"x":1}]\n```';
  const models = { describe: async () => ({ contextTokens: 8000 }), complete: async () => ({ message: { text } }) };
  expect(await extractFacts(models, { words: ["I moved"], known: [{ id: "m1", text: "Lives in Bergen" }] })).toEqual([
    { text: "Lives in Oslo", replaces: "m1", profile: true },
    { text: "Has a cat" },
    { text: "Runs" },
  ]);
});

test("the clock is right however a zone's name is capitalised, and a POSIX offset is not read backwards", () => {
  const noon = Date.parse("2027-01-04T12:00:00Z");
  expect(clockNote(noon, "europe/berlin")).toContain("13:00 +01:00");
  expect(clockNote(noon, "america/st_johns")).toContain("08:30 -03:30");
  expect(clockNote(noon, "Europe/London")).toContain("12:00 +00:00");
  expect(() => clockNote(noon, "GMT+1")).toThrow("is not a time zone");
});
