import type { TokenInfo } from "../../../server/http/credentials.ts";
import { Button } from "../../controls/button.ts";
import { CodeBlock } from "../../controls/code.ts";
import { confirmDialog, openDialog } from "../../controls/dialog.ts";
import { Time } from "../../controls/format.ts";
import { RemoteList } from "../../controls/remote-view.ts";
import { Badge, ListRow, Notice, Section } from "../../controls/views.ts";
import { thisDevice } from "../../frame/sign-in.ts";
import { type Child, h } from "../../kernel/dom.ts";
import { deviceToken } from "../../link/api.ts";
import { createSignInLink, isLoopback, loadTokens, revokeToken } from "../../link/tokens.ts";

async function showLink(): Promise<void> {
  const link = await createSignInLink();
  void openDialog({ title: "Sign in another device" }, () => [
    h(
      "p",
      { className: "muted" },
      "Open this link there. It works once, within ten minutes, and gives full access. On a phone, then choose “Add to Home Screen”.",
    ),
    CodeBlock({ text: link, title: "Sign-in link", wrap: true }),
    isLoopback(link) &&
      Notice(
        { tone: "warning" },
        "This address works only on this machine. For a phone, put BOR behind an HTTPS address of your own, and enter it under Settings, This machine.",
      ),
  ]);
}

async function signOut({ id, label }: TokenInfo): Promise<void> {
  const isThis = id === thisDevice.get();
  const text = `${isThis ? "This browser" : label} will need a new link to get back in.`;
  if (!(await confirmDialog({ title: "Sign this device out?", text, action: "Sign out", danger: true }))) return;
  await revokeToken(id);
  if (isThis) deviceToken.set("");
}

export function DeviceSettings(): Child {
  const Row = (device: TokenInfo): HTMLElement =>
    ListRow({
      icon: /iPhone|iPad|Android/.test(device.label) ? "device" : "screen",
      title: [device.label, " ", device.id === thisDevice.get() && Badge("This device", "accent")],
      detail: ["Signed in ", Time(device.createdAt)],
      actions: Button({ label: "Sign out", small: true, onClick: () => signOut(device) }),
    });
  return Section(
    {
      title: "Signed in",
      text: "Each has all your rights.",
      actions: Button({ label: "Add a device", icon: "plus", onClick: showLink }),
    },
    RemoteList(loadTokens("devices"), {
      key: ({ id }) => id,
      row: Row,
      empty: { icon: "device", title: "No devices", text: "Add one with a one-time link." },
    }),
  );
}
