import type { Grant } from "../../../server/bus/grants.ts";
import type { Surface } from "../../../server/features/surfaces/surface.ts";
import { Button } from "../../controls/button.ts";
import { openDialog } from "../../controls/dialog.ts";
import { Time } from "../../controls/format.ts";
import { RemoteList } from "../../controls/remote-view.ts";
import { ListRow } from "../../controls/views.ts";
import { h } from "../../kernel/dom.ts";
import { loadGrants, revokeGrant } from "../../link/grants.ts";

function declaredIn({ permissions }: Surface): string {
  const { ai, search, images, jobs, hosts = [], secrets = [], services = [] } = permissions;
  const uses = [
    ai && "the model",
    search && "web search",
    images && "image generation",
    jobs && "scheduled jobs",
    ...hosts,
    ...secrets.map((name) => `the secret ${name}`),
    ...services,
  ].filter(Boolean);
  return uses.length > 0 ? `It says that it uses ${uses.join(", ")}.` : "It says that it uses only its own data.";
}

export async function showPermissions(surface: Surface): Promise<void> {
  const Row = (grant: Grant): HTMLElement =>
    ListRow({
      icon: "shield",
      title: grant.summary,
      detail: ["Allowed ", Time(grant.at)],
      actions: Button({
        label: "Revoke",
        small: true,
        onClick: () => revokeGrant(grant),
      }),
    });
  await openDialog({ title: `What ${surface.name} may do` }, () => [
    h("p", { className: "muted" }, declaredIn(surface)),
    RemoteList(loadGrants(`surface:${surface.id}`), {
      key: ({ key }) => key,
      row: Row,
      empty: {
        icon: "shield",
        title: "Nothing is granted",
        text: "It asks you before its first use of anything but its own data.",
      },
    }),
  ]);
}
