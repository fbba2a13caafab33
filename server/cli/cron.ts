import type { Run } from "../features/cron/job.ts";
import type { JobView } from "../features/cron/views.ts";
import { BorError } from "../platform/errors.ts";
import type { Client } from "./client.ts";
import { command } from "./command.ts";
import { withPresence } from "./connect.ts";
import { print, printError, printJson, report } from "./output.ts";
import { oneLine } from "./turn-display.ts";

const LINE_LENGTH = 300;

async function list(client: Client, json: boolean | undefined): Promise<void> {
  const listing = await client.call<{ jobs: JobView[] }>("bos://schedule/cron/list");
  if (json) return printJson(listing);
  if (listing.jobs.length === 0) return print('There are no jobs. Make one with `bor ask "remind me at 9 to…"`.');
  for (const { id, name, when, status, nextRunAt, lastRun } of listing.jobs) {
    const facts = [when, nextRunAt && `next ${nextRunAt}`, lastRun && `last run ${lastRun.outcome}`];
    print(`${id}  ${status.padEnd(7)}  ${oneLine(name, LINE_LENGTH)}\n    ${facts.filter(Boolean).join("; ")}`);
  }
}

async function run(client: Client, id: string, json: boolean | undefined): Promise<number> {
  const stop = new AbortController();
  const events = client.events({ method: "GET", path: "/api/events", signal: stop.signal });
  const watching = sayWhenWaiting(events, id).catch((error: unknown) => {
    if (!stop.signal.aborted) printError(`Approvals cannot be followed: ${String(error)}`);
  });
  const record = await client.call<Run>("bos://schedule/cron/run", { id }).finally(() => stop.abort());
  await watching;
  report(
    json,
    record,
    [record.outcome, record.summary && oneLine(record.summary, LINE_LENGTH)].filter(Boolean).join(": "),
  );
  return record.outcome === "ok" || record.outcome === "silent" ? 0 : 1;
}

async function sayWhenWaiting(events: ReturnType<Client["events"]>, id: string): Promise<void> {
  for await (const { event, data } of events) {
    const { approval } = JSON.parse(data) as { approval?: { jobId?: string; summary: string } };
    if (event !== "approval" || approval?.jobId !== id) continue;
    printError(`Waiting for your answer in the inbox: ${oneLine(approval.summary, LINE_LENGTH)}`);
  }
}

export default command({
  help: `
Usage: bor cron list [--json]
       bor cron run ID [--json]

Lists the reminders and jobs, or runs one now with the rights that it has when nobody is there.
\`run\` waits for the end of the run, and exits 1 if it failed.`,
  options: { json: { type: "boolean" } },
  maxWords: 2,
  async run({ json }, [action = "list", id]) {
    if (action === "list") return await withPresence((client) => list(client, json));
    if (action !== "run") throw new BorError("invalid", "Choose list or run. See --help.");
    if (!id) throw new BorError("invalid", "Name a job. `bor cron list` shows their ids.");
    return await withPresence((client) => run(client, id, json));
  },
});
