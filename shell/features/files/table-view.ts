// A grid with lettered columns, as a spreadsheet shows it: the first row may be a title, so it is not taken for a header.
import { DELIMITERS, parseCsv } from "../../../common/csv.ts";
import { IconButton } from "../../controls/button.ts";
import { Segmented } from "../../controls/fields.ts";
import { plural } from "../../controls/format.ts";
import { Notice } from "../../controls/views.ts";
import { type Child, each, h, when } from "../../kernel/dom.ts";
import { spendOnText } from "../../kernel/pace.ts";
import { batch, derived, state } from "../../kernel/reactive.ts";

const CELLS_PER_PAGE = 3000;
const MAX_COLUMNS = 200;
const NAMES = ["Comma", "Semicolon", "Tab", "Bar"];

export function TableView(text: string, knownDelimiter?: string): Child {
  // Reading the text is work enough for this frame.
  spendOnText(text);
  const chosen = state(knownDelimiter);
  const csv = derived(() => parseCsv(text, chosen.get()));
  const width = derived(() => csv().rows.reduce((widest, row) => Math.max(widest, row.length), 1));
  const columns = derived(() => Array.from({ length: Math.min(width(), MAX_COLUMNS) }, (_, index) => index));
  const perPage = (): number => Math.floor(CELLS_PER_PAGE / columns().length);
  const first = state(0);
  const end = (): number => Math.min(first.get() + perPage(), csv().rows.length);
  const isPaged = (): boolean => csv().rows.length > perPage();
  const extent = (): string => {
    const rows = `${isPaged() ? `${first.get() + 1}–${end()} of ` : ""}${plural(csv().rows.length, "row")}`;
    return `Showing ${rows}, ${width() > MAX_COLUMNS ? `the first ${MAX_COLUMNS} of ` : ""}${plural(width(), "column")}`;
  };
  const Pager = (): Child => [
    IconButton({
      label: "Earlier rows",
      icon: "chevron-left",
      small: true,
      disabled: () => first.get() === 0,
      onClick: () => first.update((at) => at - perPage()),
    }),
    IconButton({
      label: "Later rows",
      icon: "chevron-right",
      small: true,
      disabled: () => end() === csv().rows.length,
      onClick: () => first.set(end()),
    }),
  ];
  function choose(delimiter: string): void {
    batch(() => {
      first.set(0);
      chosen.set(delimiter);
    });
  }
  return [
    () => {
      const row = csv().unclosedQuoteRow;
      return (
        row !== undefined &&
        Notice({ tone: "warning" }, `A quote in row ${row} never closes, so the rest is in one cell.`)
      );
    },
    () => Grid(csv().rows.slice(first.get(), end()), first.get(), columns()),
    h(
      "div",
      { className: "files-foot row wrap" },
      h("span", { className: "hint file-extent" }, extent),
      when(isPaged, Pager),
      Segmented({
        label: "Delimiter",
        value: { get: () => csv().delimiter, set: choose },
        options: DELIMITERS.map((value, index) => ({ value, label: NAMES[index] ?? value })),
      }),
    ),
  ];
}

function Grid(rows: readonly string[][], first: number, columns: readonly number[]): HTMLElement {
  const letters = columns.map((column) => h("th", { scope: "col" }, lettersOf(column)));
  const Row = (index: number): HTMLElement =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, first + index + 1),
      columns.map((column) => h("td", {}, rows[index]?.[column])),
    );
  return h(
    "div",
    { className: "file-table", tabIndex: 0, role: "group", ariaLabel: "Table" },
    h(
      "table",
      {},
      h("thead", {}, h("tr", {}, h("td"), letters)),
      h(
        "tbody",
        {},
        each(
          () => [...rows.keys()],
          (index) => index,
          Row,
        ),
      ),
    ),
  );
}

function lettersOf(column: number): string {
  return (column >= 26 ? lettersOf(Math.floor(column / 26) - 1) : "") + String.fromCharCode(65 + (column % 26));
}
