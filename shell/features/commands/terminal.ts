import { terminalText } from "../../../common/terminal-text.ts";
import type { CommandResult, RunInfo } from "../../../server/features/commands/types.ts";
import { Button } from "../../controls/button.ts";
import { CodeBlock } from "../../controls/code.ts";
import { Icon } from "../../controls/icon.ts";
import { NEW_TAB } from "../../controls/new-tab.ts";
import { Badge } from "../../controls/views.ts";
import type { ToolCall } from "../../feature.ts";
import { type Child, h, type Live, read, when } from "../../kernel/dom.ts";
import { runs, stopRun, tailOf } from "./store.ts";
import "./terminal.css";

interface TerminalProps {
  command: Live<string>;
  output: () => string;
  run: () => RunInfo | undefined;
}

function Terminal({ command, output, run }: TerminalProps): HTMLElement {
  return h(
    "div",
    { className: "terminal" },
    h("pre", { className: "terminal-command", tabIndex: 0 }, () => read(command)),
    when(
      () => output() !== "",
      () => CodeBlock({ text: () => output().replace(/\n$/, ""), follow: true }),
    ),
    when(run, Status),
  );
}

export function StateBadge({ state, exitCode }: RunInfo): HTMLElement {
  if (state === "exited") return Badge(`Exit code ${exitCode}`, exitCode === 0 ? "success" : "danger");
  return state === "running"
    ? Badge("Running", "accent")
    : Badge(state === "stopped" ? "Stopped" : "Timed out", "warning");
}

function Status(run: RunInfo): HTMLElement {
  const Link = (href: string): Child =>
    h("a", { className: "button small", href, ...NEW_TAB }, Icon("external"), `Open ${new URL(href).host}`);
  return h(
    "div",
    { className: "terminal-status row wrap" },
    h("span", { className: "row grow" }, StateBadge(run), !run.sandboxed && Badge("No sandbox", "warning")),
    run.state === "running" && [
      run.urls.map(Link),
      Button({ label: "Stop command", icon: "stop", small: true, onClick: () => stopRun(run.id) }),
    ],
  );
}

/** A run that the presence still knows, with its output as it grows. */
export function RunTerminal(run: () => RunInfo | undefined, { id, command }: RunInfo): HTMLElement {
  const tail = tailOf(id);
  return Terminal({ command, run, output: () => tail.value() ?? "" });
}

const resultOf = (call: ToolCall): CommandResult | undefined => call.result() as CommandResult | undefined;

export function CommandBody(call: ToolCall): Child {
  const live = (): RunInfo | undefined =>
    runs.value()?.find(({ callId, chatId }) => callId === call.id && chatId === call.chatId);
  return Terminal({
    command: () => call.text("command"),
    output: () => resultOf(call)?.output ?? terminalText(call.output()),
    run() {
      const result = resultOf(call);
      if (!result) return call.status() === "running" ? live() : undefined;
      return result.state === "running" ? undefined : result;
    },
  });
}

/** Keeps a command in view when it went on in the background, and says so when one failed. */
export function CommandOutcome(call: ToolCall): Child {
  return when(
    () => resultOf(call),
    (result) => {
      if (result.state !== "running")
        return result.exitCode !== 0 && h("div", { className: "row" }, StateBadge(result));
      const run = (): RunInfo | undefined => runs.value()?.find(({ id }) => id === result.id);
      return when(
        () => run() !== undefined,
        () => RunTerminal(run, result),
        () => () => runs.value() && h("p", { className: "hint" }, "It has ended since."),
      );
    },
  );
}
