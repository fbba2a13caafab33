import type { SseFrame } from "../../../common/sse.ts";

/** Gives a frame's text if the frame carries nothing else. */
export type OnlyText<Frame> = (frame: Frame) => string | undefined;

/** A server that varies something else in each frame, as OpenAI does, is not worth more tries. */
const MAX_LESSONS = 3;
const MAX_WRAPPING_CHARACTERS = 2000;
const MARK = "\u0000";
/** What may stand between the quotes of a JSON string. */
const STRING_BODY = /[ !#-[\]-\uffff]*(?:\\(?:["\\/bfnrt]|u[\da-fA-F]{4})[ !#-[\]-\uffff]*)*/.source;

/**
 * Most frames of a reply are the same JSON around another piece of text. Once that wrapping is known, neighbours that
 * arrive together are joined into one frame, which costs a fraction of parsing each.
 */
export class TextFrames<Frame> {
  readonly #onlyText: OnlyText<Frame> | undefined;
  /** What lies between the text of one frame and that of the next. */
  #joint: string | undefined;
  /** A regular expression compares a joint several times as quickly as a string search does. */
  #textAndJoint: RegExp | undefined;
  #lessons = 0;

  constructor(onlyText: OnlyText<Frame> | undefined) {
    this.#onlyText = onlyText;
  }

  get isLearning(): boolean {
    return this.#lessons < MAX_LESSONS;
  }

  /** Takes any stretch of the stream, and gives one that says the same. */
  join(stretch: string): string {
    const joint = this.#joint;
    if (joint === undefined || stretch.length < 3 * joint.length) return stretch;
    const textAndJoint = (this.#textAndJoint ??= new RegExp(STRING_BODY + joint.replace(/\W/g, "\\$&"), "y"));
    let joined = "";
    let copied = 0;
    // Only what has a joint on each side is known to be a whole frame's text.
    for (let at = stretch.indexOf(joint); at !== -1; at = stretch.indexOf(joint, copied)) {
      const start = at + joint.length;
      joined += stretch.slice(copied, start);
      copied = textAndJoint.lastIndex = start;
      for (; textAndJoint.test(stretch); copied = textAndJoint.lastIndex)
        joined += stretch.slice(copied, textAndJoint.lastIndex - joint.length);
      if (copied > start) joined += joint;
    }
    return joined + stretch.slice(copied);
  }

  learn({ event, data }: SseFrame, frame: Frame): void {
    const text = this.isLearning && this.#onlyText?.(frame);
    const quoted = text && JSON.stringify(text);
    const at = quoted && !data.includes("\n") ? data.lastIndexOf(quoted) : -1;
    if (!quoted || at === -1) return;
    this.#lessons++;
    const [before, after] = [data.slice(0, at + 1), data.slice(at + quoted.length - 1)];
    if (before.length + after.length > MAX_WRAPPING_CHARACTERS) return;
    // The same characters may stand elsewhere in the frame, so the place is tried with others.
    if (this.#textOf(`${before}\\u0000${after}`) !== MARK) return;
    this.#joint = `${after}\n\n${event === "message" ? "" : `event: ${event}\n`}data: ${before}`;
    this.#textAndJoint = undefined;
  }

  #textOf(data: string): string | undefined {
    try {
      return this.#onlyText?.(JSON.parse(data));
    } catch {
      return undefined;
    }
  }
}
