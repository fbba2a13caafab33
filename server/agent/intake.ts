// How mail becomes a message of a chat: through the interceptors, and with the notes that the model gets beside it.
import type { ModelView, TurnScope } from "../bus/service.ts";
import { isoNow } from "../platform/clock.ts";
import { toBorError } from "../platform/errors.ts";
import type { Chat, Outlook } from "./chat.ts";
import { clockNote } from "./clock-note.ts";
import type { LiveTurn } from "./live-turn.ts";
import { readAttachments } from "./media.ts";
import type { Prompts } from "./prompts.ts";
import type { Rights } from "./rights.ts";
import { clip } from "./tokens.ts";
import type { Entry, UserEntry } from "./transcript.ts";
import type { AgentKernel, InterceptedTurn, Mail, TurnInterceptor, TurnOutcome } from "./types.ts";

/** Mail whose id, actor and chat are settled. */
export type Addressed = Mail &
  Required<Pick<Mail, "id" | "actor" | "chatId">> & {
    /** Whose chat a new one is, when a mention sent just this message elsewhere. */
    chatActor?: string;
  };

export interface Letter {
  mail: Addressed;
  /** Its attachments, if they have been read. */
  files?: ModelView;
  /** The chat whose subagent this is for. */
  parentId?: string;
  /** Whether the transcript holds it. */
  isStored?: boolean;
}

export interface Arrival {
  chat: Chat;
  turn: LiveTurn;
  scope: TurnScope;
  rights: Rights;
}

const MAX_TITLE_CHARACTERS = 60;
const CUT_OFF = "Your last reply was cut off before its end.";

export class Intake {
  readonly #kernel: AgentKernel;
  readonly #prompts: Prompts;
  readonly #fromPlugins: { interceptor: TurnInterceptor; plugin: string | undefined }[] = [];
  readonly #configured: readonly TurnInterceptor[];

  constructor(kernel: AgentKernel, prompts: Prompts, configured: readonly TurnInterceptor[]) {
    this.#kernel = kernel;
    this.#prompts = prompts;
    this.#configured = configured;
  }

  addInterceptor(interceptor: TurnInterceptor): void {
    this.#fromPlugins.push({ interceptor, plugin: this.#kernel.extensions.currentSource.plugin });
  }

  /** Stores the message, and gives it as the interceptors left it. Throws when one of them refuses it. */
  async admit(letter: Letter, { chat, turn, scope, rights }: Arrival): Promise<InterceptedTurn> {
    const { mail } = letter;
    const { clock, config } = this.#kernel;
    const { epoch } = this.#prompts;
    if (mail.hasReadOutside || mail.attachments?.length || mail.typed !== undefined) scope.hasReadOutside = true;
    const added: string[] = [];
    const seen = {
      scope,
      actor: mail.actor,
      byOwner: mail.byOwner && mail.typed === undefined,
      text: mail.text,
      addContext: (note: string) => void added.push(note),
    };
    try {
      for (const interceptor of this.#interceptors(rights)) await turn.waitFor(interceptor.before?.(seen));
    } catch (cause) {
      throw toBorError(cause);
    }
    const files = letter.files ?? (mail.attachments && (await readAttachments(this.#kernel, mail.attachments)));
    const outlook: Outlook = mail.replaces ? await chat.planRewind(mail.replaces) : chat;
    const last = outlook.passages.at(-1)?.message;
    const notes = [
      clockNote(clock.now(), config.current.timeZone),
      !mail.byOwner && `Sent by ${mail.from}, not typed by the owner.`,
      last?.type === "assistant" && last.partial && CUT_OFF,
      files?.text,
      ...outlook.notes,
    ].filter((note): note is string => Boolean(note));
    const entry = this.#entryFor(mail, turn.id);
    entry.text = String(seen.text);
    entry.notes = notes;
    entry.media = files?.media;
    entry.added = added.length > 0 ? { epoch, notes: added } : undefined;
    await this.#store(letter, chat, entry, outlook.entries);
    return seen;
  }

  /** Keeps a message that could not be admitted, where the owner sees it and no model does. */
  async withhold(letter: Letter, chat: Chat, turnId: string): Promise<void> {
    await this.#store(letter, chat, { ...this.#entryFor(letter.mail, turnId), withheld: true });
  }

  async afterTurn(
    seen: InterceptedTurn,
    outcome: TurnOutcome,
    { turn, rights }: Pick<Arrival, "turn" | "rights">,
  ): Promise<void> {
    for (const interceptor of this.#interceptors(rights)) {
      try {
        await turn.waitFor(interceptor.after?.(seen, outcome));
      } catch (error) {
        this.#kernel.log.warn("An interceptor failed after a turn", error);
      }
    }
  }

  #interceptors(rights: Rights): TurnInterceptor[] {
    const enabled = this.#fromPlugins.filter(({ plugin }) => rights.hasPlugin(plugin));
    return enabled.map(({ interceptor }) => interceptor).concat(this.#configured);
  }

  #entryFor({ id, actor, from, byOwner, text, typed, attachments }: Addressed, turnId: string): UserEntry {
    return { type: "user", id, turnId, at: isoNow(this.#kernel.clock), actor, from, byOwner, text, typed, attachments };
  }

  async #store(letter: Letter, chat: Chat, entry: UserEntry, before: Entry[] = []): Promise<void> {
    const { mail, parentId } = letter;
    if (!chat.header) {
      const title = mail.title ?? (entry.withheld ? "Untitled" : titleFor(entry));
      const actor = mail.chatActor ?? mail.actor;
      await chat.append({ type: "header", title, actor, createdAt: entry.at, hidden: mail.hidden, parentId }, entry);
    } else if (chat.header.hidden && mail.byOwner && !mail.hidden)
      await chat.amend({ hidden: undefined }, ...before, entry);
    else await chat.append(...before, entry);
    letter.isStored = true;
  }
}

function titleFor({ text, attachments }: UserEntry): string {
  const words = clip(text.trim(), 1000).replace(/\s+/g, " ") || (attachments?.join(", ") ?? "");
  const characters = Array.from(words);
  return characters.length <= MAX_TITLE_CHARACTERS
    ? words
    : `${characters
        .slice(0, MAX_TITLE_CHARACTERS - 1)
        .join("")
        .trimEnd()}…`;
}
