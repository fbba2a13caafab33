import type { ResourceView } from "../../../server/features/discovery/views.ts";
import { SearchField, Segmented } from "../../controls/fields.ts";
import { plural } from "../../controls/format.ts";
import { RemoteView } from "../../controls/remote-view.ts";
import { Badge, Empty, ListRow } from "../../controls/views.ts";
import { matching } from "../../controls/words.ts";
import type { WindowHandle } from "../../feature.ts";
import { type Child, each, h, when } from "../../kernel/dom.ts";
import { derived, effect, type State, state } from "../../kernel/reactive.ts";
import { Health } from "./health.ts";
import { ServiceDetail } from "./service-detail.ts";
import { resources } from "./store.ts";
import { Webhooks } from "./webhooks.ts";
import "./services.css";

const TABS = [
  { value: "services", label: "Browse" },
  { value: "webhooks", label: "Webhooks" },
  { value: "health", label: "Health" },
] as const;

const domainOf = ({ uri }: ResourceView): string => uri.split("/")[2] ?? "";

/** Its argument is a URI to show. */
export function ServicesApp({ argument }: WindowHandle): Child {
  const tab = state<(typeof TABS)[number]["value"]>("services");
  const query = state("");
  const opened = state("");
  effect(() => opened.set(argument() ?? ""));
  const views = { services: () => Browse(query, opened), webhooks: Webhooks, health: Health };
  return when(
    opened.get,
    (uri) => ServiceDetail(uri, () => opened.set("")),
    () => [
      h(
        "div",
        { className: "toolbar" },
        Segmented({ label: "View", value: tab, options: TABS }),
        h(
          "div",
          { className: "grow services-search", hidden: () => tab.get() !== "services" },
          SearchField({ label: "Find a service", value: query }),
        ),
      ),
      h(
        "div",
        { className: "page" },
        when(tab.get, (name) => views[name]()),
      ),
    ],
  );
}

function Browse(query: State<string>, opened: State<string>): Child {
  return RemoteView(resources(), (all) => {
    const found = derived(() =>
      matching(all(), query.get(), ({ uri, tool, description }) => `${uri} ${tool ?? ""} ${description}`),
    );
    const Domain = (domain: string): HTMLElement => {
      const inDomain = derived(() => found().filter((resource) => domainOf(resource) === domain));
      return h(
        "details",
        { className: "services-domain", open: () => query.get().trim() !== "" },
        h(
          "summary",
          {},
          h("strong", {}, domain),
          " ",
          h("span", { className: "hint" }, () => plural(inDomain().length, "service")),
        ),
        h(
          "ul",
          { className: "list" },
          each(
            inDomain,
            ({ uri }) => uri,
            (resource) => Row(resource, opened),
          ),
        ),
      );
    };
    return when(
      () => found().length > 0,
      () =>
        h(
          "div",
          {},
          each(
            () => [...new Set(found().map(domainOf))],
            (domain) => domain,
            Domain,
          ),
        ),
      () => Empty({ icon: "search", title: "No service matches", text: "Try a single word, such as “memory”." }),
    );
  });
}

function Row({ uri, description, effect: kind, status }: ResourceView, opened: State<string>): HTMLElement {
  const badge = status === "active" ? kind === "write" && Badge("writes") : Badge(status, "warning");
  return ListRow({
    title: [h("code", {}, uri), " ", badge],
    detail: h("span", { className: "clamped" }, description),
    onOpen: () => opened.set(uri),
  });
}
