// Every change to which surfaces exist and to their code. Each keeps what undo needs, and settles the grants.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { permissionNeeds } from "../../../bus/permissions.ts";
import type { Kernel } from "../../../extensions/host.ts";
import { isoNow } from "../../../platform/clock.ts";
import { BorError } from "../../../platform/errors.ts";
import { type Blueprint, type Code, grantSubjectOf, kindOf, type Manifest, type Surface } from "../surface.ts";
import { type Attachment, Attachments } from "./attachments.ts";
import { Shelf } from "./shelf.ts";
import { StateFile } from "./state-file.ts";
import { piecesOf } from "./state-json.ts";
import { type Keeper, replacing, STATE_KIND, States, UNUSED_FILE } from "./states.ts";
import { type Thumbnails, writeThumbnails } from "./thumbnails.ts";
import { Trash, type TrashEntry } from "./trash.ts";
import { Versions } from "./versions.ts";

export const SURFACE_KIND = "surface";

export interface Provenance {
  /** A few words for the list of versions. */
  note: string;
  by?: Keeper;
  /** The code was first written in a turn that had read outside content. */
  afterOutside?: boolean;
  thumbnails?: Thumbnails;
}

export interface SurfaceData {
  state?: unknown;
  files?: Iterable<Attachment>;
}

/** A surface as undo compares it. */
export function keptForm({ name, icon, html, doc, permissions }: Blueprint): string {
  return JSON.stringify({ name, icon, html, doc, permissions });
}

export class Library {
  readonly shelf: Shelf;
  readonly states: States;
  readonly trash: Trash;
  /** The last error that each surface's present code threw in a frame. */
  readonly faults: Map<string, string> = new Map();
  readonly #kernel: Kernel;

  constructor(kernel: Kernel) {
    this.#kernel = kernel;
    this.shelf = new Shelf(kernel);
    this.states = new States(kernel, (id) => this.shelf.folderOf(id));
    this.trash = new Trash(kernel);
  }

  checkFree(id: string): void {
    if (!this.shelf.has(id)) return;
    throw new BorError("conflict", `"${id}" exists already. Change it with update_surface, or take another id.`);
  }

  create(id: string, blueprint: Blueprint, { state, files = [], ...provenance }: SurfaceData & Provenance): Surface {
    this.checkFree(id);
    const folder = this.shelf.placeFor(id);
    // A folder without a manifest is what a crash left, or someone's own files.
    if (existsSync(folder)) this.trash.put(id, folder);
    this.#withdrawRights(id);
    try {
      const file = new StateFile(this.#kernel, folder);
      file.commit(file.plan(replacing(state ?? {})));
      if (provenance.by?.turn) this.#kernel.disk.replace(join(folder, UNUSED_FILE), provenance.by.turn.id);
      const attachments = new Attachments(this.#kernel, folder);
      for (const attachment of files) attachments.put(attachment);
      keepArrival(id, provenance.by, () => [blueprint, file.current.state]);
      const { name, icon } = blueprint;
      const createdAt = isoNow(this.#kernel.clock);
      return this.#save(id, { name, icon, createdAt, ...this.#writeCode(folder, blueprint, provenance) });
    } catch (error) {
      this.#kernel.disk.remove(folder);
      throw error;
    }
  }

  update(id: string, changes: Partial<Blueprint>, provenance: Provenance): Surface {
    const before = this.shelf.blueprintOf(id);
    const after = { ...before, ...changes };
    const surface = this.shelf.get(id);
    if (keptForm(before) === keptForm(after)) return surface;
    provenance.by?.keep({ kind: SURFACE_KIND, target: id, before: keptForm(before), after: keptForm(after) });
    const renamed = { ...surface, name: after.name, icon: after.icon };
    if (keptForm({ ...before, name: after.name, icon: after.icon }) === keptForm(after)) return this.#save(id, renamed);

    const versions = this.shelf.versionsOf(id);
    if (versions.htmlOf(surface.version) !== before.html) {
      versions.add(before, { at: isoNow(this.#kernel.clock), note: "Edited by hand" });
    }
    if (before.html !== after.html) {
      this.faults.delete(id);
      if (isAfterOutside(provenance)) this.#kernel.grants.revoke(grantSubjectOf(id));
    }
    this.#revokeDropped(id, before, after);
    return this.#save(id, { ...renamed, ...this.#writeCode(this.shelf.folderOf(id), after, provenance) });
  }

  /** Where and how a shortcut is shown. That is no part of a version, or of undo. */
  arrange(id: string, changes: Pick<Manifest, "pinned" | "height">): Surface {
    return this.#save(id, { ...this.shelf.get(id), ...changes });
  }

  /** Moves a surface to the trash, and gives its key there. */
  remove(id: string, by?: Keeper): string {
    const folder = this.shelf.folderOf(id);
    if (by?.turn) {
      by.keep({ kind: STATE_KIND, target: id, before: piecesOf(this.states.get(id).state), after: undefined });
      by.keep({ kind: SURFACE_KIND, target: id, before: keptForm(this.shelf.blueprintOf(id)), after: undefined });
    }
    this.states.close(id);
    this.#withdrawRights(id);
    const key = this.trash.put(id, folder);
    this.faults.delete(id);
    this.#kernel.events.emit({ type: "surface", id, deleted: true });
    return key;
  }

  /** Brings a surface back with its data and versions, under a new id if its own was taken meanwhile. */
  restore(entry: TrashEntry, by?: Keeper): Surface {
    const { name } = this.shelf.manifestIn(join(this.trash.folder, entry.key));
    const id = existsSync(this.shelf.placeFor(entry.id)) ? this.shelf.freeId(kindOf(entry.id), name) : entry.id;
    this.#withdrawRights(id);
    this.trash.takeOut(entry, this.shelf.placeFor(id));
    keepArrival(id, by, () => [this.shelf.blueprintOf(id), this.states.get(id).state]);
    this.#kernel.events.emit({ type: "surface", id });
    return this.shelf.get(id);
  }

  #writeCode(
    folder: string,
    code: Code,
    provenance: Provenance,
  ): Pick<Manifest, "version" | "updatedAt" | "permissions"> {
    const { disk, clock } = this.#kernel;
    const { note, thumbnails } = provenance;
    const at = isoNow(clock);
    const version = new Versions(disk, folder).add(code, { at, note, afterOutside: isAfterOutside(provenance) });
    disk.replace(join(folder, "index.html"), code.html);
    disk.replace(join(folder, "surface.md"), code.doc);
    writeThumbnails(disk, folder, thumbnails);
    return { version, updatedAt: at, permissions: code.permissions };
  }

  #save(id: string, manifest: Manifest): Surface {
    const stored = JSON.stringify({ ...manifest, id, kind: kindOf(id) }, null, 2);
    this.#kernel.disk.replace(join(this.shelf.placeFor(id), "surface.json"), `${stored}\n`);
    this.#kernel.events.emit({ type: "surface", id });
    return this.shelf.get(id);
  }

  #revokeDropped(id: string, before: Code, after: Code): void {
    const kept = new Set(permissionNeeds(after.permissions).map(({ key }) => key));
    for (const { key } of permissionNeeds(before.permissions)) {
      if (!kept.has(key)) this.#kernel.grants.revoke(grantSubjectOf(id), key);
    }
  }

  /** Rights belong to one surface, never to whatever takes its id next. */
  #withdrawRights(id: string): void {
    const { grants, credentials, approvals } = this.#kernel;
    for (const { id: approvalId, caller } of approvals.list()) {
      if (caller.kind === "surface" && caller.id === id) approvals.answer(approvalId, "deny");
    }
    grants.revoke(grantSubjectOf(id));
    credentials.revokeSurfaceToken(id);
  }
}

/** The data is kept too, so that undo can tell it from what the owner adds later. */
function keepArrival(id: string, by: Keeper | undefined, read: () => [Blueprint, state: unknown]): void {
  if (!by?.turn) return;
  const [blueprint, state] = read();
  by.keep({ kind: SURFACE_KIND, target: id, before: undefined, after: keptForm(blueprint) });
  by.keep({ kind: STATE_KIND, target: id, before: undefined, after: piecesOf(state) });
}

function isAfterOutside({ afterOutside, by }: Provenance): true | undefined {
  return afterOutside || by?.turn?.hasReadOutside ? true : undefined;
}
