// The format of mcp.json, which other clients share.
import { type Infer, s } from "../../bus/schema.ts";
import { parse } from "../../bus/schema-check.ts";
import { isHttpUrl } from "../../bus/transport.ts";
import { BorError } from "../../platform/errors.ts";
import { isObject, type JsonObject, own, parseJson } from "../../platform/json.ts";

const text = s.optional(s.string({ minLength: 1 }));
const seconds = s.optional(s.number({ minimum: 0.01, maximum: 86_400 }));
const entrySchema = s.object(
  {
    command: text,
    args: s.optional(s.array(s.string())),
    env: s.optional(s.record(s.string())),
    cwd: text,
    url: text,
    headers: s.optional(s.record(s.string())),
    oauth: s.optional(
      s.object({ clientId: text, clientSecret: text, scopes: s.optional(s.array(s.string())) }, { open: true }),
    ),
    type: text,
    disabled: s.optional(s.boolean()),
    timeoutSeconds: seconds,
    idleSeconds: seconds,
    catalog: s.optional(s.object({ id: s.string(), version: s.string() })),
  },
  { open: true },
);

export type ServerEntry = Infer<typeof entrySchema>;

/** `${NAME}` or `${env:NAME}`, with an optional `:-fallback`. */
const REFERENCE = /\$\{(?:env:)?(\w+)(?::-([^{}]*))?\}/g;

export function parseEntry(name: string, value: unknown): ServerEntry {
  const source = `The server "${name}"`;
  const entry = parse(entrySchema, isObject(value) ? inOurWords(value) : value, source);
  const fault = faultOf(entry);
  if (fault) throw new BorError("invalid", `${source} ${fault}`);
  return entry;
}

/** Other clients have other keys for the URL, and let numbers stand for text. */
function inOurWords({ serverUrl, httpUrl, ...entry }: JsonObject): JsonObject {
  const asText = (value: unknown): unknown =>
    typeof value === "number" || typeof value === "boolean" ? String(value) : value;
  return {
    ...entry,
    url: entry.url ?? serverUrl ?? httpUrl,
    args: Array.isArray(entry.args) ? entry.args.map(asText) : entry.args,
    env: isObject(entry.env) ? mapValues(entry.env, asText) : entry.env,
  };
}

function faultOf({ command, url, type, args, env, headers }: ServerEntry): string | undefined {
  if ((command === undefined) === (url === undefined)) return 'needs either "command" or "url".';
  if (type === "sse")
    return "uses the retired HTTP+SSE transport. Use its Streamable HTTP URL, which often ends in /mcp.";
  if (url !== undefined && !url.includes("${") && !isHttpUrl(url)) return 'has a "url" that is not http or https.';
  if (JSON.stringify([args, env, headers, url]).includes("${input:")) {
    return "has an ${input:…} placeholder, which only its own editor fills in. Put the value in its place.";
  }
  return undefined;
}

/** The servers in what someone copied from another client's settings or from a README, by name. */
export function serversIn(pasted: string): JsonObject {
  const trimmed = pasted
    .trim()
    .replace(/^```\w*|```$/g, "")
    .trim();
  const value = parseJson(trimmed.startsWith('"') ? `{${trimmed.replace(/,$/, "")}}` : trimmed, "The pasted text");
  const holder = isObject(value) && isObject(value.mcp) ? value.mcp : value;
  const servers = isObject(holder) ? (holder.mcpServers ?? holder.servers ?? holder) : undefined;
  if (isObject(servers) && Object.values(servers).length > 0 && Object.values(servers).every(isObject)) return servers;
  throw new BorError("invalid", 'The pasted text holds no server. It should look like {"mcpServers": {"name": {…}}}.');
}

/**
 * Fills in references, from the entry's own `env` and else from `lookUp`. An entry from the catalog was written by
 * a stranger, so it can name none of our keys.
 */
export function withReferences(entry: ServerEntry, lookUp: (name: string) => string | undefined): ServerEntry {
  const filler = (local: Record<string, string> | undefined) => (template: string) =>
    template.replace(REFERENCE, (reference: string, name: string, fallback: string | undefined) => {
      const value = own(local, name) ?? (entry.catalog ? reference : (lookUp(name) ?? fallback));
      if (value === undefined) throw new BorError("invalid", `It needs ${name}, which the environment does not set.`);
      return value;
    });
  const env = entry.env && mapValues(entry.env, filler(undefined));
  const fill = filler(env);
  const { command, args, cwd, url, headers, oauth } = entry;
  return {
    ...entry,
    env,
    command: command && fill(command),
    args: args?.map(fill),
    cwd: cwd && fill(cwd),
    url: url && fill(url),
    headers: headers && mapValues(headers, fill),
    oauth: oauth && {
      ...oauth,
      clientId: oauth.clientId && fill(oauth.clientId),
      clientSecret: oauth.clientSecret && fill(oauth.clientSecret),
    },
  };
}

export function secretsOf({ env, headers, oauth }: ServerEntry): string[] {
  return [...Object.values(env ?? {}), ...Object.values(headers ?? {}), oauth?.clientSecret ?? ""];
}

/** What will run or be called, on one line. `show` says how an `env` or a header value appears. */
export function describeEntry(entry: ServerEntry, show: (value: string) => string = masked): string {
  const { command, args = [], env = {}, url = "", headers = {} } = entry;
  if (command === undefined) {
    const pairs = Object.entries(headers).map(([name, value]) => `[${name}: ${show(value)}]`);
    // A login ends where the host does: in `https://a.test#@b.test` there is none, and the host is a.test.
    const address = url
      .replace(/^(\w+:\/\/)[^/\\?#]*@/, "$1…@")
      .replace(/\?(.*)/s, (_all, query: string) => `?${show(query)}`);
    return spelledOut([address, ...pairs].join(" "));
  }
  const settings = Object.entries(env).map(([name, value]) => `${quoted(name)}=${quoted(show(value))}`);
  return [...settings, ...[command, ...args].map(quoted)].join(" ");
}

/** References stay visible, so that the owner sees which keys a pasted entry would be given. */
function masked(value: string): string {
  return value.match(REFERENCE)?.join("") ?? "…";
}

function quoted(word: string): string {
  return /^[\w@%+=:,./${}…-]+$/.test(word) ? word : spelledOut(JSON.stringify(word));
}

/** Invisible and reordering characters are spelled out, so that the line reads as it runs. */
function spelledOut(line: string): string {
  return line.replace(/\p{C}/gu, (found) => `\\u{${found.codePointAt(0)?.toString(16)}}`);
}

function mapValues<From, To>(record: Record<string, From>, change: (value: From) => To): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value)]));
}
