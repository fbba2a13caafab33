// The one live store. Every writer comes through `change`, inside `alone`, so none interleave.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Operation } from "../../../../common/json-patch.ts";
import { PatchError } from "../../../../common/json-pointer.ts";
import type { CallContext } from "../../../bus/service.ts";
import type { Kernel } from "../../../extensions/host.ts";
import { BorError } from "../../../platform/errors.ts";
import { Pace } from "../../../platform/pace.ts";
import { Queue } from "../../../platform/queue.ts";
import type { Snapshot } from "../surface.ts";
import { type PlannedChange, StateFile } from "./state-file.ts";
import { encodeAhead, piecesOf } from "./state-json.ts";

export const STATE_KIND = "surface-state";

/** Holds the id of the turn that made the surface, until somebody enters data after it. */
export const UNUSED_FILE = "unused";

const MAX_LOADED = 16;
const MAX_EVENT_CHARACTERS = 128 * 1024;

/** The call that a change belongs to, so that its turn can be undone. */
export type Keeper = Pick<CallContext, "keep" | "turn">;

export interface Write {
  ops: readonly unknown[];
  baseRevision?: number;
  /** Nobody entered this: it is a page's own defaults, say, or what a job fetched. */
  unprompted?: boolean;
}

export class States {
  readonly #kernel: Kernel;
  readonly #folderOf: (id: string) => string;
  /** The one used last stands last. */
  readonly #loaded = new Map<string, StateFile>();
  readonly #writers = new Map<string, { queue: Queue; count: number }>();

  /** `folderOf` throws when there is no such surface. */
  constructor(kernel: Kernel, folderOf: (id: string) => string) {
    this.#kernel = kernel;
    this.#folderOf = folderOf;
  }

  get(id: string): Snapshot {
    return this.#fileOf(id).current;
  }

  /** Runs `work` once the earlier writers of this state are done, and holds the later ones off. */
  async alone<T>(id: string, work: () => T | Promise<T>): Promise<T> {
    const writers = this.#writers.get(id) ?? { queue: new Queue(), count: 0 };
    this.#writers.set(id, writers);
    writers.count++;
    try {
      return await writers.queue.run(work);
    } finally {
      if (--writers.count === 0) this.#writers.delete(id);
    }
  }

  async change(id: string, { ops, baseRevision, unprompted }: Write, by?: Keeper): Promise<Snapshot> {
    const rehearsed = await this.#rehearse(id, ops, by);
    const file = this.#fileOf(id);
    const before = file.current;
    if (baseRevision !== undefined && baseRevision !== before.revision) {
      throw new BorError(
        "conflict",
        `The state is at revision ${before.revision}, not ${baseRevision}, so nothing was written. Read it again, or send a patch.`,
      );
    }
    const planned = rehearsed?.base === before ? rehearsed : withPatchErrors(() => file.plan(ops));
    if (planned.state === before.state) return before;
    if (by?.turn) {
      by.keep({ kind: STATE_KIND, target: id, before: piecesOf(before.state), after: piecesOf(planned.state) });
    }
    if (!unprompted) this.#noteEntry(id, by);
    file.commit(planned);
    const told = planned.opsJson && planned.opsJson.length <= MAX_EVENT_CHARACTERS ? (ops as Operation[]) : undefined;
    this.#kernel.events.emit({ type: "state", id, revision: file.current.revision, ops: told });
    return file.current;
  }

  /** Whether nobody has entered anything since the turn that made the surface. */
  isUnused(id: string): boolean {
    return existsSync(join(this.#folderOf(id), UNUSED_FILE));
  }

  /** Call before the surface's folder is moved. */
  close(id: string): void {
    this.#loaded.get(id)?.close();
    this.#loaded.delete(id);
  }

  closeAll(): void {
    for (const id of this.#loaded.keys()) this.close(id);
  }

  /**
   * Does the slow parts of a change ahead of it, and shares the event loop between them. The surface may be deleted or
   * unloaded meanwhile, so `change` checks that the plan still holds, and it is `change` that reports a fault.
   */
  async #rehearse(id: string, ops: Write["ops"], by: Keeper | undefined): Promise<PlannedChange | undefined> {
    const pace = new Pace();
    await pace.rest();
    try {
      const file = this.#fileOf(id);
      await file.prepare(ops, pace);
      const planned = file.plan(ops);
      for (const state of by?.turn ? [planned.base.state, planned.state] : []) {
        await encodeAhead(state, pace);
        await this.#kernel.history.storeAhead(piecesOf(state), pace);
      }
      if (pace.isDue()) await pace.rest();
      return planned;
    } catch {
      return undefined;
    }
  }

  #noteEntry(id: string, by: Keeper | undefined): void {
    const { disk } = this.#kernel;
    const path = join(this.#folderOf(id), UNUSED_FILE);
    if (existsSync(path) && disk.read(path)?.toString() !== by?.turn?.id) disk.remove(path);
  }

  #fileOf(id: string): StateFile {
    const file = this.#loaded.get(id) ?? new StateFile(this.#kernel, this.#folderOf(id));
    this.#loaded.delete(id);
    this.#loaded.set(id, file);
    const [oldest] = this.#loaded.keys();
    if (oldest && this.#loaded.size > MAX_LOADED) this.close(oldest);
    return file;
  }
}

export function replacing(state: unknown): Operation[] {
  return [{ op: "replace", path: "", value: state }];
}

export function withPatchErrors<T>(work: () => T): T {
  try {
    return work();
  } catch (cause) {
    throw cause instanceof PatchError ? new BorError(cause.code, cause.message, { cause }) : cause;
  }
}
