// The host's side of MCP Apps: JSON-RPC with one frame. What the frame says is not to be trusted.
import { isObject, type JsonObject, own } from "../../../common/json-value.ts";
import { mcpModelView } from "../../../common/mcp-content.ts";
import type { AppView } from "../../../server/features/mcp/views.ts";
import { sendToChat } from "../../chat/actions.ts";
import { deviceZone } from "../../controls/format.ts";
import { h } from "../../kernel/dom.ts";
import { api, messageOf } from "../../link/api.ts";
import { appearance } from "../../link/appearance.ts";
import { inSlot } from "../surfaces/connection-slots.ts";
import { offer, offerLink } from "../surfaces/offers.ts";

export interface AppHostProps {
  server: string;
  view: AppView;
  input: JsonObject;
  result: JsonObject;
  signal: AbortSignal;
  post: (message: object) => void;
  onHeight: (height: number) => void;
}

export const MAX_HEIGHT = 720;

const APPS_VERSION = "2026-01-26";
const RPC = { methodNotFound: -32601, internalError: -32603 };
const CAPABILITIES = { openLinks: {}, serverTools: {}, serverResources: {}, logging: {}, message: { text: {} } };
/** The protocol's style variables, and the theme token behind each. */
const STYLES = {
  "--color-background-primary": "--surface",
  "--color-background-secondary": "--bg",
  "--color-background-tertiary": "--sunken",
  "--color-text-primary": "--text",
  "--color-text-secondary": "--muted",
  "--color-text-danger": "--danger",
  "--color-text-success": "--success",
  "--color-text-warning": "--warning",
  "--color-border-primary": "--border",
  "--color-ring-primary": "--accent",
  "--font-sans": "--font",
  "--font-mono": "--font-mono",
  "--border-radius-md": "--radius",
};

export function themeContext(): JsonObject {
  const tokens = getComputedStyle(document.documentElement);
  const variables = Object.entries(STYLES).map(([name, token]) => [name, tokens.getPropertyValue(token)]);
  return { theme: appearance().scheme, styles: { variables: Object.fromEntries(variables) } };
}

/** Gives the function that takes the frame's messages. */
export function appHost({
  server,
  view,
  input,
  result,
  signal,
  post,
  onHeight,
}: AppHostProps): (data: unknown) => void {
  const relay = (method: string) => (params: JsonObject) =>
    inSlot(() => api.post("/api/mcp/apps/request", { server, method, params }, { signal }), signal);
  const handlers: Record<string, (params: JsonObject) => unknown> = {
    "ui/initialize": () => ({
      protocolVersion: APPS_VERSION,
      hostInfo: view.hostInfo,
      hostCapabilities: CAPABILITIES,
      hostContext: {
        ...themeContext(),
        toolInfo: { tool: view.tool },
        displayMode: "inline",
        availableDisplayModes: ["inline"],
        containerDimensions: { maxHeight: MAX_HEIGHT },
        locale: navigator.language,
        timeZone: deviceZone(),
        platform: "web",
      },
    }),
    "ui/notifications/initialized"() {
      post({ method: "ui/notifications/tool-input", params: { arguments: input } });
      post({ method: "ui/notifications/tool-result", params: result });
    },
    "ui/notifications/size-changed": ({ height }) => Number.isFinite(height) && onHeight(Number(height)),
    "ui/request-display-mode": () => ({ mode: "inline" }),
    "ui/open-link": ({ url }) => offerLink(url),
    "ui/message": async (params) => ({ isError: !(await offerMessage(view.title, mcpModelView(params).text)) }),
    "notifications/message": ({ data }) => console.debug(`${view.title}:`, data),
    ping: () => ({}),
    "tools/call": (params) => relay("tools/call")(params).catch(failedResult),
    "resources/read": relay("resources/read"),
    "resources/list": relay("resources/list"),
  };
  async function replyTo(method: string, params: JsonObject): Promise<object> {
    const handler = own(handlers, method);
    if (!handler) return { error: { code: RPC.methodNotFound, message: `BOR does not offer ${method}.` } };
    try {
      return { result: (await handler(params)) ?? {} };
    } catch (error) {
      return { error: { code: RPC.internalError, message: messageOf(error) } };
    }
  }
  return (data) => {
    if (!isObject(data) || typeof data.method !== "string") return;
    const { id } = data;
    void replyTo(data.method, isObject(data.params) ? data.params : {}).then(
      (reply) => id !== undefined && post({ id, ...reply }),
    );
  };
}

function failedResult(error: unknown): object {
  return { content: [{ type: "text", text: messageOf(error) }], isError: true };
}

/** A message counts as the owner's own words, so it is sent only after a click, and once the owner has read it. */
async function offerMessage(app: string, message: string): Promise<boolean> {
  const text = h("p", { className: "mcp-command mcp-exact" }, message);
  const isWanted = await offer({ title: `Send this from ${app} as your message?`, text, action: "Send" });
  if (isWanted) await sendToChat(message);
  return isWanted;
}
