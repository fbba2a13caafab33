import type { AuditPage } from "../features/activity/audit-query.ts";
import type { Verdict } from "../features/activity/audit-verify.ts";
import { BorError } from "../platform/errors.ts";
import type { AuditLine } from "../store/audit.ts";
import { command } from "./command.ts";
import { withPresence } from "./connect.ts";
import { print, printJson, report } from "./output.ts";

export default command({
  help: `
Usage: bor audit verify [--json]
       bor audit tail [-n COUNT] [--turn ID] [--json]

verify   Checks the log's hash chain, and exits 1 if a line was edited, removed or moved
tail     Prints the last lines, 20 by default`,
  options: {
    json: { type: "boolean" },
    lines: { type: "string", short: "n", default: "20" },
    turn: { type: "string" },
  },
  maxWords: 1,
  async run({ json, lines, turn }, [action]) {
    if (action === "verify") {
      const verdict = await withPresence((client) => client.call<Verdict>("bos://history/audit/verify"));
      const changed = `The audit log was changed:\n${verdict.faults.join("\n")}`;
      report(json, verdict, verdict.ok ? `The audit log is whole: ${verdict.lines} lines.` : changed);
      return verdict.ok ? 0 : 1;
    }
    if (action !== "tail") throw new BorError("invalid", "Say `bor audit verify` or `bor audit tail`.");
    if (!/^\d+$/.test(lines)) throw new BorError("invalid", `-n takes a number, not "${lines}".`);
    const { entries } = await withPresence((client) =>
      client.call<AuditPage>("bos://history/audit/list", { limit: Number(lines), turnId: turn }),
    );
    entries.reverse();
    if (json) printJson({ entries });
    else for (const entry of entries) print(describe(entry));
    return 0;
  },
});

function describe({ seq, at, caller, kind, uri = "", prev: _prev, ...references }: AuditLine): string {
  const details = Object.entries(references).map(([key, value]) => `${key}=${JSON.stringify(value)}`);
  return [seq, at, caller, kind, uri, ...details].filter(Boolean).join("  ");
}
