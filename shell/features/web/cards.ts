import { formatBytes } from "../../../common/format-bytes.ts";
import type { ModelReply, SearchHit, SearchResults } from "../../../server/features/web/views.ts";
import { Button } from "../../controls/button.ts";
import { CodeBlock } from "../../controls/code.ts";
import { NEW_TAB } from "../../controls/new-tab.ts";
import { Badge } from "../../controls/views.ts";
import type { ToolCall } from "../../feature.ts";
import { type Child, h, when } from "../../kernel/dom.ts";
import { openApp } from "../../windows/store.ts";
import { hostOf } from "./host.ts";
import { addSecret } from "./secrets.ts";
import "./web.css";

const MAX_SHOWN_CHARACTERS = 4000;

function Link(url: string, text: string): Child {
  return hostOf(url) ? h("a", { href: url, title: url, ...NEW_TAB }, text) : text;
}

const Hit = ({ title, url, snippet }: SearchHit): HTMLElement =>
  h(
    "li",
    {},
    Link(url, title),
    " ",
    h("span", { className: "hint" }, hostOf(url)),
    h("p", { className: "hint clamped" }, snippet),
  );

const foundBy = (call: ToolCall) => (): SearchResults | undefined => call.result() as SearchResults | undefined;

export function SearchCard(call: ToolCall): Child {
  return when(foundBy(call), ({ results }) =>
    results.length > 0
      ? h("ul", { className: "web-hits" }, results.map(Hit))
      : h("p", { className: "hint" }, "Nothing was found."),
  );
}

export function SearchNote(call: ToolCall): Child {
  const choose = h(
    "button",
    { type: "button", className: "link", onclick: () => openApp("settings", "search") },
    "Search the whole web",
  );
  return (
    foundBy(call)()?.provider === "wikipedia" && h("p", { className: "hint" }, "Only Wikipedia was searched. ", choose)
  );
}

export function FetchCard(call: ToolCall): Child {
  const missingSecret = (): string | undefined => /no secret named (\w+)/.exec(call.error()?.message ?? "")?.[1];
  return h(
    "div",
    { className: "stack" },
    when(
      () => call.result() as ModelReply | undefined,
      Reply,
      () => h("p", { className: "hint truncate" }, () => call.text("url")),
    ),
    when(missingSecret, (name) =>
      h(
        "div",
        {},
        Button({
          label: `Enter ${name}`,
          icon: "key",
          small: true,
          onClick: () => addSecret({ name, host: hostOf(call.text("url")) }),
        }),
      ),
    ),
  );
}

function Reply({ ok, status, url, title, bytes, text, json, path }: ModelReply): Child {
  return [
    h(
      "div",
      { className: "row" },
      h("span", { className: "truncate" }, Link(url, title ?? url)),
      Badge(`HTTP ${status}`, ok ? "plain" : "danger"),
      Badge(formatBytes(bytes)),
    ),
    path && h("p", { className: "hint" }, `Saved as ${path}`),
    text &&
      CodeBlock({
        text: text.slice(0, MAX_SHOWN_CHARACTERS),
        language: json === undefined ? "" : "json",
        follow: true,
      }),
  ];
}
