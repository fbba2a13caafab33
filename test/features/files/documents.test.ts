import { expect, test } from "vitest";
import { docxText } from "../../../server/features/files/documents/docx.ts";
import { xlsxText } from "../../../server/features/files/documents/xlsx.ts";
import { openZip } from "../../../server/features/files/documents/zip.ts";
import { zipOf } from "../../support/machine.ts";

const PARTS = {
  "xl/workbook.xml": '<sheet name="a" r:id="1"/>',
  "xl/_rels/workbook.xml.rels": '<Relationship Id="1" Target="sheet.xml"/>',
  "xl/sheet.xml": '<row><c t="s"><v>0</v></c><c s="0"><v>45352</v></c><c><v>1234.56</v></c></row>',
  "xl/sharedStrings.xml": "<si><t>Rent</t></si>",
  "xl/styles.xml": '<cellXfs><xf numFmtId="14"/></cellXfs>',
};
const read = (zip) => xlsxText(openZip(zip, 1e6), 1e6);
const readWith = (changes) => xlsxText((name) => ({ ...PARTS, ...changes })[name], 1e6);

test("whichever bit of a workbook is flipped, it reads as before or is refused", () => {
  const zip = zipOf(PARTS);
  const text = read(zip);
  expect(text).toContain("Rent,2024-03-01");
  const outcomes = new Set();
  for (let bit = 0; bit < zip.length * 8; bit++) {
    const flipped = Buffer.from(zip);
    flipped[bit >> 3] ^= 1 << (bit % 8);
    try {
      outcomes.add(read(flipped));
    } catch (error) {
      outcomes.add(error.code);
    }
  }
  expect(outcomes).toEqual(new Set([text, "invalid"]));
});

test("a cell is never dropped in silence", () => {
  expect(() => readWith({ "xl/sharedStrings.xml": undefined })).toThrow("a text that is missing");
  const sheet = '<row r="-1"><c r="b1" t="b"><v>1</v></c><c r="1" t="b"><v>0</v></c></row>';
  expect(readWith({ "xl/sheet.xml": sheet })).toBe("[Sheet: a]\n,TRUE,FALSE\n");
});

test("a reference to no character stays as it is written", () => {
  const xml = "<p><t>&#x110000; &#1a; &#65;</t></p>";
  expect(docxText((name) => (name === "word/document.xml" ? xml : undefined))).toBe("&#x110000; &#1a; A\n");
});
