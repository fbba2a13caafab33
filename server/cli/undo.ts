import { describeUndo } from "../features/activity/describe-undo.ts";
import type { UndoResult } from "../features/activity/outcome.ts";
import { command } from "./command.ts";
import { withPresence } from "./connect.ts";
import { print, report } from "./output.ts";
import { confirm } from "./question.ts";

export default command({
  help: `
Usage: bor undo [TURN] [--preview] [--yes] [--json]

Takes back what a turn, a job's run or an earlier undo changed; by default the last turn that changed something.
Later work is left alone. On a terminal it shows what it would do, and asks.

  --preview   Change nothing
  --yes       Do not ask`,
  options: { preview: { type: "boolean" }, yes: { type: "boolean", short: "y" }, json: { type: "boolean" } },
  maxWords: 1,
  run: ({ preview: isPreview, yes, json }, [id]) =>
    withPresence(async (client) => {
      const plan = await client.call<UndoResult>("bos://history/turns/preview", { id });
      if (isPreview) return report(json, plan, describeUndo(plan, { isPreview }));
      if (process.stdin.isTTY && !yes && !json && plan.restored.length > 0) {
        print(describeUndo(plan, { isPreview: true }));
        if (!(await confirm("Undo?"))) return 1;
      }
      const result = await client.call<UndoResult>("bos://history/turns/undo", { id: plan.turnId });
      const wayBack = result.undoId ? `\n\nTo take this back: bor undo ${result.undoId}` : "";
      return report(json, result, describeUndo(result) + wayBack);
    }),
});
