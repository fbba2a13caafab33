// A grid with lettered columns, as a spreadsheet shows it: the first row may be a title, so it is not taken for a header.
import { DELIMITERS, parseCsv } from "../../../common/csv.ts";
import { Segmented } from "../../controls/fields.ts";
import { plural } from "../../controls/format.ts";
import { Notice } from "../../controls/views.ts";
import { type Child, each, h } from "../../kernel/dom.ts";
import { spendOnText } from "../../kernel/pace.ts";
import { derived, state } from "../../kernel/reactive.ts";

const MAX_CELLS = 10_000;
const MAX_COLUMNS = 200;
const NAMES = ["Comma", "Semicolon", "Tab", "Bar"];

export function TableView(text: string, knownDelimiter?: string): Child {
  // Reading the text is work enough for this frame.
  spendOnText(text);
  const chosen = state(knownDelimiter);
  const csv = derived(() => parseCsv(text, chosen.get()));
  const width = derived(() => csv().rows.reduce((widest, row) => Math.max(widest, row.length), 1));
  const columns = derived(() => Array.from({ length: Math.min(width(), MAX_COLUMNS) }, (_, index) => index));
  const rows = derived(() => csv().rows.slice(0, MAX_CELLS / columns().length));
  const part = (shown: number, all: number, noun: string): string =>
    shown < all ? `the first ${shown} of ${plural(all, noun)}` : plural(all, noun);
  const Table = (): Child =>
    h(
      "table",
      {},
      h(
        "thead",
        {},
        h(
          "tr",
          {},
          h("td"),
          columns().map((column) => h("th", { scope: "col" }, lettersOf(column))),
        ),
      ),
      h(
        "tbody",
        {},
        each(
          () => [...rows().entries()],
          ([index]) => index,
          ([index, row]) =>
            h(
              "tr",
              {},
              h("th", { scope: "row" }, index + 1),
              columns().map((column) => h("td", {}, row[column])),
            ),
        ),
      ),
    );
  return [
    () => {
      const row = csv().unclosedQuoteRow;
      return (
        row !== undefined &&
        Notice({ tone: "warning" }, `A quote in row ${row} never closes, so the rest is in one cell.`)
      );
    },
    h("div", { className: "file-table", tabIndex: 0, role: "group", ariaLabel: "Table" }, Table),
    h(
      "div",
      { className: "files-foot row wrap" },
      h(
        "span",
        { className: "hint grow" },
        () => `Showing ${part(rows().length, csv().rows.length, "row")}, ${part(columns().length, width(), "column")}`,
      ),
      Segmented({
        label: "Delimiter",
        value: { get: () => csv().delimiter, set: chosen.set },
        options: DELIMITERS.map((value, index) => ({ value, label: NAMES[index] ?? value })),
      }),
    ),
  ];
}

function lettersOf(column: number): string {
  return (column >= 26 ? lettersOf(Math.floor(column / 26) - 1) : "") + String.fromCharCode(65 + (column % 26));
}
