import { BorError } from "../platform/errors.ts";
import { writeBackup } from "../presence/backup/write.ts";
import { resolveDataDir } from "../presence/paths.ts";
import { command } from "./command.ts";
import { printError, report } from "./output.ts";

export default command({
  help: `
Usage: bor backup FILE [--secrets] [--json]

Writes the presence of BOR_DATA_DIR, running or not, to one .tar.gz.

  --secrets   Include keys, tokens and secrets, which are left out by default`,
  options: { secrets: { type: "boolean", default: false }, json: { type: "boolean" } },
  maxWords: 1,
  async run({ secrets, json }, [file]) {
    if (!file) throw new BorError("invalid", "Name the file to write: bor backup bor.tar.gz");
    const { files, skipped } = await writeBackup(resolveDataDir(process.env), file, { withSecrets: secrets });
    for (const cause of skipped) printError(`Left out: ${cause}`);
    const holding = secrets ? "with secrets: keep it private" : "without secrets";
    report(json, { file, files, skipped }, `Wrote ${files} files to ${file}, ${holding}.`);
    return skipped.length > 0 ? 1 : 0;
  },
});
