import { readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { unlessMissing } from "../platform/errors.ts";
import { sha256 } from "../platform/ids.ts";
import { Pace } from "../platform/pace.ts";
import { type Disk, makeFolder } from "./disk.ts";

/** Content, stored once per hash. It is checked against its hash when read, so it needs no flush until it matters. */
export class Blobs {
  /** What was stored since the last sweep began. */
  addedBytes = 0;
  readonly #disk: Disk;
  readonly #folder: string;
  readonly #hashes = new WeakMap<Buffer, string>();
  #hasFolder = false;
  #spared: Set<string> | undefined;

  constructor(disk: Disk, folder: string) {
    this.#disk = disk;
    this.#folder = folder;
  }

  /** A buffer is hashed only once, so it must not be changed afterwards. */
  put(content: string | Buffer): string {
    const hash = typeof content === "string" ? sha256(content) : (this.#hashes.get(content) ?? sha256(content));
    if (typeof content !== "string") this.#hashes.set(content, hash);
    this.spare(hash);
    const size = Buffer.byteLength(content);
    if (this.sizeOf(hash) === size) return hash;
    if (!this.#hasFolder) makeFolder(this.#folder);
    this.#hasFolder = true;
    const draft = join(this.#folder, "draft");
    try {
      writeFileSync(draft, content, { mode: 0o600 });
    } catch (error) {
      rmSync(draft, { force: true });
      throw error;
    }
    renameSync(draft, join(this.#folder, hash));
    this.addedBytes += size;
    return hash;
  }

  /** `undefined` when it was removed or is damaged. */
  get(hash: string): Buffer | undefined {
    const content = unlessMissing(() => readFileSync(join(this.#folder, hash)));
    return content && sha256(content) === hash ? content : undefined;
  }

  sizeOf(hash: string): number | undefined {
    return statSync(join(this.#folder, hash), { throwIfNoEntry: false })?.size;
  }

  flushSoon(hash: string): void {
    this.#disk.flushSoon(join(this.#folder, hash));
  }

  /** Says that a blob has just come into use, so that a sweep which is under way leaves it. */
  spare(hash: string): void {
    this.#spared?.add(hash);
  }

  /** Removes every blob that `findUsed` does not name. One sweep runs at a time. */
  async sweep(findUsed: () => Promise<ReadonlySet<string>>): Promise<void> {
    const spared = new Set<string>();
    this.#spared = spared;
    this.addedBytes = 0;
    try {
      const used = await findUsed();
      const pace = new Pace();
      for (const hash of unlessMissing(() => readdirSync(this.#folder)) ?? []) {
        if (!used.has(hash) && !spared.has(hash)) rmSync(join(this.#folder, hash), { force: true });
        if (pace.isDue()) await pace.rest();
      }
    } finally {
      this.#spared = undefined;
    }
  }
}
