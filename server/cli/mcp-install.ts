// `bor mcp install`: shows what will run, asks for what is missing, and installs exactly that.
import { readFileSync, statSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import type { InstallRequest } from "../features/mcp/market/install.ts";
import type { Field, InstallPreview, ServerView, Suggestion } from "../features/mcp/views.ts";
import { BorError } from "../platform/errors.ts";
import { decodeText } from "../platform/text.ts";
import type { Client } from "./client.ts";
import { printError } from "./output.ts";
import { askLine, confirm } from "./question.ts";

export interface InstallFlags {
  name?: string;
  set?: string[];
  url?: string;
  yes?: boolean;
}

export async function install(client: Client, words: string[], flags: InstallFlags): Promise<ServerView[]> {
  const request = await requestOf(client, words, flags);
  const { servers } = await client.call<InstallPreview>("bos://marketplace/servers/preview", request);
  for (const { name, runs } of servers) printError(`${name}: ${runs}`);
  // What the owner wrote needs no second look. A listing was written by a stranger.
  if (request.id !== undefined && !flags.yes) {
    if (!process.stdin.isTTY) throw new BorError("denied", "Nothing was installed. To run the above, add --yes.");
    if (!(await confirm("It runs with your rights, outside the sandbox. Install it?"))) {
      throw new BorError("cancelled", "Nothing was installed.");
    }
  }
  const approved = servers.map(({ runs }) => runs);
  return (await client.call<{ servers: ServerView[] }>("bos://marketplace/servers/install", { ...request, approved }))
    .servers;
}

async function requestOf(
  client: Client,
  words: string[],
  { name, set = [], url }: InstallFlags,
): Promise<InstallRequest> {
  const [source, command, ...args] = words;
  if (!source) throw new BorError("invalid", "Name a catalog id, a JSON file, or a name and a command. See --help.");
  const values = Object.fromEntries(set.map(pairOf));
  if (url) return { mcpServers: { [source]: { url, headers: values } } };
  if (command) return { mcpServers: { [source]: { command, args, env: values } } };
  if (source === "-") return { text: decodeText(await buffer(process.stdin), "The input") };
  if (statSync(source, { throwIfNoEntry: false })?.isFile()) return { text: decodeText(readFileSync(source), source) };
  const { suggestion } = await client.call<{ suggestion: Suggestion }>("bos://marketplace/catalog/suggest", {
    id: source,
    reason: "",
  });
  for (const field of process.stdin.isTTY ? suggestion.fields : []) values[field.name] ??= await askFor(field);
  return { id: source, version: suggestion.version || undefined, name, values };
}

/** `NAME` alone takes the value from the environment, which keeps a secret out of the shell's history. */
function pairOf(setting: string): [string, string] {
  const at = setting.indexOf("=");
  const value = at === -1 ? process.env[setting] : setting.slice(at + 1);
  if (value === undefined)
    throw new BorError("invalid", "--set takes NAME=VALUE, or the name of a variable that is set.");
  return [at === -1 ? setting : setting.slice(0, at), value];
}

function askFor({ name, description, required, secret, default: fallback }: Field): Promise<string> {
  const note = fallback ?? (required ? "" : "optional");
  return askLine(`${name}${description && ` (${description})`}${note && ` [${note}]`}: `, { isHidden: secret });
}
