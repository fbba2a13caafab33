import { terminalText } from "../../common/terminal-text.ts";
import type { MiddlewareStatus } from "../bus/middleware.ts";
import type { DomainView, LintReport, ResourceView } from "../features/discovery/views.ts";
import { BorError } from "../platform/errors.ts";
import { own, parseJson } from "../platform/json.ts";
import type { Client } from "./client.ts";
import { command } from "./command.ts";
import { withPresence } from "./connect.ts";
import { print, printJson } from "./output.ts";

interface Request {
  client: Client;
  word: string | undefined;
  all?: boolean;
  args?: string;
}

/** What `--json` prints, and what is printed otherwise if that differs. */
interface Report {
  value: unknown;
  lines?: string[];
  failed?: boolean;
}

const ACTIONS: Record<string, (request: Request) => Promise<Report>> = {
  async domains({ client }) {
    const value = await client.call<{ domains: DomainView[] }>("bos://system/discovery/domains");
    return { value, lines: value.domains.map(({ domain, services }) => `${domain.padEnd(14)} ${services}`) };
  },
  async list({ client, word: prefix, all }) {
    const value = await client.call<{ resources: ResourceView[] }>("bos://system/discovery/list", { prefix, all });
    const lines = value.resources.map(({ uri, effect, status, description }) => {
      const summary = terminalText(description).trim().split("\n", 1)[0];
      return `${uri.padEnd(44)} ${effect.padEnd(5)}  ${status === "active" ? "" : `[${status}] `}${summary}`;
    });
    return { value, lines: lines.length > 0 ? lines : ["No service is under that prefix."] };
  },
  schema: async ({ client, word }) => ({
    value: await client.call("bos://system/discovery/schema", { uri: uriIn(word) }),
  }),
  async resolve({ client, word, args = "{}" }) {
    const payload = parseJson(args, "--args");
    return { value: await client.call("bos://system/discovery/mutate", { uri: uriIn(word), payload }) };
  },
  lint: async ({ client }) => lintReport(await client.call("bos://system/bus/lint"), "without errors"),
  reload: async ({ client }) => lintReport(await client.call("bos://system/bus/reload"), "loaded"),
  async "middleware-status"({ client }) {
    const value = await client.call<MiddlewareStatus>("bos://system/bus/status");
    const { rateLimit, breakers, cache, retry } = value;
    const lines = [
      `Rate limit: ${rateLimit.ratePerSecond} a second; ${rateLimit.refused} calls refused`,
      `Cache:      ${cache.entries} entries; ${cache.hits} hits, ${cache.misses} misses`,
      `Retry:      up to ${retry.maxAttempts} attempts; ${retry.retries} retries made`,
      `Breakers:${breakers.length === 0 ? "   all closed" : ""}`,
      ...breakers.map(({ circuit, state, faults }) => `  ${circuit} ${state}, faults in a row: ${faults}`),
    ];
    return { value, lines };
  },
};

function uriIn(word: string | undefined): string {
  if (!word) throw new BorError("invalid", "Name a URI. `bor bos list` shows them.");
  return word;
}

function lintReport(value: LintReport, outcome: string): Report {
  const faults = value.faults.map(({ level, message }) => `${level}: ${message}`);
  return { value, lines: [...faults, `Services ${outcome}: ${value.services}`], failed: !value.ok };
}

export default command({
  help: `
Usage: bor bos <action> [--json]

  domains                    List the domains
  list [PREFIX] [--all]      List services; --all adds deprecated and unimplemented ones
  schema URI                 Show a service and its input schema
  resolve URI [--args JSON]  Call a service as the owner, and print its result as JSON
  lint                       Check services.json; exits 1 on an error
  reload                     Load services.json again; a file with errors changes nothing
  middleware-status          Show the rate limit, the breakers, the cache and the retries`,
  options: { json: { type: "boolean" }, all: { type: "boolean" }, args: { type: "string" } },
  maxWords: 2,
  async run({ json, all, args }, [name = "", word]) {
    const action = own(ACTIONS, name);
    if (!action) throw new BorError("invalid", `Choose one of: ${Object.keys(ACTIONS).join(", ")}. See --help.`);
    const { value, lines, failed } = await withPresence((client) => action({ client, word, all, args }));
    if (json || !lines) printJson(value);
    else print(lines.join("\n"));
    return failed ? 1 : 0;
  },
});
