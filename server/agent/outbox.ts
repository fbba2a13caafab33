// Replies on their way to channels. Each waits in the channel's mailbox until the channel has sent it.
import { toBorError } from "../platform/errors.ts";
import { newId } from "../platform/ids.ts";
import { backoffMs } from "../platform/retry.ts";
import type { MailRoute } from "./mail-route.ts";
import type { AgentKernel, Deliver, MailedReply, Notice } from "./types.ts";

interface Reader {
  deliver: Deliver;
  draining: Promise<void>;
  failures: number;
  isStopped?: boolean;
}

const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 300_000;
/** One reply that can never be sent must not hold up those behind it. A transport fault is retried without end. */
const MAX_REFUSALS = 3;

export const isChannel = (address: string): boolean => /^channel@[\w+-]{1,64}(?:\/|$)/.test(address);

export class Outbox {
  readonly #kernel: AgentKernel;
  readonly #route: MailRoute;
  readonly #readers = new Map<string, Reader>();

  constructor(kernel: AgentKernel, route: MailRoute) {
    this.#kernel = kernel;
    this.#route = route;
  }

  /** Sending a turn's reply to the same conversation again does nothing. */
  send(reply: MailedReply): Promise<void> {
    return this.#post(`${reply.turnId}>${reply.to}`, reply);
  }

  notify(notice: Notice): Promise<void> {
    return this.#post(newId("notice"), notice);
  }

  receive(address: string, deliver: Deliver): () => void {
    // Behind an earlier reader's last delivery, so that a channel which restarts does not send that one again.
    const reader: Reader = {
      deliver,
      draining: this.#readers.get(address)?.draining ?? Promise.resolve(),
      failures: 0,
    };
    this.#readers.set(address, reader);
    this.#wake(address);
    return () => {
      reader.isStopped = true;
    };
  }

  async #post(id: string, body: MailedReply | Notice): Promise<void> {
    const [address = ""] = body.to.split("/");
    await this.#route.post(address, { id, body });
    this.#wake(address);
  }

  #wake(address: string): void {
    const reader = this.#readers.get(address);
    if (!reader) return;
    reader.draining = reader.draining
      .then(() => this.#drain(address, reader))
      .catch((error: unknown) => {
        const { log, jobs, clock } = this.#kernel;
        log.warn(`A reply to ${address} was not sent, and will be tried again`, error);
        const delayMs = backoffMs(++reader.failures, FIRST_RETRY_MS, LONGEST_RETRY_MS);
        jobs.schedule({ key: `replies:${address}`, dueAtMs: clock.now() + delayMs, run: () => this.#wake(address) });
      });
  }

  async #drain(address: string, reader: Reader): Promise<void> {
    const { lifecycle, log } = this.#kernel;
    for (const { id, body } of await this.#route.pending(address)) {
      if (reader.isStopped || lifecycle.stopSignal.aborted) return;
      const release = lifecycle.hold();
      try {
        await reader.deliver(body as MailedReply | Notice, id).catch((cause: unknown) => {
          const { transient, code } = toBorError(cause);
          if (transient || code === "cancelled" || reader.failures + 1 < MAX_REFUSALS) throw cause;
          log.warn(`A reply to ${address} was given up. It is still in its chat or in the inbox`, cause);
        });
        await this.#route.acknowledge(address, id);
        reader.failures = 0;
      } finally {
        release();
      }
    }
  }
}
