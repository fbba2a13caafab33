// One chat in the terminal. It follows the presence's events, so it also shows what other clients send to that chat.
import type { NumberedEvent, TurnEvent } from "../../agent/events.ts";
import type { PresenceEvent } from "../../bus/events.ts";
import type { ChatView, MessageView } from "../../features/chats/views.ts";
import { newId } from "../../platform/ids.ts";
import type { Client } from "../client.ts";
import { printable } from "../output.ts";
import {
  type ApprovalEvent,
  approvalQuestion,
  decisionFrom,
  describeApproval,
  paint,
  TurnDisplay,
} from "../turn-display.ts";
import type { Screen } from "./screen.ts";

const RESUMED_MESSAGES = 20;

export class Session {
  readonly client: Client;
  readonly screen: Screen;
  chatId: string = newId("chat");
  /** For the next messages, in place of the chat's own. */
  model: string | undefined;
  readonly #mainActor: string | undefined;
  readonly #display: TurnDisplay;
  #turn: { id: string; lastEventId: number; isRunning: boolean } | undefined;
  #approvals: ApprovalEvent[] = [];
  /** Events that arrive while a chat is being read. */
  #held: PresenceEvent[] | undefined;

  constructor(client: Client, screen: Screen, mainActor: string | undefined) {
    this.#mainActor = mainActor;
    this.client = client;
    this.screen = screen;
    this.#display = new TurnDisplay({ text: (piece) => screen.stream(piece), progress: (line) => screen.print(line) });
    this.#relabel();
  }

  get isRunning(): boolean {
    return this.#turn?.isRunning ?? false;
  }

  /** Answers the open approval, or else sends a message, which steers a running turn. */
  async say(text: string): Promise<void> {
    const [approval] = this.#approvals;
    const decision = approval && decisionFrom(text, approval);
    if (decision) return await this.client.call("bos://system/approvals/answer", { id: approval.id, decision });
    this.screen.remember(text);
    await this.begin("/api/chat", { message: text, chatId: this.chatId });
  }

  /** Starts a turn, whose events then come with all the others. */
  async begin(path: string, body?: object): Promise<void> {
    (await this.client.send({ method: "POST", path, body: { ...body, model: this.model } })).destroy();
  }

  async stop(): Promise<void> {
    await this.client.call("bos://chats/turn/stop", { id: this.chatId });
  }

  startNew(): void {
    this.#switchTo(newId("chat"));
  }

  async resume(chatId: string): Promise<void> {
    const held: PresenceEvent[] = (this.#held = []);
    try {
      const chat = await this.client.call<ChatView>("bos://chats/history/get", { id: chatId });
      this.#switchTo(chatId);
      this.#showPast(chat);
      if (chat.turn) this.#showEvents(chat.turn.id, chat.turn.events);
      const { approvals } = await this.client.call<{ approvals: { id: string }[] }>("bos://system/approvals/list");
      this.#keepApprovals(({ id }) => approvals.some((open) => open.id === id));
    } finally {
      this.#held = undefined;
      for (const event of held) this.hear(event);
    }
  }

  hear(event: PresenceEvent): void {
    if (this.#held) this.#held.push(event);
    else if (event.type === "turn_events" && event.chatId === this.chatId) this.#showEvents(event.turnId, event.events);
    else if (event.type === "approval_closed") this.#keepApprovals(({ id }) => id !== event.id);
  }

  #switchTo(chatId: string): void {
    this.chatId = chatId;
    this.#turn = undefined;
    this.#keepApprovals(() => false);
  }

  #showPast({ title, messages, turns, turn }: ChatView): void {
    const past = messages.filter(({ turnId }) => turnId !== turn?.id);
    this.screen.print(paint("bold", `── ${printable(title)} ──`));
    if (past.length > RESUMED_MESSAGES)
      this.screen.print(paint("dim", `(${past.length - RESUMED_MESSAGES} earlier messages)`));
    for (const { role, text, from, actor, calls = [] } of past.slice(-RESUMED_MESSAGES)) {
      if (role === "user") this.#showMessage({ text, from, actor });
      else if (text) this.screen.stream(`${printable(text)}\n`);
      for (const { name, ok } of calls) this.screen.print(paint("dim", `${ok ? "✓" : "✗"} ${printable(name)}`));
    }
    this.screen.remember(
      ...past
        .flatMap(({ role, from, text }) => (role === "user" && !from ? printable(text) : []))
        .slice(-RESUMED_MESSAGES),
    );
    if (!turn)
      this.screen.print(
        turns.at(-1)?.interrupted ? paint("yellow", "This turn was interrupted. /continue goes on.") : "",
      );
  }

  #showEvents(turnId: string, events: readonly NumberedEvent[]): void {
    const turn = this.#turn?.id === turnId ? this.#turn : { id: turnId, lastEventId: 0, isRunning: true };
    this.#turn = turn;
    for (const { id, event } of events) {
      if (id <= turn.lastEventId) continue;
      turn.lastEventId = id;
      turn.isRunning = event.type !== "done";
      this.#showEvent(event);
    }
    this.#relabel();
  }

  #showEvent(event: TurnEvent): void {
    if (event.type === "message") this.#showMessage(event);
    else if (event.type === "done") this.screen.print(`${describeEnd(event)}\n`);
    else if (event.type !== "approval") this.#display.show(event);
    else if (this.#approvals.push(event) === 1) this.screen.print(describeApproval(event));
  }

  #showMessage({ text, from = "you", actor }: Pick<MessageView, "text" | "from" | "actor">): void {
    const who = actor === this.#mainActor ? from : `${from} to @${actor}`;
    this.screen.print(paint("bold", `${printable(who)} › `) + printable(text).replaceAll("\n", "\n      "));
  }

  /** The card last shown is always the one that an answer goes to. */
  #keepApprovals(isOpen: (approval: ApprovalEvent) => boolean): void {
    const [asked] = this.#approvals;
    this.#approvals = this.#approvals.filter(isOpen);
    const [next] = this.#approvals;
    if (next && next !== asked) this.screen.print(describeApproval(next));
    this.#relabel();
  }

  #relabel(): void {
    const [approval] = this.#approvals;
    this.screen.label = approval
      ? paint("yellow", approvalQuestion(approval))
      : paint("cyan", this.isRunning ? "… " : "› ");
  }
}

function describeEnd({ reason, error, usage, cutShort }: Extract<TurnEvent, { type: "done" }>): string {
  if (error) return paint("red", printable(error.message));
  if (reason === "stopped") return paint("yellow", "Stopped.");
  const cost = usage.costUsd === null ? "cost unknown" : `$${usage.costUsd.toFixed(4)}`;
  return paint(
    "dim",
    `${cutShort ? "Cut short by the output limit · " : ""}${usage.inputTokens + usage.outputTokens} tokens · ${cost}`,
  );
}
