import type { SchemaView } from "../../../server/features/discovery/views.ts";
import { Button, CopyButton, IconButton } from "../../controls/button.ts";
import { CodeBlock } from "../../controls/code.ts";
import { Actions } from "../../controls/dialog.ts";
import { Form, TextField } from "../../controls/fields.ts";
import { formatValue } from "../../controls/format.ts";
import { RemoteView } from "../../controls/remote-view.ts";
import { Badge, Section } from "../../controls/views.ts";
import { type Child, h, when } from "../../kernel/dom.ts";
import { state } from "../../kernel/reactive.ts";
import { schemaForm } from "./schema-form.ts";
import { callService, schemaOf } from "./store.ts";

const MAX_SHOWN_CHARACTERS = 100_000;
const CALLERS: Record<string, string> = { model: "the model", surface: "apps", mcp: "MCP clients" };

export function ServiceDetail(uri: string, back: () => void): Child {
  const backButton = IconButton({ label: "All services", icon: "arrow-left", onClick: back });
  // The row that had the focus is gone, and its list may have been scrolled.
  queueMicrotask(() => {
    backButton.closest(".toolbar")?.parentElement?.scrollTo({ top: 0 });
    backButton.focus();
  });
  return [
    h(
      "div",
      { className: "toolbar" },
      backButton,
      h("code", { className: "grow truncate" }, uri),
      CopyButton(uri, "Copy the URI"),
    ),
    h(
      "div",
      { className: "page" },
      RemoteView(schemaOf(uri), (schema) => when(schema, Described)),
    ),
  ];
}

function Described(schema: SchemaView): Child {
  const { description, effect, tool, routes, callers, input } = schema;
  return [
    h(
      "div",
      { className: "stack" },
      h("p", { className: "services-description" }, description),
      h(
        "div",
        { className: "row wrap" },
        effect === "write" ? Badge("Makes changes", "warning") : Badge("Only reads", "success"),
        Badge(`Open to ${["you", ...callers.map((caller) => CALLERS[caller])].join(", ")}`),
        tool && Badge(`Tool ${tool}`),
        routes.map((route) => Badge(route)),
      ),
    ),
    Section({ title: "Try it", text: "It runs as you, and asks nothing first." }, TryForm(schema)),
    h(
      "details",
      {},
      h("summary", {}, "Input schema"),
      CodeBlock({ language: "json", text: JSON.stringify(input, null, 2) }),
    ),
  ];
}

function TryForm({ uri, input }: SchemaView): Child {
  const form = schemaForm(input);
  const ending = state("");
  const result = state("");
  const output = h(
    "div",
    { ariaLive: "polite" },
    when(result.get, (text) => CodeBlock({ title: "Result", language: "json", text, follow: true })),
  );
  async function call(): Promise<void> {
    result.set("");
    const value = await callService(uri + ending.get().trim(), form.value());
    result.set(formatValue(JSON.stringify(value, null, 2), MAX_SHOWN_CHARACTERS));
    output.scrollIntoView({ block: "nearest" });
  }
  return [
    Form(
      { onSubmit: call },
      uri.endsWith("/") && TextField({ label: "The rest of the URI", value: ending, required: true }),
      form.fields,
      Actions(Button({ label: "Call", icon: "play", variant: "primary", submit: true })),
    ),
    output,
  ];
}
