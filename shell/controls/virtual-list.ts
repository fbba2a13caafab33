import { each, h, onResize } from "../kernel/dom.ts";
import { derived, state } from "../kernel/reactive.ts";

export interface VirtualListProps<T> {
  label: string;
  items: () => readonly T[];
  key: (item: T) => string | number;
  rowHeightPx: number;
  /** An `li`, which is given that height. */
  row: (item: T) => HTMLElement;
}

const SPARE_ROWS = 10;

/** Keeps only the rows near the view in the page. It scrolls, so its parent must bound its height. */
export function VirtualList<T>({ label, items, key, rowHeightPx, row }: VirtualListProps<T>): HTMLElement {
  const view = state({ top: 0, height: innerHeight });
  const count = derived(() => Math.ceil(view.get().height / rowHeightPx) + 2 * SPARE_ROWS);
  const first = derived(() =>
    Math.max(0, Math.min(Math.floor(view.get().top / rowHeightPx) - SPARE_ROWS, items().length - count())),
  );
  function measure(): void {
    view.set({ top: scroller.scrollTop, height: scroller.clientHeight });
  }
  const scroller = h(
    "div",
    { className: "virtual-list", tabIndex: 0, role: "group", ariaLabel: label, onscroll: measure },
    h(
      "ul",
      {
        style: {
          "--row-height": `${rowHeightPx}px`,
          height: () => `${items().length * rowHeightPx}px`,
          "padding-top": () => `${first() * rowHeightPx}px`,
        },
      },
      each(() => items().slice(first(), first() + count()), key, row),
    ),
  );
  onResize(scroller, measure);
  return scroller;
}
