// A reply as it streams. Each piece is written before anyone sees it, so what was shown survives `kill -9`.
import { closeSync, constants, existsSync, openSync, unlinkSync, writeSync } from "node:fs";
import { dirname } from "node:path";
import { type Infer, s } from "../bus/schema.ts";
import { parser } from "../bus/schema-check.ts";
import { isoNow } from "../platform/clock.ts";
import { unlessMissing } from "../platform/errors.ts";
import type { Delta } from "../providers/types.ts";
import { AppendLog } from "../store/append-log.ts";
import { APPEND, appendWhole, makeFolder } from "../store/disk.ts";
import type { Chat } from "./chat.ts";
import type { AgentKernel } from "./types.ts";

const piece = s.object({ id: s.string(), turnId: s.string(), text: s.string(), reasoning: s.string() });
type Piece = Infer<typeof piece>;

export class Draft {
  readonly #kernel: AgentKernel;
  readonly #chat: Chat;
  #soFar: Piece | undefined;
  #fd: number | undefined;
  #opening: NodeJS.Immediate | undefined;

  constructor(kernel: AgentKernel, chat: Chat) {
    this.#kernel = kernel;
    this.#chat = chat;
  }

  get #path(): string {
    return this.#kernel.paths.at("chats", "drafts", `${this.#chat.id}.jsonl`);
  }

  /** Starts on the reply that will be stored under this id. The file is made while the model thinks, off the first token's path. */
  begin(id: string, turnId: string): void {
    this.#soFar = { id, turnId, text: "", reasoning: "" };
    this.#opening ??= setImmediate(() => {
      try {
        // A file's first write costs several times what a later one does. Readers pass over a blank line.
        writeSync(this.#open(), "\n");
      } catch (error) {
        this.#kernel.log.warn(`${this.#path} could not be made`, error);
      }
    });
  }

  add(deltas: readonly Delta[]): void {
    if (!this.#soFar) return;
    let text = "";
    let reasoning = "";
    for (const delta of deltas) {
      if (delta.type === "text") text += delta.delta;
      else if (delta.type === "reasoning") reasoning += delta.delta;
    }
    if (text === "" && reasoning === "") return;
    const next = { id: this.#soFar.id, turnId: this.#soFar.turnId, text, reasoning };
    appendWhole(this.#open(), `${JSON.stringify(next)}\n`);
    this.#extend(next);
  }

  /** Takes no more of this reply, which the transcript now holds. */
  finish(): void {
    this.#soFar = undefined;
  }

  /** Stores a reply that never finished as a partial message, and removes the draft. Gives that reply's text. */
  async settle(): Promise<string | undefined> {
    clearImmediate(this.#opening);
    if (this.#fd !== undefined) closeSync(this.#fd);
    const draft = this.#soFar;
    this.finish();
    const isLost = draft && (draft.text || draft.reasoning);
    if (isLost) {
      const at = isoNow(this.#kernel.clock);
      await this.#chat.append({
        type: "assistant",
        ...draft,
        at,
        reasoning: draft.reasoning || undefined,
        partial: true,
      });
    }
    this.discard();
    return isLost ? draft.text : undefined;
  }

  discard(): void {
    unlessMissing(() => unlinkSync(this.#path));
  }

  /** Takes up what a crash left, which may also be the draft of a reply that did finish. */
  async recover(isStored: (messageId: string) => Promise<boolean>): Promise<void> {
    if (!existsSync(this.#path)) return;
    for (const next of new AppendLog(this.#kernel.disk, this.#path, parser(piece)).readAll()) this.#extend(next);
    if (this.#soFar && (await isStored(this.#soFar.id))) this.finish();
    await this.settle();
  }

  #open(): number {
    const open = (): number => openSync(this.#path, APPEND | constants.O_TRUNC, 0o600);
    this.#fd ??= unlessMissing(open);
    if (this.#fd === undefined) makeFolder(dirname(this.#path));
    return (this.#fd ??= open());
  }

  #extend(next: Piece): void {
    if (this.#soFar?.id !== next.id) this.#soFar = next;
    else {
      this.#soFar.text += next.text;
      this.#soFar.reasoning += next.reasoning;
    }
  }
}
