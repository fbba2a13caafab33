// `trash/<id>` is a deleted entry as it was, and `trash/<id>.json` says where it came from.
import { s } from "../../bus/schema.ts";
import { parseStored } from "../../bus/schema-check.ts";
import type { CallContext } from "../../bus/service.ts";
import { DAY_MS, isoNow } from "../../platform/clock.ts";
import { BorError } from "../../platform/errors.ts";
import { newId } from "../../platform/ids.ts";
import { Pace } from "../../platform/pace.ts";
import { Root } from "../../platform/root.ts";
import { entriesOf } from "../../platform/walk.ts";
import { moveTree, removeTree } from "../../platform/tree.ts";
import { makeFolder } from "../../store/disk.ts";
import { locateMovable } from "./arrange.ts";
import { typeOf } from "./list.ts";
import type { TrashItem } from "./types.ts";
import type { Asker, Workspace } from "./workspace.ts";
import { placeNew } from "./write.ts";

const KEPT_MS = 30 * DAY_MS;
const MAX_LABEL_BYTES = 64 * 1024;
const label = s.object({ path: s.string(), deletedAt: s.string() });

export class Trash {
  readonly #workspace: Workspace;
  #expiredAt = -Infinity;

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  async add(path: string, context: CallContext): Promise<{ path: string; trashId: string }> {
    const { disk, clock } = this.#workspace.host;
    const place = await locateMovable(this.#workspace, path, context);
    await this.#expire(context);
    const [root, id] = [this.#open(), newId("item")];
    disk.replace(root.absolute(`${id}.json`), `${JSON.stringify({ path: place.shown, deletedAt: isoNow(clock) })}\n`);
    await this.#workspace.change(context, [place], () => moveTree(place, { root, path: id }));
    return { path: place.shown, trashId: id };
  }

  /** Newest first. */
  async list(): Promise<TrashItem[]> {
    const root = this.#open();
    const items: TrashItem[] = [];
    const pace = new Pace();
    for (const { name: id, stats } of await entriesOf(root, "")) {
      if (pace.isDue()) await pace.rest();
      if (!id.includes(".")) items.push({ id, type: typeOf(stats), ...this.#labelOf(root, id) });
    }
    return items.sort((a, b) => (a.deletedAt < b.deletedAt ? 1 : -1));
  }

  /** Puts an item back, under a numbered name if its own is taken. */
  async restore(id: string, asker: Asker): Promise<{ path: string }> {
    const root = this.#holding(id);
    const wanted = this.#workspace.locate(this.#labelOf(root, id).path, asker, { write: true, keepLink: true });
    const options = { wanted, unique: true, asker };
    const { shown } = await placeNew(this.#workspace, options, (place) => moveTree({ root, path: id }, place));
    root.remove(`${id}.json`);
    return { path: shown };
  }

  /** Removes one item for good, or all. */
  async erase(id?: string): Promise<void> {
    const root = id === undefined ? this.#open() : this.#holding(id);
    const paths = id === undefined ? root.list("").map(({ name }) => name) : [id, `${id}.json`];
    for (const path of paths) await removeTree({ root, path });
    this.#workspace.host.events.emit({ type: "files" });
  }

  async #expire({ audit }: CallContext): Promise<void> {
    const now = this.#workspace.host.clock.now();
    if (now - this.#expiredAt < DAY_MS) return;
    this.#expiredAt = now;
    for (const { id, deletedAt } of await this.list()) {
      if (now - Date.parse(deletedAt) < KEPT_MS) continue;
      audit({ kind: "trash_expired", trashId: id });
      await this.erase(id).catch((error: unknown) => this.#workspace.host.log.warn(`trash/${id} stays`, error));
    }
  }

  /** An item whose label is lost or damaged can still be restored, under its id. */
  #labelOf(root: Root, id: string): Pick<TrashItem, "path" | "deletedAt"> {
    const source = `trash/${id}.json`;
    try {
      return parseStored(label, root.read(`${id}.json`, MAX_LABEL_BYTES), source);
    } catch (error) {
      this.#workspace.host.log.warn(`${source} cannot be read`, error);
      return { path: id, deletedAt: isoNow(this.#workspace.host.clock) };
    }
  }

  #holding(id: string): Root {
    const root = this.#open();
    if (!/^item-\w+$/.test(id) || !root.stat(id)) throw new BorError("not_found", "That item is not in the trash.");
    return root;
  }

  #open(): Root {
    const folder = this.#workspace.host.paths.at("trash");
    makeFolder(folder);
    return Root.at(folder);
  }
}
