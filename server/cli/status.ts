import type { Status } from "../features/system/presence.ts";
import { resolveDataDir } from "../presence/paths.ts";
import { command } from "./command.ts";
import { findGateway } from "./connect.ts";
import { print, printJson } from "./output.ts";

export default command({
  help: `
Usage: bor status [--json]

Says whether the presence of BOR_DATA_DIR is running, and where. Exits 1 when it is not.`,
  options: { json: { type: "boolean" } },
  async run({ json }) {
    const dataDir = resolveDataDir(process.env);
    const status = await (await findGateway(dataDir))?.client.call<Status>("bos://system/presence/status");
    if (json)
      printJson(
        status
          ? { running: true, port: Number(new URL(status.url ?? "").port), ...status }
          : { running: false, dataDir },
      );
    else if (!status) print(`The presence of ${dataDir} is not running. Start it with \`bor start\`.`);
    else {
      print(`${status.name} ${status.version} is running at ${status.url} (pid ${status.pid})`);
      print(`Data:  ${status.dataDir}\nModel: ${status.model ?? "none yet"}`);
      for (const warning of status.warnings) print(`Warning: ${warning}`);
    }
    return status ? 0 : 1;
  },
});
