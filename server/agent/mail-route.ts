import { readdirSync } from "node:fs";
import { join } from "node:path";
import { type Infer, s } from "../bus/schema.ts";
import { parser } from "../bus/schema-check.ts";
import { unlessMissing } from "../platform/errors.ts";
import { AppendLog } from "../store/append-log.ts";
import type { Disk } from "../store/disk.ts";
import type { Awaitable } from "./types.ts";

export interface Envelope {
  id: string;
  /** JSON data. */
  body: unknown;
}

/** Keeps a mailbox for each address, such as `agent@main` or `channel@phone`. */
export interface MailRoute {
  /** Stores the envelope before it returns. Gives `false`, and stores nothing, for an id that the mailbox has seen. */
  post(address: string, envelope: Envelope): Awaitable<boolean>;
  /** What has not been acknowledged, oldest first. */
  pending(address: string): Awaitable<Envelope[]>;
  acknowledge(address: string, id: string): Awaitable<void>;
  addresses(): Awaitable<string[]>;
  /** Erases the content of acknowledged mail now. Called when a chat is deleted. */
  purge?(): Awaitable<void>;
}

const line = s.partial({ post: s.object({ id: s.string(), body: s.json() }), done: s.array(s.string()) });
type Line = Infer<typeof line>;

const MAX_REMEMBERED_IDS = 2000;
/** Past this much handled mail the file is rewritten, so that opening it stays quick. */
const MAX_SPENT_CHARACTERS = 64 * 1024;

class Mailbox {
  readonly pending = new Map<string, Envelope>();
  readonly #log: AppendLog<Line>;
  #done = new Set<string>();
  #spentCharacters = 0;

  constructor(disk: Disk, path: string) {
    this.#log = new AppendLog(disk, path, parser(line));
    for (const stored of this.#log.readAll()) this.#apply(stored);
  }

  post(envelope: Envelope): boolean {
    if (this.pending.has(envelope.id) || this.#done.has(envelope.id)) return false;
    this.#write({ post: envelope });
    return true;
  }

  acknowledge(id: string): void {
    this.#write({ done: [id] });
    if (this.#spentCharacters > MAX_SPENT_CHARACTERS) this.compact();
  }

  compact(): void {
    const done = [...this.#done].slice(-MAX_REMEMBERED_IDS);
    this.#log.replace([{ done }, ...[...this.pending.values()].map((post) => ({ post }))]);
    this.#done = new Set(done);
    this.#spentCharacters = 0;
  }

  #write(stored: Line): void {
    this.#log.append(stored);
    this.#apply(stored);
  }

  #apply({ post, done = [] }: Line): void {
    if (post) this.pending.set(post.id, post);
    for (const id of done) {
      this.#spentCharacters += JSON.stringify(this.pending.get(id))?.length ?? 0;
      this.pending.delete(id);
      this.#done.add(id);
    }
  }
}

/** One file of JSON lines for each address. */
export class JsonlMailRoute implements MailRoute {
  readonly #disk: Disk;
  readonly #folder: string;
  readonly #boxes = new Map<string, Mailbox>();

  constructor(disk: Disk, folder: string) {
    this.#disk = disk;
    this.#folder = folder;
  }

  post(address: string, envelope: Envelope): boolean {
    return this.#box(address).post(envelope);
  }

  pending(address: string): Envelope[] {
    return [...this.#box(address).pending.values()];
  }

  acknowledge(address: string, id: string): void {
    this.#box(address).acknowledge(id);
  }

  addresses(): string[] {
    const names = unlessMissing(() => readdirSync(this.#folder)) ?? [];
    return names.flatMap((name) => /^(\w+@.+)\.jsonl$/.exec(name)?.[1] ?? []);
  }

  purge(): void {
    for (const address of this.addresses()) this.#box(address).compact();
  }

  #box(address: string): Mailbox {
    const box = this.#boxes.get(address) ?? new Mailbox(this.#disk, join(this.#folder, `${address}.jsonl`));
    this.#boxes.set(address, box);
    return box;
  }
}
