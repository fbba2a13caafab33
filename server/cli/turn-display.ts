// How a turn looks in a terminal, for `bor ask` and `bor tui` alike.
import { stripVTControlCharacters, styleText } from "node:util";
import type { TurnEvent } from "../agent/events.ts";
import type { Decision } from "../bus/approvals.ts";
import { printable } from "./output.ts";

export type ApprovalEvent = Extract<TurnEvent, { type: "approval" }>;
type Style = "bold" | "dim" | "red" | "green" | "yellow" | "cyan";

export interface Outlets {
  /** A piece of the reply. */
  text(piece: string): void;
  /** One whole line about the work. */
  progress(line: string): void;
}

const MAX_SHOWN_INPUT = 100;
const MAX_OUTPUT_LINES = 12;
const MAX_OUTPUT_LINE = 200;

export function paint(style: Style, text: string): string {
  return process.env.NO_COLOR || process.env.TERM === "dumb" ? text : styleText(style, text, { validateStream: false });
}

export function oneLine(text: string, length: number): string {
  const line = printable(
    text
      .slice(0, 4 * length)
      .replace(/\s+/g, " ")
      .trim(),
  );
  return line.length > length ? `${line.slice(0, length - 1).replace(/[\ud800-\udbff]$/, "")}…` : line;
}

export function describeApproval({ summary, detail }: ApprovalEvent): string {
  return [paint("yellow", `? ${printable(summary)}`), detail && printable(detail).replace(/^/gm, "    ")]
    .filter(Boolean)
    .join("\n");
}

export function approvalQuestion({ offersAlways }: ApprovalEvent): string {
  return `Allow? [y]es, ${offersAlways ? "[a]lways, " : ""}[n]o: `;
}

export function decisionFrom(answer: string, { offersAlways }: ApprovalEvent): Decision | undefined {
  const word = answer.trim().toLowerCase();
  if (word === "y" || word === "yes") return "once";
  if (offersAlways && (word === "a" || word === "always")) return "always";
  return word === "n" || word === "no" ? "deny" : undefined;
}

export class TurnDisplay {
  readonly #outlets: Outlets;
  readonly #calls = new Map<string, { name: string; input: string; output: string; lines: number }>();
  #isThinking = false;

  constructor(outlets: Outlets) {
    this.#outlets = outlets;
  }

  show(event: TurnEvent): void {
    const call = "callId" in event ? this.#calls.get(event.callId) : undefined;
    if (event.type === "reasoning" && !this.#isThinking) this.#outlets.progress(paint("dim", "… thinking"));
    this.#isThinking = event.type === "reasoning";
    switch (event.type) {
      case "text":
        return this.#outlets.text(printable(event.delta));
      case "tool_start":
        this.#calls.set(event.callId, { name: event.name, input: "", output: "", lines: 0 });
        return this.#outlets.progress(paint("cyan", `→ ${oneLine(event.name, MAX_SHOWN_INPUT)}`));
      case "tool_input":
        if (call && call.input.length < 4 * MAX_SHOWN_INPUT) call.input += event.delta;
        return;
      case "tool_output":
        return this.#showOutput(event.callId, event.delta);
      case "tool_result": {
        if (call?.output) this.#showOutput(event.callId, "\n");
        const what = `${oneLine(event.name, MAX_SHOWN_INPUT)} ${paint("dim", oneLine(call?.input ?? "", MAX_SHOWN_INPUT))}`;
        this.#calls.delete(event.callId);
        return this.#outlets.progress(
          event.ok
            ? `${paint("green", "✓")} ${what}`
            : `${paint("red", "✗")} ${what}\n  ${oneLine(event.error?.message ?? "", 400)}`,
        );
      }
      case "retry":
        return this.#outlets.progress(
          paint(
            "yellow",
            `↻ ${oneLine(event.reason, 400)} Trying again${event.delayMs >= 1000 ? ` in ${Math.round(event.delayMs / 1000)} s` : ""}.`,
          ),
        );
      default:
        return;
    }
  }

  #showOutput(callId: string, delta: string): void {
    const call = this.#calls.get(callId);
    if (!call || call.lines > MAX_OUTPUT_LINES) return;
    const lines = (call.output + delta).split("\n");
    call.output = (lines.pop() ?? "").slice(0, 2 * MAX_OUTPUT_LINE);
    for (const line of lines.filter((each) => each.trim() !== "").slice(0, MAX_OUTPUT_LINES + 1 - call.lines)) {
      this.#outlets.progress(
        paint(
          "dim",
          `  │ ${++call.lines > MAX_OUTPUT_LINES ? "…" : oneLine(stripVTControlCharacters(line), MAX_OUTPUT_LINE)}`,
        ),
      );
    }
  }
}
