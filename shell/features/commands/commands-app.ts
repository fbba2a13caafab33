import type { RunInfo } from "../../../server/features/commands/types.ts";
import { Time } from "../../controls/format.ts";
import { RemoteList } from "../../controls/remote-view.ts";
import { type Child, h, when } from "../../kernel/dom.ts";
import { state } from "../../kernel/reactive.ts";
import { runs } from "./store.ts";
import { RunTerminal, StateBadge } from "./terminal.ts";

export function CommandsApp(): Child {
  // A row is rebuilt when its run changes, so which ones are unfolded is kept here.
  const unfolded = new Map<string, boolean>();
  function Row(run: RunInfo): HTMLElement {
    const isOpen = state(unfolded.get(run.id) ?? run.state === "running");
    const summary = h(
      "summary",
      { className: "row" },
      h("code", { className: "truncate grow" }, run.command),
      h("span", { className: "hint" }, Time(run.startedAt)),
      StateBadge(run),
    );
    const details: HTMLDetailsElement = h(
      "details",
      {
        open: isOpen.get(),
        ontoggle() {
          unfolded.set(run.id, details.open);
          isOpen.set(details.open);
        },
      },
      summary,
      when(isOpen.get, () => RunTerminal(() => run, run)),
    );
    return h("li", { className: "command-row" }, details);
  }
  const empty = { icon: "terminal", title: "No commands yet", text: "Those that run in a chat show up here." } as const;
  return h("div", { className: "page" }, RemoteList(runs, { key: (run) => run.id, row: Row, empty }));
}
