// Collects one attempt at a reply, and passes it on in batches: all that one network read brings is one batch.
import { randomInt } from "node:crypto";
import type { ReplyWriter, ReportedUsage } from "./provider.ts";
import { soundUsage } from "./reported-usage.ts";
import { type TagHandler, TagSplitter } from "./tag-splitter.ts";
import { CALL_TAG, readTextCall } from "./text-tools.ts";
import type { Delta, ToolCall } from "./types.ts";

export interface BuilderOptions {
  readsTextCalls: boolean;
  onDeltas(deltas: Delta[]): void;
  onAlive(): void;
}

/** Nine letters and digits, the one form that Mistral accepts. */
const newCallId = (): string => randomInt(36 ** 8, 36 ** 9).toString(36);

export class ReplyBuilder implements ReplyWriter {
  /** What has been written so far. */
  readonly made = { text: "", reasoning: "", calls: [] as ToolCall[] };
  reported: ReportedUsage | undefined;
  replayData: unknown;
  isCutOff = false;
  readonly #options: BuilderOptions;
  readonly #thoughts: TagSplitter;
  readonly #textCalls: TagSplitter | undefined;
  #textCall: TagHandler | undefined;
  /** Where the open `<think>` began in the reasoning. */
  #thoughtAt = 0;
  #trimsNextText = false;
  #hasWords = false;
  #unsplitText = "";
  #batch: Delta[] = [];
  #isFlushDue = false;
  #isClosed = false;

  constructor(options: BuilderOptions) {
    this.#options = options;
    const show = (delta: string): void => this.#addText(delta);
    const open = (): TagHandler => (this.#textCall = readTextCall((name) => this.#addCall(name)));
    const textCalls = options.readsTextCalls ? new TagSplitter({ tag: CALL_TAG, outside: show, open }) : undefined;
    this.#textCalls = textCalls;
    this.#thoughts = new TagSplitter({
      tag: "think",
      sparesCode: true,
      outside: textCalls ? (delta) => textCalls.push(delta) : show,
      open: () => this.#openThought(),
    });
  }

  text(delta: string): void {
    if (!delta) return;
    this.#unsplitText += asText(delta);
    this.#flushSoon();
  }

  reasoning(delta: string): void {
    this.#splitText();
    if (delta) this.#addReasoning(asText(delta));
  }

  call(name: string): (delta: string) => void {
    this.#splitText();
    return this.#addCall(asText(name));
  }

  usage(usage: ReportedUsage): void {
    this.reported = soundUsage(usage);
  }

  replay(data: unknown): void {
    this.replayData = data;
  }

  cutOff(): void {
    this.isCutOff = true;
  }

  /** Called at the end of a network read, so what that brought need not wait any longer. */
  alive(): void {
    this.#flush();
    this.#options.onAlive();
  }

  /** The provider is done: gives up all that was held back. */
  finish(): void {
    this.#splitText();
    this.#thoughts.end();
    if (this.#thoughts.isInside && !this.isCutOff && this.#hasWords) this.#takeThoughtBack();
    this.#textCalls?.end();
    if (this.#textCalls?.isInside) this.#textCall?.close();
    const last = this.made.calls.at(-1);
    if (last && this.isCutOff) last.cutOff = true;
  }

  /** Passes on what is waiting, and nothing after it. */
  close(): void {
    this.#flush();
    this.#isClosed = true;
  }

  #openThought(): TagHandler {
    this.#thoughtAt = this.made.reasoning.length;
    return {
      inside: (delta) => this.#addReasoning(delta),
      close: () => {
        this.#trimsNextText = !this.#hasWords;
      },
    };
  }

  /** A `<think>` in the middle of a reply that never closes was prose about the tag, and the rest is the answer. */
  #takeThoughtBack(): void {
    this.#addText(`<think>${this.made.reasoning.slice(this.#thoughtAt)}`);
    this.made.reasoning = this.made.reasoning.slice(0, this.#thoughtAt);
  }

  #addText(given: string): void {
    const delta = this.#trimsNextText ? given.trimStart() : given;
    if (delta === "") return;
    this.#trimsNextText = false;
    this.#hasWords ||= delta.trim() !== "";
    this.made.text += delta;
    this.#add({ type: "text", delta });
  }

  #addReasoning(delta: string): void {
    if (!delta) return;
    this.made.reasoning += delta;
    this.#add({ type: "reasoning", delta });
  }

  #addCall(name: string): (delta: string) => void {
    const call: ToolCall = { id: newCallId(), name, arguments: "" };
    this.made.calls.push(call);
    this.#add({ type: "tool_start", callId: call.id, name });
    return (given) => {
      if (!given) return;
      const delta = asText(given);
      call.arguments += delta;
      this.#add({ type: "tool_input", callId: call.id, delta });
    };
  }

  #add(next: Delta): void {
    const last = this.#batch.at(-1);
    const isSameStream = last?.type === next.type && callIdOf(last) === callIdOf(next);
    if (isSameStream && "delta" in last && "delta" in next) last.delta += next.delta;
    else this.#batch.push(next);
    this.#flushSoon();
  }

  #splitText(): void {
    if (this.#unsplitText === "") return;
    const text = this.#unsplitText;
    this.#unsplitText = "";
    this.#thoughts.push(text);
  }

  #flushSoon(): void {
    if (this.#isFlushDue) return;
    this.#isFlushDue = true;
    void Promise.resolve().then(() => this.#flush());
  }

  #flush(): void {
    this.#splitText();
    const batch = this.#batch;
    this.#batch = [];
    this.#isFlushDue = false;
    if (this.#isClosed || batch.length === 0) return;
    this.#options.onDeltas(batch);
    this.#options.onAlive();
  }
}

/** A server may send any JSON where its protocol has text. A name that is not text would spoil every later request. */
const asText = (value: unknown): string => (typeof value === "string" ? value : (JSON.stringify(value) ?? ""));

const callIdOf = (delta: Delta): string | undefined => ("callId" in delta ? delta.callId : undefined);
