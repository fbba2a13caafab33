import type { Grant } from "../../../server/bus/grants.ts";
import type { Action, Run } from "../../../server/features/cron/job.ts";
import type { JobView } from "../../../server/features/cron/views.ts";
import { ApprovalCard } from "../../controls/approval-card.ts";
import { Button, IconButton } from "../../controls/button.ts";
import { formatCount, formatDateTime, formatDuration, formatUsd, plural, Time } from "../../controls/format.ts";
import { RemoteList } from "../../controls/remote-view.ts";
import { Badge, ListRow, Section, type Tone } from "../../controls/views.ts";
import { surfaceTitle } from "../../frame/askers.ts";
import { type Child, each, h, when } from "../../kernel/dom.ts";
import { openApprovals } from "../../link/approvals.ts";
import { loadGrants } from "../../link/grants.ts";
import { openChat } from "../../navigation.ts";
import { confirmDelete, runNow, StatusBadge, togglePause } from "./job-controls.ts";
import { openJobEditor } from "./job-editor.ts";
import { loadRuns } from "./store.ts";

const OUTCOMES: Record<Run["outcome"], [string, Tone]> = {
  ok: ["Done", "success"],
  silent: ["Nothing to report", "plain"],
  failed: ["Failed", "danger"],
  stopped: ["Stopped", "plain"],
  interrupted: ["Interrupted", "warning"],
  missed: ["Missed", "warning"],
};

export function JobDetail({ id, job, back }: { id: string; job: () => JobView | undefined; back: () => void }): Child {
  const grants = loadGrants(`job:${id}`);
  const onJob = (act: (current: JobView) => unknown) => (): unknown => {
    const current = job();
    return current && act(current);
  };
  return [
    h(
      "div",
      { className: "toolbar" },
      IconButton({ label: "All jobs", icon: "arrow-left", onClick: back }),
      h("span", { className: "grow" }),
      Button({ label: "Run now", icon: "bolt", small: true, onClick: onJob(runNow) }),
      Button({
        label: () => (job()?.paused ? "Resume" : "Pause"),
        small: true,
        disabled: () => job()?.status === "done",
        onClick: onJob(togglePause),
      }),
      Button({ label: "Edit", small: true, onClick: onJob((current) => void openJobEditor(current)) }),
      IconButton({ label: "Delete", icon: "trash", small: true, onClick: onJob(confirmDelete) }),
    ),
    h(
      "div",
      { className: "page" },
      when(job, (current) => Facts(current, () => grants.value() ?? [])),
      each(
        () => openApprovals().filter(({ jobId }) => jobId === id),
        (approval) => approval.id,
        (approval) => ApprovalCard(approval),
      ),
      Section(
        { title: "Runs" },
        RemoteList(loadRuns(id), {
          key: (run) => run.id,
          row: RunRow,
          empty: () => h("p", { className: "muted" }, "It has not run yet."),
        }),
      ),
    ),
  ];
}

function Facts(job: JobView, grants: () => Grant[]): HTMLElement {
  const { name, nextRunAt, action, creator, deliverTo } = job;
  const Fact = (term: string, value: Child): Child => value && [h("dt", {}, term), h("dd", {}, value)];
  const maker =
    creator.kind === "owner"
      ? "You"
      : creator.kind === "model"
        ? `The actor ${creator.actor}`
        : () => `The app ${surfaceTitle(creator.id)}`;
  return h(
    "div",
    { className: "stack" },
    h("h2", { className: "job-name" }, name, " ", StatusBadge(job)),
    h(
      "dl",
      { className: "job-facts" },
      Fact("When", job.when),
      Fact("Next run", nextRunAt && [formatDateTime(nextRunAt), ", ", Time(nextRunAt)]),
      Fact("Does", inWords(action)),
      Fact("On a change", "onChange" in action && action.onChange && inWords(action.onChange)),
      Fact("Made by", maker),
      Fact("Also sent to", deliverTo),
      () =>
        Fact(
          "Allowed to",
          grants()
            .map(({ summary }) => summary)
            .join("\n"),
        ),
    ),
  );
}

function inWords(action: Action): string {
  if ("notify" in action) return [`Reminds you: ${action.notify.title}`, action.notify.body].filter(Boolean).join("\n");
  if ("prompt" in action) return `Asks ${action.actor ?? "the model"}: ${action.prompt}`;
  const { call, saveTo } = action;
  const saving = saveTo ? `\nSaves the result to ${saveTo.surface ?? "its app"} at ${saveTo.pointer || "/"}` : "";
  return `Calls ${call.uri} with ${JSON.stringify(call.arguments ?? {})}${saving}`;
}

function RunRow({
  outcome,
  missed,
  dueAt,
  startedAt,
  late,
  trigger,
  summary,
  durationMs,
  usage,
  chatId,
}: Run): HTMLElement {
  const [label, tone] = OUTCOMES[outcome];
  const cost = usage
    ? `${formatCount(usage.inputTokens + usage.outputTokens)} tokens, ${formatUsd(usage.costUsd)}`
    : "no model use";
  const facts = [
    trigger === "manual" && "run by you",
    durationMs !== undefined && `${formatDuration(durationMs)} · ${cost}`,
  ];
  return ListRow({
    title: [
      formatDateTime(missed && dueAt ? dueAt : startedAt),
      " ",
      Badge(missed && missed > 1 ? `${label} ${plural(missed, "run")}` : label, tone),
      late && [" ", Badge("Late", "warning")],
    ],
    detail: [
      summary && h("span", { className: "job-run-summary clamped" }, summary),
      facts.filter(Boolean).join(" · "),
    ],
    actions:
      chatId &&
      IconButton({ label: "Open this run's chat", icon: "chat", small: true, onClick: () => openChat(chatId) }),
  });
}
