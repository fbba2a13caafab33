// Takes mail to its turn: one turn at a time in each chat, in order. Mail is acknowledged only once its reply is stored.
import type { TurnScope } from "../bus/service.ts";
import { BorError } from "../platform/errors.ts";
import { newId } from "../platform/ids.ts";
import { holdYoungHeap } from "../platform/young-heap.ts";
import type { Addressed, Letter } from "./intake.ts";
import { LiveTurn } from "./live-turn.ts";
import type { MailRoute } from "./mail-route.ts";
import { readAttachments } from "./media.ts";
import { isChannel, type Outbox } from "./outbox.ts";
import { NO_USAGE } from "./transcript.ts";
import { type Parent, type TurnParts, TurnRun } from "./turn-run.ts";
import type { Mail, Turn, TurnOutcome } from "./types.ts";

const MAX_WAITING_PER_CHAT = 100;
const BUSY_CHATS = 16;
/** Ended turns stay this long for a client that lost its connection near the end. */
const MAX_ENDED_TURNS = 8;
const STOPPED: TurnOutcome = { reason: "stopped", text: "", usage: NO_USAGE };

export const mailboxOf = (actor: string): string => `agent@${actor}`;

export class Dispatcher {
  readonly #parts: TurnParts;
  readonly #route: MailRoute;
  readonly #outbox: Outbox;
  /** By chat: the running turn, then those that wait. */
  readonly #lanes = new Map<string, TurnRun[]>();
  readonly #ended = new Map<string, Turn>();
  #isClosed = false;

  constructor(parts: TurnParts, route: MailRoute, outbox: Outbox) {
    this.#parts = parts;
    this.#route = route;
    this.#outbox = outbox;
  }

  running(chatId: string): Turn | undefined {
    return this.runIn(chatId)?.turn;
  }

  latest(chatId: string): Turn | undefined {
    return this.running(chatId) ?? this.#ended.get(chatId);
  }

  runIn(chatId: string): TurnRun | undefined {
    return this.#lanes.get(chatId)?.[0];
  }

  runOf(scope: TurnScope | undefined): TurnRun | undefined {
    return [...this.#lanes.values()].find(([run]) => run?.scope === scope)?.[0];
  }

  /** The turn that has this mail, while it waits or runs. */
  turnWith({ id, chatId }: Addressed): Turn | undefined {
    return this.#lanes.get(chatId)?.find(({ letters }) => letters.some(({ mail }) => mail.id === id))?.turn;
  }

  async post(given: Mail): Promise<Turn> {
    const { kernel } = this.#parts;
    if (this.#isClosed) throw new BorError("unavailable", "The presence is shutting down.");
    const files = given.attachments?.length ? await readAttachments(kernel, given.attachments) : undefined;
    const { redactor } = kernel.secrets;
    const mail = await this.#address({
      ...given,
      text: redactor.text(given.text),
      typed: given.typed && redactor.text(given.typed),
    });
    const { id, actor, chatId, byOwner, from } = mail;
    const waiting =
      this.#lanes.get(chatId)?.flatMap(({ letters }) => letters.filter(({ isStored }) => !isStored)) ?? [];
    if (waiting.length >= MAX_WAITING_PER_CHAT) {
      throw new BorError("rate_limited", `${MAX_WAITING_PER_CHAT} messages are already waiting in this chat.`);
    }
    kernel.audit.append({ kind: "mail", caller: byOwner ? "owner" : from, mailId: id, chatId, actor });
    if (await this.#route.post(mailboxOf(actor), { id, body: mail })) return this.dispatch({ mail, files });
    return (
      this.turnWith(mail) ??
      this.#endedTurn(chatId, { ...STOPPED, error: { code: "conflict", message: "This mail was handled before." } })
    );
  }

  /** Steers the chat's running turn with the letter, or gives it a turn of its own. */
  dispatch(letter: Letter, parent?: Parent): Turn {
    const { chatId } = letter.mail;
    if (this.#isClosed) return this.#endedTurn(chatId, STOPPED);
    const lane = this.#lanes.get(chatId) ?? [];
    if (lane[0]?.steer(letter)) return lane[0].turn;
    const run = new TurnRun(this.#parts, letter, parent);
    this.#lanes.set(chatId, lane);
    if (this.#lanes.size === BUSY_CHATS) holdYoungHeap();
    if (lane.push(run) === 1) void this.#work(chatId, lane);
    return run.turn;
  }

  /** Sends a turn's outcome to whoever waits for it, and only then acknowledges the mail. Safe to repeat. */
  async settle(mail: Addressed, turn: { id: string; outcome: TurnOutcome; hasReadOutside: boolean }): Promise<void> {
    const { from, actor, chatId, onReply } = mail;
    const { outcome, hasReadOutside } = turn;
    if (isChannel(from)) await this.#outbox.send({ ...outcome, to: from, actor, chatId, turnId: turn.id });
    if (onReply && (await this.#parts.chats.headerOf(onReply.chatId ?? ""))) {
      const text = `@${actor} replies: ${outcome.error?.message ?? (outcome.text || `(${outcome.reason})`)}`;
      await this.post({ ...onReply, id: `reply-${turn.id}`, text, hasReadOutside });
    }
    await this.discard(mail);
  }

  async discard({ actor, id }: Addressed): Promise<void> {
    await this.#route.acknowledge(mailboxOf(actor), id);
  }

  /** Ends the running turn and those that wait. */
  async stopAll(chatId: string): Promise<void> {
    for (let lane = this.#lanes.get(chatId); lane; lane = this.#lanes.get(chatId)) {
      for (const { turn } of lane) turn.stop();
      await Promise.all(lane.map(({ turn }) => turn.done));
    }
    this.#ended.delete(chatId);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all([...this.#lanes.keys()].map((chatId) => this.stopAll(chatId)));
  }

  async #address(mail: Mail): Promise<Addressed> {
    const { actors, chats } = this.#parts;
    const chatId = mail.chatId ?? newId("chat");
    const own = mail.chatId === undefined ? undefined : (await chats.headerOf(chatId))?.actor;
    const chatActor = mail.actor ?? (own !== undefined && actors.names().includes(own) ? own : actors.main);
    const mention = mail.byOwner ? actors.mentioned(mail.text) : undefined;
    const addressed = {
      ...mail,
      id: mail.id ?? newId("msg"),
      chatId,
      actor: chatActor,
      ...(mention && { ...mention, chatActor }),
    };
    actors.check(addressed.actor, mail.agent);
    return addressed;
  }

  async #work(chatId: string, lane: TurnRun[]): Promise<void> {
    const { lifecycle, events } = this.#parts.kernel;
    const release = lifecycle.hold();
    for (let run = lane[0]; run; run = lane[0]) {
      const outcome = this.#isClosed ? STOPPED : await run.run();
      await this.#settleAll(run, outcome);
      lane.shift();
      if (lane.length === 0) this.#lanes.delete(chatId);
      this.#remember(run.turn);
      run.turn.end(outcome);
      events.emit({ type: "chat", chatId, running: this.#lanes.has(chatId) });
    }
    release();
  }

  async #settleAll({ letters, turn, scope }: TurnRun, outcome: TurnOutcome): Promise<void> {
    // A turn that the shutdown ended is settled after the restart, as one that a crash ended is.
    if (this.#isClosed && outcome.reason === "stopped") return;
    for (const { mail, parentId } of letters) {
      if (parentId) continue;
      await this.settle(mail, { id: turn.id, outcome, hasReadOutside: scope.hasReadOutside }).catch((error: unknown) =>
        this.#parts.kernel.log.warn(`The mail ${mail.id} stays in its mailbox until the next start`, error),
      );
    }
  }

  #remember(turn: Turn): void {
    this.#ended.delete(turn.chatId);
    this.#ended.set(turn.chatId, turn);
    for (const chatId of this.#ended.keys()) if (this.#ended.size > MAX_ENDED_TURNS) this.#ended.delete(chatId);
  }

  #endedTurn(chatId: string, outcome: TurnOutcome): Turn {
    const turn = new LiveTurn(this.#parts.kernel, chatId);
    turn.end(outcome);
    return turn;
  }
}
