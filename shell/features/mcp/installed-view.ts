import type { ServerState, ServerView, ToolView } from "../../../server/features/mcp/views.ts";
import { Button } from "../../controls/button.ts";
import { CodeBlock } from "../../controls/code.ts";
import { Actions, confirmDialog, openDialog } from "../../controls/dialog.ts";
import { plural } from "../../controls/format.ts";
import { MenuButton, type MenuItem } from "../../controls/menu.ts";
import { openInNewTab } from "../../controls/new-tab.ts";
import { RemoteView } from "../../controls/remote-view.ts";
import { Badge, Empty, ListRow, Notice, type Tone } from "../../controls/views.ts";
import { type Child, each, h, when } from "../../kernel/dom.ts";
import { derived } from "../../kernel/reactive.ts";
import { openApp } from "../../windows/store.ts";
import { beginSignIn, installedServers, logsOf, remove, restart, setEnabled } from "./store.ts";

const STATES: Record<ServerState, [string, Tone]> = {
  stopped: ["Starts when needed", "plain"],
  starting: ["Starting", "accent"],
  running: ["Running", "success"],
  disabled: ["Disabled", "plain"],
  needs_sign_in: ["Needs sign-in", "warning"],
  failed: ["Failed", "danger"],
};

export function InstalledServers(browse: () => void): Child {
  return RemoteView(installedServers(), (installed) => [
    when(
      () => installed().error,
      (error) => Notice({ tone: "danger" }, error),
    ),
    when(
      () => installed().servers.length > 0,
      // By id, so that a card keeps its focus and its open list while its server changes state.
      () =>
        h(
          "div",
          { className: "stack" },
          each(
            () => installed().servers.map(({ id }) => id),
            (id) => id,
            (id) => Card(id, () => installed().servers),
          ),
        ),
      () =>
        Empty({
          icon: "plug",
          title: "No MCP servers yet",
          text: "A server gives BOR more tools, such as your calendar or your issue tracker.",
          action: Button({ label: "Browse the catalog", variant: "primary", onClick: browse }),
        }),
    ),
  ]);
}

function Card(id: string, servers: () => ServerView[]): HTMLElement {
  let last: ServerView;
  const server = derived(() => (last = servers().find((listed) => listed.id === id) ?? last));
  const { name } = server();
  return h(
    "section",
    { className: "card stack mcp-card", ariaLabel: name },
    h(
      "div",
      { className: "row" },
      h("strong", { className: "truncate" }, name),
      Badge(
        () => STATES[server().state][0],
        () => STATES[server().state][1],
      ),
      h("span", { className: "grow" }),
      when(
        () => server().state === "needs_sign_in",
        () => Button({ label: "Sign in", small: true, variant: "primary", onClick: () => signIn(server()) }),
      ),
      MenuButton({ label: `Actions for ${name}`, items: () => menuOf(server()) }),
    ),
    when(
      () => server().runs,
      (runs) => h("code", { className: "mcp-command muted" }, runs),
    ),
    when(
      () => server().error,
      (error) => Notice({ tone: "danger" }, h("span", { className: "mcp-command" }, error)),
    ),
    h(
      "details",
      { hidden: () => server().tools.length === 0 },
      h("summary", {}, () => plural(server().tools.length, "tool")),
      h(
        "ul",
        { className: "list" },
        each(
          () => server().tools,
          ({ uri }) => uri,
          ToolRow,
        ),
      ),
    ),
  );
}

function ToolRow({ name, uri, description, readOnly }: ToolView): HTMLElement {
  return ListRow({
    title: [name, " ", !readOnly && Badge("asks first")],
    detail: description.split("\n", 1)[0],
    onOpen: () => openApp("services", uri),
  });
}

function menuOf(server: ServerView): MenuItem[] {
  const { id, name, state } = server;
  const whileEnabled: MenuItem[] = [
    { label: state === "running" ? "Restart" : "Start", icon: "refresh", run: () => restart(id) },
    { label: "Logs", icon: "list", run: () => showLogs(server) },
    { label: "Disable", icon: "pause", run: () => setEnabled(id, false) },
  ];
  const text = "Its keys, its sign-in and what you allowed it go too.";
  const ask = (): Promise<boolean> => confirmDialog({ title: `Remove ${name}?`, text, action: "Remove", danger: true });
  return [
    ...(state === "disabled"
      ? [{ label: "Enable", icon: "play", run: () => setEnabled(id, true) } as const]
      : whileEnabled),
    { label: "Remove", icon: "trash", danger: true, run: async () => (await ask()) && remove(id) },
  ];
}

function showLogs({ id, name }: ServerView): void {
  void openDialog({ title: `Logs of ${name}`, wide: true }, () => {
    const logs = logsOf(id);
    return [
      RemoteView(logs, (lines) =>
        CodeBlock({
          title: "Since BOR started",
          follow: true,
          text: () => lines().join("\n") || "Nothing was logged.",
        }),
      ),
      Actions(Button({ label: "Refresh", icon: "refresh", onClick: logs.reload })),
    ];
  });
}

/** The page's address comes from the server, so the owner sees its host before it opens. */
async function signIn({ id, name }: ServerView): Promise<void> {
  const { url } = await beginSignIn(id);
  const text = `${name} signs you in at ${new URL(url).host}. It opens in a new tab.`;
  if (await confirmDialog({ title: `Sign in to ${name}`, text, action: "Continue" })) openInNewTab(url);
}
