// Spares a listing from reading every transcript. It is only a cache: what it lacks is read from the chats again.
import { type Infer, s } from "../bus/schema.ts";
import { parser } from "../bus/schema-check.ts";
import { Pace } from "../platform/pace.ts";
import { AppendLog } from "../store/append-log.ts";
import type { AgentKernel } from "./types.ts";

const listedChat = s.object({
  id: s.string(),
  title: s.string(),
  actor: s.string(),
  createdAt: s.string(),
  updatedAt: s.string(),
  hidden: s.optional(s.boolean()),
  parentId: s.optional(s.string()),
});

export type ListedChat = Infer<typeof listedChat>;

/** The file is rewritten once it has this many lines that later ones replaced. */
const MAX_STALE_LINES = 1000;

export class ChatList {
  readonly #kernel: AgentKernel;
  readonly #log: AppendLog<ListedChat>;
  readonly #rows = new Map<string, ListedChat>();
  #loaded: Promise<void> | undefined;
  #lines = 0;

  constructor(kernel: AgentKernel) {
    this.#kernel = kernel;
    this.#log = new AppendLog(kernel.disk, kernel.paths.at("chats", ".list.jsonl"), parser(listedChat));
  }

  /** The file is read on first use, which no turn is. */
  async rows(): Promise<ReadonlyMap<string, ListedChat>> {
    await (this.#loaded ??= this.#load());
    if (this.#lines > this.#rows.size + MAX_STALE_LINES) this.#tolerating(() => this.#rewrite());
    return this.#rows;
  }

  put(row: ListedChat): void {
    this.#rows.set(row.id, row);
    this.#lines++;
    this.#tolerating(() => this.#log.append(row));
  }

  /** Leaves no trace of the title. */
  async remove(chatId: string): Promise<void> {
    await this.rows();
    this.#rows.delete(chatId);
    this.#rewrite();
  }

  async #load(): Promise<void> {
    const pace = new Pace();
    try {
      for (const row of this.#log.readBackwards()) {
        if (!this.#rows.has(row.id)) this.#rows.set(row.id, row);
        this.#lines++;
        if (pace.isDue()) await pace.rest();
      }
    } catch (error) {
      this.#kernel.log.warn("The list of chats is rebuilt from the transcripts", error);
      this.#lines = Number.POSITIVE_INFINITY;
    }
  }

  #rewrite(): void {
    this.#log.replace(this.#rows.values());
    this.#lines = this.#rows.size;
  }

  #tolerating(write: () => void): void {
    try {
      write();
    } catch (error) {
      this.#kernel.log.warn("The list of chats could not be brought up to date", error);
    }
  }
}
