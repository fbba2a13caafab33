import { Button } from "../../controls/button.ts";
import { TextField } from "../../controls/fields.ts";
import { RemoteView } from "../../controls/remote-view.ts";
import { settingOf, SettingsForm } from "../../controls/settings-form.ts";
import { Notice, Section } from "../../controls/views.ts";
import { MachineChecks } from "../../frame/machine-checks.ts";
import { type Child, h } from "../../kernel/dom.ts";
import { state } from "../../kernel/reactive.ts";
import { config, status } from "../../link/config.ts";

export function MachineSettings(): Child {
  return [
    Section(
      {
        title: "What it can do",
        actions: Button({ label: "Check again", icon: "refresh", small: true, onClick: status.reload }),
      },
      MachineChecks(),
    ),
    RemoteView(config, (saved) => AddressForm(saved().gateway?.publicUrl ?? "")),
    () => {
      const now = status.value();
      return (
        now && [
          now.warnings.map((warning) => Notice({ tone: "warning" }, warning)),
          h("p", { className: "hint" }, `BOR ${now.version} keeps its data in `, h("code", {}, now.dataDir)),
        ]
      );
    },
  ];
}

function AddressForm(saved: string): HTMLElement {
  const address = state(saved);
  return SettingsForm(
    () => ({ gateway: { publicUrl: settingOf(address) } }),
    TextField({
      label: "Public address",
      type: "url",
      value: address,
      placeholder: "https://bor.example.com",
      hint: "The address of a proxy or tunnel that you run in front of BOR. Sign-in links use it.",
    }),
  );
}
