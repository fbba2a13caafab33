// Opening a folder safely and listing it costs ten times a look at its times, and a command has every granted folder
// listed three times over. So what was read from a folder is used again for as long as its inode and change time hold.
import { lstatSync, type Stats, statfsSync } from "node:fs";
import type { Root } from "./root.ts";

const MAX_FOLDERS = 50_000;

/** ext4, XFS, Btrfs, F2FS and tmpfs, as Linux numbers them. On FAT or over a network, a folder's times may stand still. */
const KEEPS_FOLDER_TIMES = new Set([0xef53, 0x58465342, 0x9123683e, 0xf2f52010, 0x01021994]);

/** File times are coarse, so a second change within the same tick would leave them as they are. */
export function isSettled({ ctimeMs }: Stats): boolean {
  return Date.now() - ctimeMs >= (ctimeMs % 1000 === 0 ? 2000 : 20);
}

/** Twice as fast as through a pinned folder, but a link that was just swapped in could lead it anywhere. */
export function glimpse(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined; // The pinned look that follows tells the truth.
  }
}

export class FolderMemo<T> {
  readonly #read: (here: string) => T;
  readonly #known = new Map<string, Pick<Stats, "dev" | "ino" | "ctimeMs"> & { value: T }>();

  /** `read` is given a pinned folder. What it gives may depend only on the names and types of that folder's entries. */
  constructor(read: (here: string) => T) {
    this.#read = read;
  }

  of(root: Root, folder: string): T {
    const absolute = root.absolute(folder);
    const known = this.#known.get(absolute);
    const now = known && glimpse(absolute);
    if (now && now.ctimeMs === known.ctimeMs && now.ino === known.ino && now.dev === known.dev) return known.value;
    this.#known.delete(absolute);
    return root.inFolder(folder, (here) => {
      const stats = lstatSync(`${here}/.`);
      const holds = isSettled(stats) && process.platform === "linux" && KEEPS_FOLDER_TIMES.has(statfsSync(here).type);
      const value = this.#read(here);
      if (this.#known.size >= MAX_FOLDERS) this.#known.clear();
      if (holds) this.#known.set(absolute, { dev: stats.dev, ino: stats.ino, ctimeMs: stats.ctimeMs, value });
      return value;
    });
  }
}
