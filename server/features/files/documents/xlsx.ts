import { posix } from "node:path";
import { csvLine } from "../../../../common/csv.ts";
import { tooLarge } from "../../../platform/read-body.ts";
import { type NumberStyle, numberStyles, showNumber } from "./xlsx-numbers.ts";
import { attribute, elements, xmlTokens } from "./xml.ts";
import { damaged, type Parts } from "./zip.ts";

interface Workbook {
  strings: string[];
  styles: NumberStyle[];
  is1904: boolean;
  /** Throws once the text is too long. A few bytes can name a far cell, or repeat a long shared string. */
  spend(characters: number): void;
}

interface Cell {
  attributes: string;
  value: string;
  formula: string;
}

const MAX_ROWS = 1_048_576;

/** Each sheet as CSV under its name. Rows and columns keep their places. */
export function xlsxText(parts: Parts, maxCharacters: number): string {
  const index = parts("xl/workbook.xml");
  if (index === undefined) throw damaged("it has no xl/workbook.xml");
  const links = new Map(
    elements(parts("xl/_rels/workbook.xml.rels"), "Relationship").map((link) => [attribute(link, "Id"), link]),
  );
  let spent = 0;
  const workbook: Workbook = {
    spend(characters) {
      spent += characters;
      if (spent > maxCharacters) throw tooLarge("The workbook, as text,", maxCharacters);
    },
    strings: cellsOf(parts("xl/sharedStrings.xml"), "si").map(({ value }) => value),
    styles: numberStyles(parts("xl/styles.xml")),
    is1904: elements(index, "workbookPr").some((tag) => /^(1|true)$/.test(attribute(tag, "date1904") ?? "")),
  };
  const sheets = elements(index, "sheet").map((sheet) => {
    const link = links.get(attribute(sheet, "id"));
    const xml = link && parts(posix.resolve("/xl", attribute(link, "Target") ?? "").slice(1));
    const name = attribute(sheet, "name");
    if (xml === undefined) throw damaged(`its sheet "${name}" is missing`);
    const hidden = /hidden/i.test(attribute(sheet, "state") ?? "") ? ", hidden" : "";
    return `[Sheet: ${name}${hidden}]\n${sheetText(xml, workbook)}`;
  });
  return sheets.join("\n");
}

/** The cells or shared strings of a part. A row's tag is among them as a cell with `isRow`. */
function cellsOf(xml: string | undefined, tag: "c" | "si"): (Cell & { isRow: boolean })[] {
  const cells: (Cell & { isRow: boolean })[] = [];
  let field: "value" | "formula" | undefined;
  // Japanese text carries its reading in `rPh`, which is not part of the value.
  let isInReading = false;
  for (const token of xmlTokens(xml)) {
    const cell = cells.at(-1);
    if (token.type === "text") {
      if (cell && field && !isInReading) cell[field] += token.text.replace(/_x([\dA-F]{4})_/gi, fromCode);
      continue;
    }
    if (token.name === "sheetData" && token.type === "close") break;
    if (token.name === "rPh") isInReading = token.type === "open";
    field = undefined;
    if (token.type === "close") continue;
    const isRow = token.name === "row";
    if (isRow || token.name === tag) cells.push({ attributes: token.attributes, value: "", formula: "", isRow });
    if (token.name === "v" || token.name === "t") field = "value";
    if (token.name === "f") field = "formula";
  }
  return cells;
}

function fromCode(_escape: string, hex: string): string {
  return String.fromCharCode(Number.parseInt(hex, 16));
}

function sheetText(xml: string, workbook: Workbook): string {
  const rows: ((string | undefined)[] | undefined)[] = [];
  let [row, column] = [0, 0];
  for (const cell of cellsOf(xml, "c")) {
    const place = attribute(cell, "r") ?? "";
    if (cell.isRow) {
      [row, column] = [Math.min(/^[1-9]\d*$/.test(place) ? Number(place) : row + 1, MAX_ROWS), 0];
      continue;
    }
    column = columnOf(place) || column + 1;
    const text = cellText(cell, workbook);
    if (text === "") continue;
    workbook.spend(text.length + Math.max(0, row - rows.length) + Math.max(0, column - (rows[row - 1]?.length ?? 0)));
    (rows[row - 1] ??= [])[column - 1] = csvLine([text]);
  }
  return Array.from(rows, (cells = []) => `${cells.join(",")}\n`).join("");
}

/** `AB12` is in column 28. */
function columnOf(place: string): number {
  const letters = /^[A-Z]{0,3}/.exec(place.toUpperCase())?.[0] ?? "";
  return letters.split("").reduce((column, letter) => column * 26 + letter.charCodeAt(0) - 64, 0);
}

function cellText(cell: Cell, { strings, styles, is1904 }: Workbook): string {
  const { value, formula } = cell;
  // A program that writes formulas seldom works them out.
  if (value === "") return formula && attribute(cell, "t") !== "str" ? `=${formula}` : "";
  switch (attribute(cell, "t") ?? "n") {
    case "s": {
      const text = strings[Number(value)];
      if (text === undefined) throw damaged("a cell refers to a text that is missing");
      return text;
    }
    case "b":
      return value === "1" ? "TRUE" : "FALSE";
    case "n":
      return showNumber(value, styles[Number(attribute(cell, "s") ?? 0)] ?? "plain", is1904);
    default:
      return value;
  }
}
