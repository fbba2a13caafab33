import { openSync } from "node:fs";
import type { Decision } from "../bus/approvals.ts";
import { messageOf } from "../platform/errors.ts";
import type { Client } from "./client.ts";
import { printError } from "./output.ts";
import { type ApprovalEvent, approvalQuestion, decisionFrom, describeApproval } from "./turn-display.ts";

/** Puts a turn's approvals to the terminal, one at a time, while its events go on arriving. */
export class Questions {
  readonly #client: Client;
  /** By call. A question is withdrawn when its call ends, as after an answer given elsewhere. */
  readonly #open = new Map<string, AbortController>();
  #asking: Promise<void> = Promise.resolve();

  constructor(client: Client) {
    this.#client = client;
  }

  add(approval: ApprovalEvent): void {
    const withdrawal = this.#open.get(approval.callId) ?? new AbortController();
    const { signal } = withdrawal;
    this.#open.set(approval.callId, withdrawal);
    this.#asking = this.#asking
      .then(async () => {
        if (signal.aborted) return;
        const decision = await decide(approval, signal).catch((): Decision => "deny");
        if (!signal.aborted) await this.#client.call("bos://system/approvals/answer", { id: approval.id, decision });
      })
      .catch((error: unknown) => printError(`bor: ${messageOf(error)}`));
  }

  withdraw(callId: string): void {
    this.#open.get(callId)?.abort();
    this.#open.delete(callId);
  }
}

/** Reads the terminal itself, since stdin may be a pipe. Anything but a yes is a no. */
async function decide(approval: ApprovalEvent, signal: AbortSignal): Promise<Decision> {
  const input = process.stdin.isTTY
    ? process.stdin
    : new (process.getBuiltinModule("node:tty").ReadStream)(openSync("/dev/tty", "r"));
  const terminal = process.getBuiltinModule("node:readline").createInterface({ input, terminal: false, signal });
  process.stderr.write(`${describeApproval(approval)}\n${approvalQuestion(approval)}`);
  const answer = await new Promise<string>((resolve) =>
    terminal.once("line", resolve).once("close", () => resolve("")),
  );
  terminal.close();
  if (input !== process.stdin) input.destroy();
  return decisionFrom(answer, approval) ?? "deny";
}
