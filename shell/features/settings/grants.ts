import type { Grant } from "../../../server/bus/grants.ts";
import type { JobView } from "../../../server/features/cron/views.ts";
import { withCode } from "../../controls/approval-card.ts";
import { Button } from "../../controls/button.ts";
import { Time } from "../../controls/format.ts";
import type { IconName } from "../../controls/icon.ts";
import { RemoteList } from "../../controls/remote-view.ts";
import { ListRow } from "../../controls/views.ts";
import { surfaceTitle } from "../../frame/askers.ts";
import { type Child, h } from "../../kernel/dom.ts";
import { presenceName } from "../../link/config.ts";
import { loadGrants, revokeGrant } from "../../link/grants.ts";
import type { Remote } from "../../link/remote.ts";
import { loadJobs } from "../schedule/store.ts";

function holderOf(subject: string, jobs: Remote<JobView[]>): { icon: IconName; name: string } {
  const [kind, id = ""] = subject.split(":");
  if (kind === "surface") return { icon: "apps", name: surfaceTitle(id) };
  if (kind === "job")
    return { icon: "clock", name: `The job “${jobs.value()?.find((job) => job.id === id)?.name ?? id}”` };
  return kind === "mcp" ? { icon: "plug", name: `The MCP client ${id}` } : { icon: "sparkle", name: presenceName() };
}

export function GrantSettings(): Child {
  const jobs = loadJobs();
  const Row = (grant: Grant): HTMLElement =>
    ListRow({
      icon: holderOf(grant.subject, jobs).icon,
      title: withCode(grant.summary),
      detail: [() => holderOf(grant.subject, jobs).name, " · allowed ", Time(grant.at)],
      actions: Button({ label: "Revoke", small: true, onClick: () => revokeGrant(grant) }),
    });
  return [
    h(
      "p",
      { className: "muted" },
      "What may happen without asking you again. Once you revoke a grant, the next use asks.",
    ),
    RemoteList(loadGrants(), {
      key: ({ subject, key }) => `${subject} ${key}`,
      row: Row,
      empty: {
        icon: "shield",
        title: "Nothing is granted",
        text: "Choose “Always allow” on an approval, or let an app use the model or the web, and it is listed here.",
      },
    }),
  ];
}
