import type { Permission } from "../../../server/features/screen/permissions.ts";
import { Button } from "../../controls/button.ts";
import { RemoteView } from "../../controls/remote-view.ts";
import { Badge, ListRow, Section, type Tone } from "../../controls/views.ts";
import { type Child, h } from "../../kernel/dom.ts";
import { loadPermissions } from "./store.ts";

const LOOKS: Record<Permission["status"], [string, Tone]> = {
  granted: ["Allowed", "success"],
  denied: ["Not allowed", "warning"],
  unavailable: ["Unavailable", "warning"],
  not_applicable: ["Not applicable", "plain"],
};

const Row = ({ label, status, detail }: Permission): HTMLElement =>
  ListRow({ title: label, detail, actions: Badge(...LOOKS[status]) });

export function PermissionSettings(): Child {
  const probed = loadPermissions();
  return Section(
    {
      title: "What the operating system allows",
      actions: Button({ label: "Check again", icon: "refresh", small: true, onClick: probed.reload }),
    },
    RemoteView(probed, (found) => h("ul", { className: "list" }, () => found().permissions.map(Row))),
  );
}
