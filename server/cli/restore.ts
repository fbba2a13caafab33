import { BorError } from "../platform/errors.ts";
import { restoreBackup } from "../presence/backup/restore.ts";
import { resolveDataDir } from "../presence/paths.ts";
import { command } from "./command.ts";
import { report } from "./output.ts";

export default command({
  help: `
Usage: bor restore FILE [--replace] [--json]

Unpacks a backup into BOR_DATA_DIR, which must be empty and not in use.

  --replace   Move what the folder holds into its subfolder replaced/ first`,
  options: { replace: { type: "boolean", default: false }, json: { type: "boolean" } },
  maxWords: 1,
  async run({ replace, json }, [file]) {
    if (!file) throw new BorError("invalid", "Name the backup: bor restore bor.tar.gz");
    const dataDir = resolveDataDir(process.env);
    const { files, movedTo } = await restoreBackup(file, dataDir, { replace });
    const earlier = movedTo ? ` What was there is now in ${movedTo}, until you remove that folder.` : "";
    report(json, { dataDir, files, movedTo }, `Restored ${files} files to ${dataDir}.${earlier}`);
  },
});
