import { openModal } from "../controls/dialog.ts";
import { Icon } from "../controls/icon.ts";
import { optionList } from "../controls/option-list.ts";
import { attempt } from "../controls/toast.ts";
import { Glyph, Spinner } from "../controls/views.ts";
import { folded, matching } from "../controls/words.ts";
import { offered, type PaletteEntry } from "../feature.ts";
import { h, read, when } from "../kernel/dom.ts";
import { batch, derived, effect, onDispose, state } from "../kernel/reactive.ts";
import { openApp, systemApps } from "../windows/store.ts";
import "./palette.css";

const FIRST_GROUPS = ["Actions", "Your apps", "System apps", "Settings"];
const MAX_ENTRIES = 40;
const SEARCH_AFTER_MS = 120;

function fixedEntries(): PaletteEntry[] {
  const apps = systemApps().map(({ id, title, icon, description }) => ({
    title,
    icon,
    detail: description,
    group: "System apps",
    run: () => openApp(id),
  }));
  const place = ({ group }: PaletteEntry): number =>
    FIRST_GROUPS.includes(group) ? FIRST_GROUPS.indexOf(group) : FIRST_GROUPS.length;
  return [...offered((feature) => read(feature.palette)), ...apps].sort((a, b) => place(a) - place(b));
}

/** Every word must be there. A title that starts with the query comes first, then one that holds it. */
function ranked(entries: readonly PaletteEntry[], query: string): PaletteEntry[] {
  const rank = ({ title }: PaletteEntry): number =>
    folded(title).startsWith(folded(query)) ? 0 : folded(title).includes(folded(query)) ? 1 : 2;
  const textOf = ({ title, group, detail, keywords }: PaletteEntry): string =>
    [title, group, detail, keywords].join(" ");
  return matching(entries, query, textOf).toSorted((a, b) => rank(a) - rank(b));
}

export async function openPalette(): Promise<void> {
  if (document.querySelector("dialog:modal")) return;
  const picked = await openModal<PaletteEntry>({ label: "Command palette", className: "palette" }, Palette);
  await attempt(() => picked?.run());
}

function Palette(pick: (entry: PaletteEntry) => void): HTMLElement {
  const query = state("");
  const found = state<readonly PaletteEntry[]>([]);
  const isSearching = state(false);
  const entries = derived(() => {
    const fixed = ranked(fixedEntries(), query.get());
    const isNew = (hit: PaletteEntry): boolean =>
      !fixed.some(({ title, group }) => title === hit.title && group === hit.group);
    return [...fixed.slice(0, MAX_ENTRIES), ...found.get().filter(isNew)];
  });

  async function search(text: string, signal: AbortSignal): Promise<void> {
    // A source that fails must not hide what the others found.
    const results = await Promise.allSettled(
      offered((feature) => feature.search).map((source) => source(text, signal)),
    );
    if (signal.aborted) return;
    batch(() => {
      found.set(results.flatMap((result) => (result.status === "fulfilled" ? result.value : [])));
      isSearching.set(false);
    });
  }
  effect(() => {
    const text = query.get();
    found.set([]);
    isSearching.set(text !== "");
    if (!text) return;
    const stop = new AbortController();
    const timer = setTimeout(() => void search(text, stop.signal), SEARCH_AFTER_MS);
    onDispose(() => {
      clearTimeout(timer);
      stop.abort();
    });
  });

  const list = optionList<PaletteEntry>({
    label: "Results",
    query: query.get,
    options: entries,
    onPick: pick,
    view: ({ icon, title, detail, group }) => [
      Glyph(icon),
      h("span", { className: "truncate grow" }, title, detail && h("span", { className: "hint" }, detail)),
      h("span", { className: "hint" }, group),
    ],
  });
  const field: HTMLInputElement = h("input", {
    role: "combobox",
    ariaLabel: "Search",
    ariaExpanded: () => String(entries().length > 0),
    placeholder: "Apps, chats, files and settings",
    attrs: list.fieldAttrs,
    oninput: () => query.set(field.value.trim()),
    onkeydown: (event) => list.takeKey(event),
  });
  return h(
    "div",
    {},
    h(
      "div",
      { className: "palette-field" },
      Icon("search"),
      field,
      when(isSearching.get, () => Spinner("Searching")),
    ),
    list.element,
    when(
      () => entries().length === 0 && !isSearching.get(),
      () => h("p", { className: "palette-none", role: "status" }, "Nothing matches. Try fewer words."),
    ),
  );
}
