import { expect, test } from "vitest";
import { attribute, elements, xmlTokens } from "../../../server/features/files/documents/xml.ts";

test("a > in a quoted value or a comment ends no tag", () => {
  const xml = `<a><!-- 1 > 0, <numFmt/> --><x:numFmt code="[>99]0;'a'" name='b>"c"'/>text</a>`;
  expect(elements(xml, "numFmt").map((tag) => [attribute(tag, "code"), attribute(tag, "name")])).toEqual([
    ["[>99]0;'a'", 'b>"c"'],
  ]);
  expect([...xmlTokens(xml)].map(({ type, name, text }) => `${type} ${name ?? text}`)).toEqual([
    "open a",
    "open numFmt",
    "close numFmt",
    "text text",
    "close a",
  ]);
});
