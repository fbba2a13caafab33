import type { LibraryView } from "../../../server/features/surfaces/library-services.ts";
import type { Kind } from "../../../server/features/surfaces/surface.ts";
import { derived } from "../../kernel/reactive.ts";
import { api } from "../../link/api.ts";
import { appearance } from "../../link/appearance.ts";
import { remote } from "../../link/remote.ts";
import { openWindow } from "../../windows/store.ts";

export type ShownSurface = LibraryView["surfaces"][number];

const scheme = derived(() => appearance().scheme);

export const library = remote(
  (signal) => api.get<LibraryView>("/api/surfaces", { query: { thumbnails: scheme() }, signal }),
  { reloadOn: ["surface"] },
);

export const allSurfaces = (): ShownSurface[] => library.value()?.surfaces ?? [];

export const surfaceNamed = (id: string): ShownSurface | undefined => allSurfaces().find((one) => one.id === id);
export const iconOf = ({ icon, kind }: { icon?: string; kind?: Kind }): string =>
  icon || (kind === "shortcut" ? "bolt" : "window");

export const windowIdOf = (id: string): string => `surface:${id}`;

export function openSurface(id: string): void {
  openWindow(windowIdOf(id));
}

export async function changeSurface(
  id: string,
  changes: { name?: string; pinned?: boolean; height?: number | null },
): Promise<void> {
  await api.patch(`/api/surfaces/${id}`, changes);
}
