import type { Listing } from "../../../server/features/files/types.ts";
import { matching } from "../../controls/words.ts";
import type { PaletteEntry } from "../../feature.ts";
import { api } from "../../link/api.ts";
import { parentOf } from "../../link/paths.ts";
import { openApp } from "../../windows/store.ts";

const MAX_HITS = 8;
/** One listing serves all the keystrokes of a search. */
const LISTING_KEPT_MS = 10_000;

let listing: Promise<Listing> | undefined;

function wholeHome(): Promise<Listing> {
  listing ??= api
    .get<Listing>("/api/files", { query: { recursive: true } })
    .finally(() => setTimeout(() => (listing = undefined), LISTING_KEPT_MS));
  return listing;
}

/** The files and folders of BOR Home whose name holds every word, the latest first. */
export async function findFiles(query: string): Promise<PaletteEntry[]> {
  return matching((await wholeHome()).entries, query, ({ name }) => name)
    .toSorted((a, b) => b.modifiedAt.localeCompare(a.modifiedAt))
    .slice(0, MAX_HITS)
    .map(({ name, path, type }) => ({
      title: name,
      detail: parentOf(path),
      icon: type === "folder" ? "folder" : "file",
      group: "Files",
      run: () => openApp("files", path),
    }));
}
