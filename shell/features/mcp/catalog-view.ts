import type { CatalogPage, CatalogServer, Suggestion } from "../../../server/features/mcp/views.ts";
import { Button } from "../../controls/button.ts";
import { SearchField } from "../../controls/fields.ts";
import { RemoteView } from "../../controls/remote-view.ts";
import { Badge, List, ListRow, Notice } from "../../controls/views.ts";
import type { ToolCall } from "../../feature.ts";
import { type Child, h, when } from "../../kernel/dom.ts";
import { state } from "../../kernel/reactive.ts";
import { type Remote, remote } from "../../link/remote.ts";
import { catalogDialog } from "./install-dialog.ts";
import { askCatalog, installedServers, searchCatalog } from "./store.ts";
import "./mcp.css";

interface Wish {
  query: string;
  /** Whether the model picks, or the words are searched for. */
  isAsked: boolean;
}

export function CatalogView(onInstalled: () => void): Child {
  const text = state("");
  const wish = state<Wish>({ query: "", isAsked: false });
  const look = (isAsked: boolean): void => wish.set({ query: text.get().trim(), isAsked });
  function submit(event: Event): void {
    event.preventDefault();
    look(false);
  }
  return [
    h(
      "form",
      { className: "row wrap", role: "search", onsubmit: submit },
      h("div", { className: "grow mcp-search" }, SearchField({ label: "A name, or what you need", value: text })),
      Button({ label: "Search", submit: true }),
      Button({ label: "Ask", icon: "sparkle", disabled: () => text.get().trim() === "", onClick: () => look(true) }),
    ),
    when(wish.get, (current) => Results(current, onInstalled)),
  ];
}

function Results({ query, isAsked }: Wish, onInstalled: () => void): Child {
  const page: Remote<CatalogPage> = remote((signal) =>
    isAsked ? askCatalog(query, signal) : searchCatalog({ query }, signal),
  );
  const row = catalogRows(onInstalled);
  return RemoteView(page, (found) => {
    async function more(): Promise<void> {
      const next = await searchCatalog({ query, cursor: found().nextCursor });
      page.set({ ...next, servers: [...found().servers, ...next.servers] });
    }
    return [
      when(
        () => found().offline,
        (reason) => Notice({ tone: "warning" }, `${reason} These are the servers that BOR already knows.`),
      ),
      List(() => found().servers, {
        key: ({ id }) => id,
        row,
        empty: { icon: "search", title: "No server was found", text: "Try one word, such as the name of the product." },
      }),
      when(
        () => found().nextCursor !== undefined,
        () => Button({ label: "Show more", onClick: more }),
      ),
    ];
  });
}

function catalogRows(onInstalled?: () => void): (server: CatalogServer | Suggestion) => HTMLElement {
  const installed = installedServers();
  const offer = (server: CatalogServer): void =>
    void catalogDialog(server).then((isInstalled) => isInstalled && onInstalled?.());
  return (server) =>
    ListRow({
      icon: "plug",
      title: [server.title, " ", h("span", { className: "hint" }, `${server.id} ${server.version}`)],
      detail: ("reason" in server && server.reason) || server.description,
      actions: when(
        () => installed.value()?.servers.some(({ catalogId }) => catalogId === server.id),
        () => Badge("Installed", "success"),
        () =>
          server.runs ? Button({ label: "Install", small: true, onClick: () => offer(server) }) : Badge("Unsupported"),
      ),
    });
}

/** What the model suggested. Nothing happens unless the owner goes through the dialog. */
export function SuggestionCard(call: ToolCall): Child {
  const { suggestion } = (call.result() ?? {}) as { suggestion?: Suggestion };
  return suggestion && h("ul", { className: "list card mcp-suggestion" }, catalogRows()(suggestion));
}
