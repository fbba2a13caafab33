// From an entry of mcp.json to a session. It loads the whole client, so import it on first use.
import { resolve } from "node:path";
import { isHttpUrl, programEnv } from "../../bus/transport.ts";
import type { Host } from "../../extensions/host.ts";
import { BorError } from "../../platform/errors.ts";
import { findProgram } from "../../platform/find-program.ts";
import { own } from "../../platform/json.ts";
import { HttpTransport } from "./client/http.ts";
import { OAuth, type OAuthParts } from "./client/oauth.ts";
import type { OpenTransport } from "./client/peer.ts";
import { stdioTransport } from "./client/stdio.ts";
import { type ServerEntry, secretsOf, withReferences } from "./config.ts";

export { SessionLost } from "./client/http.ts";
export { Session } from "./client/session.ts";

export interface Route {
  open: OpenTransport;
  oauth?: OAuth;
}

export interface RouteParts extends Omit<OAuthParts, "url" | "settings"> {
  entry: ServerEntry;
  log: (line: string) => string;
}

const HOW_TO_GET: Record<string, string> = { npx: "Node.js", node: "Node.js", uvx: "uv", uv: "uv", docker: "Docker" };

/** How to reach a server. Throws when its entry cannot work on this machine. */
export function routeTo(parts: RouteParts): Route {
  const { host, log } = parts;
  // What `secrets.get` gives is redacted everywhere from then on, which `${HOME}` must not be.
  const basics = programEnv(host.secrets.env);
  const entry = withReferences(parts.entry, (name) => own(basics, name) || host.secrets.get(name));
  for (const secret of secretsOf(entry)) host.secrets.redactor.protect(secret);
  if (entry.command !== undefined) {
    const env = programEnv(host.secrets.env, entry.env);
    const cwd = resolve(host.paths.root, entry.cwd ?? ".");
    const command = programOf(entry.command, { env, cwd }, host);
    return { open: (listener) => stdioTransport({ command, args: entry.args ?? [], env, cwd, log }, listener) };
  }
  if (!isHttpUrl(entry.url ?? "")) throw new BorError("invalid", 'Its "url" is not http or https.');
  const url = new URL(entry.url ?? "");
  const headers = Object.fromEntries(
    Object.entries(entry.headers ?? {}).map(([name, value]) => [name.toLowerCase(), value]),
  );
  const oauth = headers.authorization ? undefined : new OAuth({ ...parts, url, settings: entry.oauth });
  return {
    oauth,
    open: (listener) => new HttpTransport({ url, headers, clock: host.clock, authorizer: oauth }, listener),
  };
}

/** An entry may set a PATH for what its program starts, so ours is searched too. */
function programOf(command: string, { env, cwd }: { env: NodeJS.ProcessEnv; cwd: string }, host: Host): string {
  const name = /[/\\]/.test(command) ? resolve(cwd, command) : command;
  const found = findProgram([name], env) ?? findProgram([name], host.secrets.env);
  if (found) return found;
  const hint = Object.hasOwn(HOW_TO_GET, command)
    ? `Install ${HOW_TO_GET[command]}`
    : 'Install it, keep its arguments in "args"';
  throw new BorError(
    "unavailable",
    `The program "${command}" was not found. ${hint}, or give its full path in mcp.json.`,
  );
}
