import type { MiddlewareStatus } from "../../../server/bus/middleware.ts";
import type { LintReport } from "../../../server/features/discovery/views.ts";
import { Button } from "../../controls/button.ts";
import { plural } from "../../controls/format.ts";
import { RemoteView } from "../../controls/remote-view.ts";
import { toast } from "../../controls/toast.ts";
import { Badge, ListRow, Notice, Section } from "../../controls/views.ts";
import { type Child, h } from "../../kernel/dom.ts";
import { busHealth, reloadServices } from "./store.ts";

const CIRCUITS = { closed: "failing", open: "paused", half_open: "on trial" };

export function Health(): Child {
  const health = busHealth();
  async function reload(): Promise<void> {
    const { services } = await reloadServices().finally(health.reload);
    toast(`Loaded ${plural(services, "service")} from services.json.`);
  }
  return RemoteView(health, (now) => [
    Section(
      {
        title: "Your own services",
        text: "Programs and URLs that you list in services.json, in the data folder.",
        actions: Button({ label: "Reload", icon: "refresh", onClick: reload }),
      },
      () => Lint(now().lint),
    ),
    Section(
      { title: "Since the start", actions: Button({ label: "Refresh", variant: "ghost", onClick: health.reload }) },
      () => Middleware(now().status),
    ),
  ]);
}

function Lint({ services, faults }: LintReport): Child {
  if (faults.length > 0)
    return faults.map(({ level, message }) => Notice({ tone: level === "error" ? "danger" : "warning" }, message));
  return services > 0
    ? Notice({ tone: "success" }, `${plural(services, "service")}, with no faults.`)
    : Notice({}, "There are none yet.");
}

function Middleware({ rateLimit, breakers, cache, retry }: MiddlewareStatus): Child {
  return h(
    "ul",
    { className: "list" },
    ListRow({
      title: "Rate limit",
      detail: `${rateLimit.ratePerSecond} calls a second; ${plural(rateLimit.refused, "call")} refused`,
    }),
    ListRow({
      title: "Cache",
      detail: `${plural(cache.entries, "result")} kept; ${plural(cache.hits, "hit")} and ${plural(cache.misses, "miss", "misses")}`,
    }),
    ListRow({
      title: "Retries",
      detail: `Up to ${plural(retry.maxAttempts, "attempt")}; ${plural(retry.retries, "retry", "retries")} made`,
    }),
    breakers.length === 0 && ListRow({ title: "Circuit breakers", detail: "Nothing is failing" }),
    breakers.map(({ circuit, state, lastFault }) =>
      ListRow({ title: [h("code", {}, circuit), " ", Badge(CIRCUITS[state], "danger")], detail: lastFault }),
    ),
  );
}
