import { terminalText } from "../../common/terminal-text.ts";
import type { CatalogPage, InstalledView, ServerView } from "../features/mcp/views.ts";
import { BorError } from "../platform/errors.ts";
import { own } from "../platform/json.ts";
import type { Client } from "./client.ts";
import { command } from "./command.ts";
import { withPresence } from "./connect.ts";
import type { InstallFlags } from "./mcp-install.ts";
import { report } from "./output.ts";

interface Request {
  client: Client;
  words: string[];
  flags: InstallFlags & { scope?: string[] };
}

/** What `--json` prints, and what is printed otherwise. */
type Report = [value: unknown, lines: string[]];

const SERVERS = "bos://marketplace/servers";

const ACTIONS: Record<string, (request: Request) => Promise<Report>> = {
  async list({ client }) {
    const value = await client.call<InstalledView>(`${SERVERS}/list`);
    if (value.error) throw new BorError("failed", value.error);
    const lines = value.servers.flatMap(serverLines);
    return [value, lines.length > 0 ? lines : ["No MCP server is installed. Find one with `bor mcp search`."]];
  },
  async search({ client, words }) {
    const value = await client.call<CatalogPage>("bos://marketplace/catalog/search", { query: words.join(" ") });
    const lines = value.servers.map(({ id, version, description }) => `${id} ${version}\n  ${description}`);
    const note = value.offline ? [`The registry was not reached. ${value.offline}`] : [];
    return [value, [...(lines.length > 0 ? lines : ["None was found."]), ...note]];
  },
  async install({ client, words, flags }) {
    const servers = await (await import("./mcp-install.ts")).install(client, words, flags);
    return [
      { servers },
      servers.flatMap((server) => [...serverLines(server), ...server.tools.map(({ uri }) => `  ${uri}`)]),
    ];
  },
  remove: (request) => change(request, "remove", "Removed"),
  enable: (request) => change(request, "enable", "Enabled", { enabled: true }),
  disable: (request) => change(request, "enable", "Disabled", { enabled: false }),
  restart: (request) => change(request, "restart", "Restarted"),
  async logs({ client, words }) {
    const value = await client.call<{ lines: string[] }>(`${SERVERS}/logs`, { name: nameIn(words) });
    return [value, value.lines.length > 0 ? value.lines : ["It has logged nothing since the presence started."]];
  },
  async login({ client, words }) {
    const value = await client.call<{ url: string }>(`${SERVERS}/sign-in`, { name: nameIn(words) });
    return [value, ["Open this page within ten minutes:", value.url]];
  },
  async token({ client, words, flags }) {
    const input = { label: words.join(" ") || "An MCP client", scopes: flags.scope };
    const value = await client.call<{ token: string }>("bos://marketplace/clients/issue", input);
    return [value, [value.token]];
  },
};

function nameIn([name]: string[]): string {
  if (!name) throw new BorError("invalid", "Name a server. `bor mcp list` shows them.");
  return name;
}

async function change({ client, words }: Request, action: string, done: string, more: object = {}): Promise<Report> {
  const name = nameIn(words);
  await client.call(`${SERVERS}/${action}`, { name, ...more });
  return [{ ok: true }, [`${done} ${name}.`]];
}

function serverLines({ id, state, tools, runs, error }: ServerView): string[] {
  const standing = state === "needs_sign_in" ? `needs \`bor mcp login ${id}\`` : state;
  const count = tools.length > 0 ? `, ${tools.length} ${tools.length === 1 ? "tool" : "tools"}` : "";
  return [`${id} (${standing}${count})`, ...[runs, error].flatMap((line) => (line ? `  ${line}` : []))];
}

export default command({
  help: `
Usage: bor mcp <action> [--json]

  list                              List the installed servers
  search [WORDS]                    Search the catalog
  install ID [--name N] [--yes]     Install from the catalog; --set FIELD=VALUE fills in a field
  install FILE                      Install another client's mcpServers JSON; - reads standard input
  install NAME -- COMMAND [ARGS]    Install a program; --set NAME=VALUE adds to its environment
  install NAME --url URL            Install a remote server; --set NAME=VALUE adds a header
  remove NAME                       Remove it, with its keys and grants
  enable NAME, disable NAME, restart NAME, logs NAME
  login NAME                        Sign in to a server that uses OAuth
  serve                             Be an MCP server on stdio; starts a presence if none runs
  token [LABEL] [--scope PREFIX]    Make a token for /mcp, or for BOR_MCP_TOKEN

--set NAME without a value reads it from the environment.`,
  options: {
    json: { type: "boolean" },
    name: { type: "string" },
    set: { type: "string", multiple: true },
    url: { type: "string" },
    yes: { type: "boolean", short: "y" },
    scope: { type: "string", multiple: true },
  },
  maxWords: Infinity,
  async run(flags, [name = "", ...words]) {
    if (name === "serve") return await (await import("./mcp-serve.ts")).serveOverStdio();
    const action = own(ACTIONS, name);
    if (!action) throw new BorError("invalid", `Choose one of: ${Object.keys(ACTIONS).join(", ")}, serve. See --help.`);
    const [value, lines] = await withPresence((client) => action({ client, words, flags }));
    report(flags.json, value, terminalText(lines.join("\n")));
  },
});
