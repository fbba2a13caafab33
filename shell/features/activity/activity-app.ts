import { Button } from "../../controls/button.ts";
import { openDialog } from "../../controls/dialog.ts";
import { SearchField, Segmented } from "../../controls/fields.ts";
import { plural } from "../../controls/format.ts";
import { RemoteView } from "../../controls/remote-view.ts";
import { toast } from "../../controls/toast.ts";
import { Empty, type EmptyProps, List, Notice } from "../../controls/views.ts";
import { type Child, h, when } from "../../kernel/dom.ts";
import { state } from "../../kernel/reactive.ts";
import { EpisodeView } from "./episode.ts";
import { type Filter, timelinePage, verifyLog } from "./store.ts";
import "./activity.css";

const SHOWN = [
  { value: "", label: "All" },
  { value: "model", label: "The model" },
  { value: "owner", label: "You" },
  { value: "surface", label: "Apps" },
  { value: "refused", label: "Refused" },
];

const NO_ACTIVITY: EmptyProps = {
  icon: "activity",
  title: "Nothing here",
  text: "Each change that you, the model or an app makes is listed here.",
};
const NO_MATCH: EmptyProps = { icon: "search", title: "Nothing matches", text: "Try fewer words, or choose All." };

export function ActivityApp(): Child {
  const query = state("");
  const show = state("");
  return [
    h(
      "div",
      { className: "toolbar" },
      Segmented({ label: "Show", value: show, options: SHOWN }),
      SearchField({ label: "Search the log", value: query }),
      Button({ label: "Verify", icon: "shield", onClick: verify }),
    ),
    h(
      "div",
      { className: "page" },
      Page(() => ({ query: query.get().trim(), show: show.get() })),
    ),
  ];
}

function Page(filter: () => Filter, before?: number): Child {
  return RemoteView(timelinePage(filter, before), (timeline) => [
    List(() => timeline().episodes, {
      key: (episode) => episode.turnId ?? episode.seq,
      row: EpisodeView,
      empty: () => () => Empty(filter().query || filter().show ? NO_MATCH : NO_ACTIVITY),
    }),
    when(
      () => timeline().next,
      (next) => Older(filter, next),
    ),
  ]);
}

function Older(filter: () => Filter, before: number): Child {
  const isOpen = state(false);
  return when(
    isOpen.get,
    () => Page(filter, before),
    () => Button({ label: "Show older", onClick: () => isOpen.set(true) }),
  );
}

async function verify(): Promise<void> {
  const { ok, lines, faults } = await verifyLog();
  if (ok) toast(`The log is whole: ${plural(lines, "line")} checked.`);
  else
    await openDialog({ title: "The log was changed" }, () => faults.map((fault) => Notice({ tone: "danger" }, fault)));
}
