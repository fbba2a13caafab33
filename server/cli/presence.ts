import { BorError } from "../platform/errors.ts";
import { own } from "../platform/json.ts";
import { didYouMean } from "../platform/nearest.ts";
import { resolveDataDir } from "../presence/paths.ts";
import type { PresenceView } from "../supervisor/fleet.ts";
import type { SignInLink } from "../supervisor/messages.ts";
import type { Client } from "./client.ts";
import { command } from "./command.ts";
import { withPresence } from "./connect.ts";
import { print, printJson } from "./output.ts";
import { openInBrowser, printLink } from "./sign-in.ts";
import { refuseNesting } from "./supervise.ts";

interface Request {
  call: <Result>(action: string, input?: object) => Promise<Result>;
  id: string;
  flags: { from?: string; lines?: string; json?: boolean };
}

/** What `--json` prints, and the same in words. */
interface Outcome {
  result: unknown;
  text?: string;
}

const ACTIONS: Record<string, (request: Request) => Promise<Outcome>> = {
  async list({ call }) {
    const result = await call<{ presences: PresenceView[] }>("list");
    return {
      result,
      text: table(result.presences) || "There are no presences. Make one with `bor presence create NAME`.",
    };
  },
  create: async ({ call, id, flags }) => meantToRun(await call("create", { name: id, from: flags.from })),
  start: async ({ call, id }) => meantToRun(await call("start", { id })),
  async stop({ call, id }) {
    const result = await call<PresenceView>("stop", { id });
    return { result, text: `${result.id} is stopped.` };
  },
  async restart({ call, id }) {
    await call("stop", { id });
    return meantToRun(await call("start", { id }));
  },
  async delete({ call, id }) {
    const result = await call<{ trash: string }>("delete", { id });
    const ways = `\`bor presence restore ${id}\` brings it back. To erase it for good, with its keys, remove that folder.`;
    return { result, text: `Moved to ${result.trash}\n${ways}` };
  },
  async restore({ call, id }) {
    const result = await call<PresenceView>("restore", { id });
    return { result, text: table([result]) };
  },
  async open({ call, id, flags }) {
    const newLink = (): Promise<SignInLink> => call("link", { id });
    const result = await newLink();
    if (!flags.json) printLink(result, { hasDisplay: await openInBrowser(newLink, resolveDataDir(process.env)) });
    return { result };
  },
  async log({ call, id, flags }) {
    if (!/^\d+$/.test(flags.lines ?? "1"))
      throw new BorError("invalid", `--lines takes a number, not "${flags.lines}".`);
    const result = await call<{ lines: string[] }>("log", { id, lines: flags.lines && Number(flags.lines) });
    return { result, text: result.lines.join("\n") };
  },
};

export default command({
  help: `
Usage: bor presence COMMAND [NAME] [--json]

Manages the presences under BOR_DATA_DIR, whether or not \`bor supervise\` is running.

  create NAME [--from OTHER]   Make one, with its own port and key; --from copies another, without its secrets
  list                         Show each one's state and address
  start NAME                   Start one that is stopped, asleep or crashed
  stop NAME                    End it; nothing wakes it until it is started
  restart NAME                 Stop it and start it, as after an edit of its config
  delete NAME                  Stop it, and move its folder to presences-trash/, where it stays until you remove it
  restore NAME                 Bring it back from the trash
  open NAME                    Sign a browser in to it
  log NAME [--lines N]         Print the end of its log

Any other command reaches one through its folder: BOR_DATA_DIR=<folder>/presences/<id> bor ask …`,
  options: { from: { type: "string" }, lines: { type: "string" }, json: { type: "boolean" } },
  maxWords: 2,
  async run(flags, [name = "list", ...names]) {
    const action = own(ACTIONS, name);
    if (!action)
      throw new BorError(
        "invalid",
        `There is no "bor presence ${name}".${didYouMean(name, Object.keys(ACTIONS))} See --help.`,
      );
    if (names.length !== (name === "list" ? 0 : 1))
      throw new BorError("invalid", `bor presence ${name} takes ${name === "list" ? "no" : "one"} name. See --help.`);
    refuseNesting(resolveDataDir(process.env));
    const callWith =
      (client: Client): Request["call"] =>
      (verb, input) =>
        client.call(`bos://system/presences/${verb}`, input);
    const { result, text } = await withPresence((client) =>
      action({ call: callWith(client), id: names[0] ?? "", flags }),
    );
    if (flags.json) printJson(result);
    else if (text) print(text);
  },
});

/** It can still be stopped only if there is no supervisor. */
function meantToRun(result: PresenceView): Outcome {
  const advice = result.state === "stopped" ? "\nIt will run once `bor supervise` does." : "";
  return { result, text: table([result]) + advice };
}

function table(presences: readonly PresenceView[]): string {
  const width = presences.reduce((widest, { id }) => Math.max(widest, id.length), 0);
  const row = ({ id, state, url, cause }: PresenceView): string =>
    `${id.padEnd(width)}  ${state.padEnd(7)}  ${url ?? ""}${cause ? `\n${cause.replace(/^/gm, "    ")}` : ""}`;
  return presences.map(row).join("\n");
}
