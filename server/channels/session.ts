// A channel at work: it ties the incoming side, the outgoing side and the running turns together until its signal aborts.
import type { TurnEvent } from "../agent/events.ts";
import type { Deliver, Turn } from "../agent/types.ts";
import type { Approval } from "../bus/approvals.ts";
import { SYSTEM } from "../bus/caller.ts";
import type { Media } from "../bus/service.ts";
import type { Host } from "../extensions/host.ts";
import { BorError, toBorError } from "../platform/errors.ts";
import { isObject } from "../platform/json.ts";
import { addressOf, conversationsAt } from "./addresses.ts";
import { Progress } from "./progress.ts";
import { Questions } from "./questions.ts";
import { Reception } from "./reception.ts";
import type { Roster } from "./roster.ts";
import { Speaker } from "./speaker.ts";
import type { Channel, Outgoing } from "./types.ts";

export class Session {
  readonly speaker: Speaker;
  readonly questions: Questions;
  readonly reception: Reception;
  readonly #host: Host;
  readonly #roster: Roster;
  /** By turn: what ends the following. */
  readonly #followed = new Map<string, () => void>();
  #stops: (() => void)[] = [];

  constructor(host: Host, roster: Roster, { channel, signal }: { channel: Channel; signal: AbortSignal }) {
    this.#host = host;
    this.#roster = roster;
    const speaker = new Speaker(host, channel, signal);
    const questions = new Questions(host, roster, speaker);
    const onTurn = (turn: Turn, conversation: string): void => this.#follow(turn, conversation);
    this.reception = new Reception({ host, roster, speaker, questions, signal, onTurn });
    this.speaker = speaker;
    this.questions = questions;
  }

  /** On each connection: takes up whatever waited for it, so that no mail sits out the rest of its backoff. */
  open(): void {
    const { harness, events, approvals } = this.#host;
    for (const stop of this.#stops) stop();
    this.#stops = [
      harness.receive(`channel@${this.#roster.id}`, this.#deliver),
      events.on("approval", ({ approval }) => void this.#ask(approval)),
      events.on("approval_closed", ({ id, decision }) => void this.questions.close(id, decision)),
    ];
    for (const approval of approvals.list()) void this.#ask(approval);
    void this.reception.work();
  }

  /** Call once the signal has aborted. */
  async close(): Promise<void> {
    await this.reception.work();
    for (const stop of [...this.#stops, ...this.#followed.values()]) stop();
    this.questions.stop();
  }

  readonly #deliver: Deliver = async (mail, id) => {
    const conversation = mail.to.slice(mail.to.indexOf("/") + 1);
    if (!this.#roster.isOpen(conversation)) return this.#host.log.warn(`${mail.to} is not paired, so it gets no mail.`);
    await this.#sendParts(conversation, this.speaker.composeMail(mail, id)).catch((cause: unknown) => {
      const error = toBorError(cause);
      // The mail is not at fault, and waits for a new token.
      throw error.code === "unauthorized" ? new BorError("cancelled", error.message, { cause }) : error;
    });
  };

  /** Another try, also after a crash, goes on behind the last part that went out. */
  async #sendParts(conversation: string, parts: readonly Outgoing[]): Promise<void> {
    const { sentKey } = this.#roster.stored;
    for (const part of parts.slice(parts.findIndex(({ key }) => key === sentKey) + 1)) {
      await this.speaker.send(conversation, part);
      if (part !== parts.at(-1)) this.#roster.change({ sentKey: part.key });
    }
  }

  #follow(turn: Turn, conversation: string): void {
    if (this.#followed.has(turn.id)) return;
    const progress = new Progress(this.#host.clock, this.speaker, conversation);
    const unsubscribe = turn.subscribe((events) => {
      if (!this.#roster.isOpen(conversation)) return;
      for (const { event } of events) {
        progress.take(event);
        if (event.type === "tool_result") void this.#passImageOn(event, conversation);
      }
    });
    const end = (): void => {
      if (this.#followed.delete(turn.id)) void progress.end();
      unsubscribe();
    };
    this.#followed.set(turn.id, end);
    void turn.done.then(end);
  }

  /** The model is told that the user sees a generated image, so here it is sent. */
  async #passImageOn({ result }: Extract<TurnEvent, { type: "tool_result" }>, conversation: string): Promise<void> {
    if (!isObject(result) || typeof result.id !== "string" || result.url !== `/api/images/${result.id}`) return;
    const { id } = result;
    await this.speaker.attempt("An image", async () => {
      const image = await this.#host.bus.call("bos://compute/image/read", { id }, { caller: SYSTEM });
      const { base64, mimeType } = image as Media;
      await this.speaker.sendFile(conversation, { name: id, mimeType, bytes: Buffer.from(base64, "base64") });
    });
  }

  /** A turn asks where it began, and a job where its results go. */
  async #ask(approval: Approval): Promise<void> {
    await this.speaker.attempt("An approval", async () => {
      const address = await addressOf(this.#host, approval);
      if (address) this.questions.ask(approval, conversationsAt(this.#roster, address));
    });
  }
}
