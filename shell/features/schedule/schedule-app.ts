import type { JobView } from "../../../server/features/cron/views.ts";
import { Button, IconButton } from "../../controls/button.ts";
import { SearchField } from "../../controls/fields.ts";
import { Time } from "../../controls/format.ts";
import { MenuButton } from "../../controls/menu.ts";
import { RemoteView } from "../../controls/remote-view.ts";
import { Empty, List, ListRow } from "../../controls/views.ts";
import { matching } from "../../controls/words.ts";
import type { WindowHandle } from "../../feature.ts";
import { type Child, h, when } from "../../kernel/dom.ts";
import { derived, effect, state } from "../../kernel/reactive.ts";
import { confirmDelete, iconOf, runNow, StatusBadge, togglePause } from "./job-controls.ts";
import { JobDetail } from "./job-detail.ts";
import { openJobEditor } from "./job-editor.ts";
import { loadJobs } from "./store.ts";
import "./schedule.css";

const PAGE = 100;

export function ScheduleApp({ argument }: WindowHandle): Child {
  const jobs = loadJobs();
  const openId = state<string>();
  effect(() => openId.set(argument()));
  const opened = derived(() => jobs.value()?.find(({ id }) => id === openId.get()));
  return when(
    () => opened()?.id,
    (id) => JobDetail({ id, job: opened, back: () => openId.set(undefined) }),
    () => RemoteView(jobs, (all) => JobList(all, openId.set)),
  );
}

function JobList(jobs: () => JobView[], open: (id: string) => void): Child {
  const [query, shown] = [state(""), state(PAGE)];
  const matches = derived(() => matching(jobs(), query.get(), ({ name }) => name));
  const Nothing = (): Child =>
    jobs().length > 0
      ? Empty({ icon: "search", title: "No job matches" })
      : Empty({
          icon: "calendar",
          title: "Nothing is scheduled",
          text: "Say “remind me at 6 to call Sam” or “brief me every weekday at 7” in a chat.",
        });
  return [
    h(
      "div",
      { className: "toolbar" },
      SearchField({ label: "Find a job", value: query }),
      Button({ label: "New job", icon: "plus", variant: "primary", onClick: () => void openJobEditor() }),
    ),
    h(
      "div",
      { className: "page" },
      List(() => matches().slice(0, shown.get()), {
        key: ({ id }) => id,
        row: (job) => JobRow(job, open),
        empty: () => Nothing,
      }),
      when(
        () => matches().length > shown.get(),
        () => Button({ label: "Show more", onClick: () => shown.update((count) => count + PAGE) }),
      ),
    ),
  ];
}

function JobRow(job: JobView, open: (id: string) => void): HTMLElement {
  const { id, name, paused, status, nextRunAt } = job;
  return ListRow({
    icon: iconOf(job),
    title: [name, " ", StatusBadge(job)],
    detail: [job.when, nextRunAt && [" · next ", Time(nextRunAt)]],
    onOpen: () => open(id),
    actions: [
      status !== "done" &&
        IconButton({
          label: `${paused ? "Resume" : "Pause"} ${name}`,
          icon: paused ? "play" : "pause",
          small: true,
          onClick: () => togglePause(job),
        }),
      MenuButton({
        label: `More for ${name}`,
        items: () => [
          { label: "Run now", icon: "bolt", run: () => runNow(job) },
          { label: "Edit", icon: "edit", run: () => openJobEditor(job) },
          { label: "Delete", icon: "trash", danger: true, run: () => confirmDelete(job) },
        ],
      }),
    ],
  });
}
