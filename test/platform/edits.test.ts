import fc from "fast-check";
import { expect, test } from "vitest";
import { withHabitsOf } from "../../common/line-endings.ts";
import { applyEdits } from "../../server/platform/edits.ts";

const ENDINGS = ["\n", "\r\n", "\r"];
const piece = fc.string({ unit: fc.constantFrom("a", "b", "\n", "é", "😀", "$&"), maxLength: 8 });

test("an edit gives the same text in any line ending, and keeps that ending and the byte order mark", async () => {
  const habits = fc.tuple(fc.constantFrom(...ENDINGS), fc.constantFrom("", "\uFEFF"), fc.constantFrom("\n", "\r\n"));
  await fc.assert(
    fc.asyncProperty(
      fc.tuple(piece, piece, piece, piece),
      habits,
      async ([head, old, fresh, tail], [ending, mark, typed]) => {
        const saved = (text) => mark + `top\n${head}${text}${tail}`.replaceAll("\n", ending);
        const edit = { search: `<${old}>`.replaceAll("\n", typed), replace: fresh.replaceAll("\n", typed) };
        expect(await applyEdits(saved(`<${old}>`), [edit])).toBe(saved(fresh));
        expect(withHabitsOf(saved(old), `top\n${head}${fresh}${tail}`)).toBe(saved(fresh));
      },
    ),
    { numRuns: 500 },
  );
});

test("a spreadsheet's rows keep CRLF while the lines inside a cell keep LF", async () => {
  const csv = 'id,note\r\n1,"one\ntwo"\r\n2,x\r\n';
  const edit = { search: '1,"one\ntwo"\n2,x', replace: '7,"uno\ndos"\n2,y' };
  expect(await applyEdits(csv, [edit])).toBe('id,note\r\n7,"uno\ndos"\r\n2,y\r\n');
  expect(withHabitsOf(csv, 'ID,note\n1,"uno\ntwo"\n2,x\n3,z\n')).toBe('ID,note\r\n1,"uno\ntwo"\r\n2,x\r\n3,z\r\n');
});

test("a miss quotes the nearest lines as they really are", async () => {
  const text = "import os\n\ndef total(items):\n\treturn sum(item.price for item in items)\n\nprint(total([]))\n";
  const search = "def total(items):\n    return sum(i.price for i in items)";
  await expect(applyEdits(text, [{ search, replace: "" }])).rejects.toThrow(
    "The nearest match is at line 3:\ndef total(items):\n\treturn sum(item.price for item in items)",
  );
  await expect(applyEdits(text, [{ search: "zzz qqq", replace: "" }])).rejects.toThrow("Nothing is like it");
});

test("a search that matches twice, or half of a character, is refused", async () => {
  await expect(applyEdits("x\ny\nx\n", [{ search: "x", replace: "z" }])).rejects.toThrow("lines 1 and 3");
  await expect(applyEdits("😀", [{ search: "\ud83d", replace: "z" }])).rejects.toThrow("half of a character");
});

test("a refusal counts lines as read_file does, a lone CR too", async () => {
  const text = "10%\r100%\nthe total\nsame\r\nsame\n";
  await expect(applyEdits(text, [{ search: "same", replace: "" }])).rejects.toThrow("lines 4 and 5");
  await expect(applyEdits(text, [{ search: "the totals", replace: "" }])).rejects.toThrow("at line 3:");
});
