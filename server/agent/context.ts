// One chat as one model gets it: what a request holds, and how much room there is for it.
import { rememberLast } from "../platform/remember-last.ts";
import type { ModelInfo, ModelRequest } from "../providers/types.ts";
import type { Chat, Passage } from "./chat.ts";
import type { Persona } from "./persona.ts";
import type { Prefix, Prompts } from "./prompts.ts";
import { type RenderedSummary, rendered, type View } from "./render.ts";
import { BYTES_PER_TOKEN } from "./tokens.ts";

export interface ContextParts {
  chat: Chat;
  persona: Persona;
  prompts: Prompts;
  model: ModelInfo;
  /** The configured cap on one tool result. */
  toolResultBytes: number;
}

const SMALL_WINDOW_TOKENS = 16_000;
const SMALLEST_WINDOW_TOKENS = 3000;
const MAX_SUMMARY_TOKENS = 4000;
/** At most this share of the window is kept free for the reply. */
const REPLY_SHARE = 0.25;
/** Shares of the room that the prefix leaves. */
const SHARES = { message: 0.7, result: 0.25, step: 0.45, summary: 0.15 };
/** Outside these bounds, reported usage is not about this request: a server that leaves out cached tokens, say. */
const SCALE = { lowestBelieved: 0.5, min: 0.85, max: 3 };
/** After an overflow, the window is taken to be this share of what was sent. */
const SHRINK = 0.8;

const viewFor = rememberLast((actor: string, epoch: number, roomBytes: number, toolResultBytes: number): View => {
  const view = {
    actor,
    epoch,
    messageBytes: Math.floor(roomBytes * SHARES.message),
    resultBytes: Math.floor(Math.min(toolResultBytes, roomBytes * SHARES.result)),
    stepBytes: Math.floor(Math.min(2 * toolResultBytes, roomBytes * SHARES.step)),
  };
  return { key: Object.values(view).join(" "), ...view };
});

export class Context {
  readonly chat: Chat;
  readonly #parts: ContextParts;
  readonly #learned: NonNullable<Chat["learned"]>;
  #prefix: Prefix = { system: "", toolset: { specs: [], specsWithReader: [], tokens: 0, index: "" }, tokens: 0 };
  #view: View = { key: "", actor: "", epoch: 0, messageBytes: 0, resultBytes: 0, stepBytes: 0 };

  private constructor(parts: ContextParts) {
    const { chat, model } = parts;
    this.chat = chat;
    this.#parts = parts;
    const isKnown = chat.learned?.model.id === model.id && chat.learned.model.contextTokens === model.contextTokens;
    const known = isKnown ? chat.learned : undefined;
    this.#learned = chat.learned = { model, scale: known?.scale ?? 1, windowTokens: known?.windowTokens };
  }

  static async open(parts: ContextParts): Promise<Context> {
    const context = new Context(parts);
    await context.refresh();
    return context;
  }

  /** Takes up a new prefix, after a summary or a change of window. */
  async refresh(): Promise<void> {
    const { chat, persona, prompts, toolResultBytes } = this.#parts;
    this.#prefix = await prompts.prefixFor(chat, persona, this.#windowTokens < SMALL_WINDOW_TOKENS);
    this.#view = viewFor(persona.actor, prompts.epoch, this.#steadyRoom * BYTES_PER_TOKEN, toolResultBytes);
  }

  get model(): ModelInfo {
    return this.#learned.model;
  }

  /** Whether something was forgotten since the prefix was built. */
  get isStale(): boolean {
    return this.#view.epoch !== this.#parts.prompts.epoch;
  }

  /** The estimated tokens that messages may take. */
  get room(): number {
    return Math.max(1, this.#inputTokens / this.#learned.scale - this.#prefix.tokens);
  }

  get used(): number {
    let tokens = this.#summaryMessage()?.tokens ?? 0;
    for (const passage of this.chat.passages) tokens += this.tokensOf(passage);
    return tokens;
  }

  /** The estimate for a whole request. */
  get total(): number {
    return this.#prefix.tokens + this.used;
  }

  get summaryTokens(): number {
    return Math.floor(Math.min(MAX_SUMMARY_TOKENS, this.#steadyRoom * SHARES.summary));
  }

  tokensOf(passage: Passage): number {
    return rendered(passage, this.#view).tokens;
  }

  request(passages: readonly Passage[] = this.chat.passages): ModelRequest {
    const summary = this.#summaryMessage();
    const messages = summary ? [summary.message] : [];
    const { system, toolset } = this.#prefix;
    let tools = toolset.specs;
    for (const passage of passages) {
      const each = rendered(passage, this.#view);
      for (const message of each.messages) messages.push(message);
      if (each.isCut) tools = toolset.specsWithReader;
    }
    const left = Math.floor(this.#windowTokens - this.total * this.#learned.scale);
    const maxOutputTokens =
      left < this.model.maxOutputTokens ? Math.max(left, this.#windowTokens - this.#inputTokens) : undefined;
    return { model: this.model.id, system, tools, messages, maxOutputTokens };
  }

  /** Corrects the estimate from what the provider counted. */
  learn(estimatedTokens: number, reportedTokens: number): void {
    const scale = reportedTokens / estimatedTokens;
    if (scale < SCALE.lowestBelieved || reportedTokens > this.model.contextTokens) return;
    this.#learned.scale = Math.min(Math.max(scale, SCALE.min), SCALE.max);
  }

  /** The provider refused what was thought to fit. Its refusal may have put `model` right; else the window is guessed. */
  async shrink(model: ModelInfo): Promise<void> {
    const sent = this.total * this.#learned.scale;
    const isExplained = model.contextTokens < Math.min(sent, this.#windowTokens);
    const guess = Math.max(SMALLEST_WINDOW_TOKENS, Math.floor(Math.min(sent, this.#windowTokens) * SHRINK));
    Object.assign(this.#learned, { model, windowTokens: isExplained ? undefined : guess });
    await this.refresh();
  }

  /** The room without the learned scale, for the caps: the scale moves with each reply, and earlier messages must not. */
  get #steadyRoom(): number {
    return Math.max(this.#inputTokens - this.#prefix.tokens, this.#inputTokens / 4);
  }

  get #windowTokens(): number {
    return Math.min(this.model.contextTokens, this.#learned.windowTokens ?? Number.POSITIVE_INFINITY);
  }

  get #inputTokens(): number {
    return this.#windowTokens - Math.min(this.model.maxOutputTokens, Math.floor(this.#windowTokens * REPLY_SHARE));
  }

  #summaryMessage(): RenderedSummary | undefined {
    const { summary, renderSummary } = this.chat;
    return summary === undefined ? undefined : renderSummary(summary, 2 * this.summaryTokens * BYTES_PER_TOKEN);
  }
}
