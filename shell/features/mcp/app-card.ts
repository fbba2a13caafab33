// What stays in view of an MCP tool's call: its app, or its pictures.
import { isObject, type JsonObject } from "../../../common/json-value.ts";
import { mcpModelView } from "../../../common/mcp-content.ts";
import type { AppReference, AppView } from "../../../server/features/mcp/views.ts";
import { Button } from "../../controls/button.ts";
import { Icon } from "../../controls/icon.ts";
import { RemoteView } from "../../controls/remote-view.ts";
import type { ToolCall } from "../../feature.ts";
import { type Child, h, when } from "../../kernel/dom.ts";
import { effect, onDispose, state } from "../../kernel/reactive.ts";
import { appearance } from "../../link/appearance.ts";
import { mountFrame } from "../surfaces/frame.ts";
import { appHost, MAX_HEIGHT, themeContext } from "./app-host.ts";
import { loadApp } from "./store.ts";
import "./mcp.css";

const HEIGHT = { min: 48, initial: 320 };

export function ToolOutcome(call: ToolCall): Child {
  const outcome = call.result();
  const { app, ...result } = isObject(outcome) ? outcome : {};
  if (!isObject(app)) return Pictures(result);
  const reference = { server: String(app.server), tool: String(app.tool) };
  // Showing an app starts its server, which reading an old chat should not.
  const isShown = state(call.isLive);
  return when(
    isShown.get,
    () => AppCard(reference, call.input(), result),
    () => Button({ label: "Show the app", icon: "window", small: true, onClick: () => isShown.set(true) }),
  );
}

function Pictures(result: JsonObject): Child {
  const images = mcpModelView(result).media.filter(({ mimeType }) => mimeType.startsWith("image/"));
  return images.map(({ mimeType, base64 }) =>
    h("img", {
      className: "mcp-picture",
      alt: "A picture that the tool gave",
      src: `data:${mimeType};base64,${base64}`,
    }),
  );
}

function AppCard(reference: AppReference, input: JsonObject, result: JsonObject): HTMLElement {
  const opened = loadApp(reference);
  const title = (): string => opened.value()?.title ?? reference.tool;
  return h(
    "section",
    { className: "mcp-app", ariaLabel: title },
    h(
      "div",
      { className: "row mcp-app-bar" },
      Icon("plug"),
      h("strong", { className: "truncate" }, title),
      h("span", { className: "hint truncate" }, `from ${reference.server}`),
    ),
    RemoteView(opened, (view) => AppFrame({ server: reference.server, view: view(), input, result })),
  );
}

function AppFrame(props: { server: string; view: AppView; input: JsonObject; result: JsonObject }): HTMLElement {
  const height = state(HEIGHT.initial);
  const stop = new AbortController();
  onDispose(() => stop.abort());
  const post = (message: object): void => frame.post({ jsonrpc: "2.0", ...message });
  const onHeight = (wanted: number): void => height.set(Math.min(MAX_HEIGHT, Math.max(HEIGHT.min, Math.ceil(wanted))));
  const onMessage = appHost({ ...props, signal: stop.signal, post, onHeight });
  const frame = mountFrame({ url: props.view.url, title: props.view.title, onMessage });
  effect(() => {
    appearance();
    // By the next frame the page has the new theme's tokens.
    requestAnimationFrame(() => post({ method: "ui/notifications/host-context-changed", params: themeContext() }));
  });
  return h("div", { className: "mcp-app-body", style: { height: () => `${height.get()}px` } }, frame.element);
}
