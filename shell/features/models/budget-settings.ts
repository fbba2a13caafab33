import type { Spent, UsageView } from "../../../server/features/models/views.ts";
import { Button } from "../../controls/button.ts";
import { Form, Segmented, TextField } from "../../controls/fields.ts";
import { formatCount, formatUsd } from "../../controls/format.ts";
import { RemoteView } from "../../controls/remote-view.ts";
import { toast } from "../../controls/toast.ts";
import { List, ListRow, Notice, Section } from "../../controls/views.ts";
import { type Child, h, when } from "../../kernel/dom.ts";
import { derived, state, untracked } from "../../kernel/reactive.ts";
import { patchConfig } from "../../link/config.ts";
import { openChat } from "../../navigation.ts";
import { describeSpending, tokensOf } from "./labels.ts";
import { type Group, loadNames, loadUsage } from "./store.ts";
import { UsageChart } from "./usage-chart.ts";
import "./models.css";

const GROUPS = [
  { value: "models", label: "Models" },
  { value: "chats", label: "Chats" },
  { value: "jobs", label: "Jobs" },
  { value: "surfaces", label: "Apps" },
] as const;
const MAX_ROWS = 12;
const WARNING_SHARE = 0.8;

export function BudgetSettings(): Child {
  return RemoteView(loadUsage(), (view) => [
    Today(view),
    Section(
      { title: "Daily budgets", text: "Once either is used up, no model is asked until midnight." },
      BudgetForm(untracked(view).budget),
    ),
    Section(
      { title: "The last 30 days", text: () => describeSpending(view().total) },
      UsageChart(() => view().days),
    ),
    Breakdown(view),
    h(
      "p",
      { className: "hint" },
      () => `Costs are what the provider reports, or else estimates from its list prices of ${view().pricesDated}.`,
    ),
  ]);
}

function Today(view: () => UsageView): Child {
  return [
    h(
      "div",
      { className: "usage-meters" },
      Meter("Spent today", () => [view().today.costUsd, view().budget.dailyUsd], formatUsd),
      Meter("Tokens today", () => [tokensOf(view().today), view().budget.dailyTokens], formatCount),
    ),
    when(
      () => view().today.unpricedTokens,
      (tokens) =>
        Notice({}, `${formatCount(tokens)} of today's tokens have no known price. Only the token budget counts them.`),
    ),
  ];
}

/** `amounts` gives what is used, or `null` when that is unknown, and the limit. */
function Meter(label: string, amounts: () => [number | null, number], format: (amount: number) => string): HTMLElement {
  const [used, limit] = [() => amounts()[0], () => amounts()[1]];
  const share = (): number => (limit() === 0 ? 1 : Math.min(1, (used() ?? 0) / limit()));
  const tone = (): string => (share() === 1 ? "danger" : share() >= WARNING_SHARE ? "warning" : "accent");
  return h(
    "div",
    { className: "card usage-meter", dataset: { tone } },
    h("span", { className: "hint" }, label),
    h(
      "p",
      {},
      h("strong", {}, () => (used() === null ? "Unknown" : format(used() ?? 0))),
      " ",
      h("span", { className: "muted" }, () => `of ${format(limit())}`),
    ),
    h("progress", { ariaLabel: label, value: share }),
  );
}

function BudgetForm(saved: UsageView["budget"]): HTMLElement {
  const [usd, tokens] = [state(String(saved.dailyUsd)), state(String(saved.dailyTokens))];
  async function save(): Promise<void> {
    await patchConfig({ budget: { dailyUsd: Number(usd.get()), dailyTokens: Number(tokens.get()) } });
    toast("Saved.");
  }
  const amount = { type: "number", min: "0", required: true };
  return Form(
    { onSubmit: save },
    h(
      "div",
      { className: "row wrap" },
      TextField({ label: "US dollars a day", value: usd, step: "any", ...amount }),
      TextField({ label: "Tokens a day", value: tokens, ...amount }),
      Button({ label: "Save", variant: "primary", submit: true }),
    ),
  );
}

function Breakdown(view: () => UsageView): HTMLElement {
  const group = state<Group>("models");
  const names = loadNames(group.get);
  const rows = derived(() => view()[group.get()].slice(0, MAX_ROWS));
  const row = (spent: Spent): HTMLElement =>
    ListRow({
      title: () => names.value()?.find(({ id }) => id === spent.id)?.name || spent.id,
      actions: h("span", { className: "hint usage-amount" }, describeSpending(spent)),
      onOpen: untracked(group.get) === "chats" ? () => openChat(spent.id) : undefined,
    });
  return Section(
    { title: "Where it went", actions: Segmented<Group>({ label: "Group by", value: group, options: GROUPS }) },
    List(rows, { key: ({ id }) => id, row, empty: () => h("p", { className: "muted" }, "Nothing was spent here.") }),
  );
}
