// Everything that a channel sends passes through here: redacted, cut to length, and tried again.
import type { MailedReply, Notice } from "../agent/types.ts";
import type { Kernel } from "../extensions/host.ts";
import { BorError, errnoOf, HTTP_STATUS, messageOf, toBorError } from "../platform/errors.ts";
import { newId, sha256 } from "../platform/ids.ts";
import type { Upload } from "../platform/multipart.ts";
import { withRetry } from "../platform/retry.ts";
import { countStyles, spansOf, wordsOf } from "./spans.ts";
import { split } from "./split.ts";
import type { Channel, Outgoing, Span } from "./types.ts";

const DEFAULT_MAX_CHARACTERS = 4000;
const MAX_ATTEMPTS = 3;

const ENDINGS: Record<MailedReply["reason"], string | undefined> = {
  answered: undefined,
  stopped: "Stopped.",
  failed: "That failed.",
  step_limit: 'The step limit was reached. Say "continue" to go on.',
  budget: "The budget is used up.",
};

const keyOf = (name: string): string => sha256(name).slice(0, 32);

/** An extension cannot make a `BorError`, so it sets the same fields on its own. */
export function channelError(cause: unknown): BorError {
  if (cause instanceof BorError || !(cause instanceof Error)) return toBorError(cause);
  const code = Object.keys(HTTP_STATUS).find((each): each is BorError["code"] => each === errnoOf(cause));
  const transient = "transient" in cause && cause.transient === true;
  return code || transient ? new BorError(code ?? "failed", messageOf(cause), { cause, transient }) : toBorError(cause);
}

export class Speaker {
  readonly channel: Channel;
  readonly #kernel: Kernel;
  readonly #signal: AbortSignal;

  constructor(kernel: Kernel, channel: Channel, signal: AbortSignal) {
    this.#kernel = kernel;
    this.channel = channel;
    this.#signal = signal;
  }

  /** Cuts text into messages that fit. Those made from the same `id` have the same keys. */
  compose(spans: readonly Span[], id: string = newId("message")): Outgoing[] {
    const { redactor } = this.#kernel.secrets;
    const clean = spans.map((span) => ({ ...span, text: redactor.text(span.text) }));
    return split(clean, this.channel.maxCharacters ?? DEFAULT_MAX_CHARACTERS).map((part, index) => ({
      text: part.map(({ text }) => text).join(""),
      spans: part.some((span) => countStyles(span) > 0) ? part : undefined,
      key: keyOf(`${id}#${index}`),
    }));
  }

  composeMail(mail: MailedReply | Notice, id: string): Outgoing[] {
    const text = this.#kernel.secrets.redactor.text(mail.text);
    return this.compose("turnId" in mail ? replySpans({ ...mail, text }) : noticeSpans({ ...mail, text }), id);
  }

  /** Gives the message's id, where the channel has one. */
  async send(conversation: string, message: Outgoing): Promise<string | void> {
    try {
      return await this.retrying(() => this.channel.send(conversation, message));
    } catch (error) {
      if (!message.spans || toBorError(error).code !== "invalid") throw error;
      const parts = this.compose([{ text: wordsOf(message.spans) }], message.key);
      let sentId: string | void = undefined;
      for (const part of parts) {
        sentId = await this.send(conversation, part === parts.at(-1) ? { ...part, buttons: message.buttons } : part);
      }
      return sentId;
    }
  }

  async sendFile(conversation: string, file: Upload): Promise<void> {
    if (!this.channel.sendFile) throw new BorError("invalid", "This channel cannot send files.");
    const key = keyOf(newId("file"));
    await this.retrying(() => this.channel.sendFile?.(conversation, { ...file, key }));
  }

  retrying<T>(operation: () => T | Promise<T>): Promise<T> {
    const attempt = async (): Promise<T> => {
      try {
        this.#signal.throwIfAborted();
        return await operation();
      } catch (cause) {
        throw channelError(cause);
      }
    };
    return withRetry(attempt, { clock: this.#kernel.clock, maxAttempts: MAX_ATTEMPTS, signal: this.#signal });
  }

  /** For what nothing waits on, such as progress. A failure is only logged. */
  async attempt(what: string, work: () => unknown): Promise<void> {
    try {
      await work();
    } catch (error) {
      if (!this.#signal.aborted) this.#kernel.log.warn(`${what} was not sent to a channel`, error);
    }
  }
}

function replySpans({ text, reason, error, cutShort }: MailedReply): Span[] {
  const spans = spansOf(text);
  const ending = error?.message ?? ENDINGS[reason] ?? (cutShort ? "The model's output limit cut this short." : "");
  if (spans.length === 0) return [{ text: ending || "Done." }];
  return ending ? [...spans, { text: "\n\n" }, { text: ending, italic: true }] : spans;
}

function noticeSpans({ title, text, isMarkdown }: Notice): Span[] {
  const body = isMarkdown ? spansOf(text) : [{ text }];
  return title ? [{ text: title, bold: true }, ...(text ? [{ text: "\n" }, ...body] : [])] : body;
}
