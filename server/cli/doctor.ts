import { command } from "./command.ts";
import { examine } from "./doctor-checks.ts";
import { print, printJson } from "./output.ts";

const MARKS = { ok: "ok  ", warning: "warn", failed: "FAIL", skipped: "skip" };

export default command({
  help: `
Usage: bor doctor [--json]

Checks Node, the data folder, the config, the provider, the sandbox and the browser, and gives the fix for each
finding. It asks the provider for its list of models, which costs nothing. Exits 1 when a check fails; a warning
means that BOR works with less.`,
  options: { json: { type: "boolean" } },
  async run({ json }) {
    const checks = await examine(process.env);
    const ok = checks.every(({ status }) => status !== "failed");
    if (json) printJson({ ok, checks });
    for (const { name, status, detail, fix } of json ? [] : checks) {
      print(`${MARKS[status]}  ${name.padEnd(13)}${detail}`);
      if (fix) print(`Fix: ${fix}`.replace(/^/gm, " ".repeat(19)));
    }
    return ok ? 0 : 1;
  },
});
