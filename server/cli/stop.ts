import { resolveDataDir } from "../presence/paths.ts";
import { command } from "./command.ts";
import { findGateway } from "./connect.ts";
import { print } from "./output.ts";
import { refuseIfSupervised } from "./presence-wake.ts";

/** Resolves once the presence has flushed and given up its folder. Gives whether one was running. */
export async function stopPresence(): Promise<boolean> {
  await refuseIfSupervised(resolveDataDir(process.env));
  const gateway = await findGateway();
  await gateway?.client.call("bos://system/presence/stop");
  await gateway?.client.closed;
  return gateway !== undefined;
}

export default command({
  help: `
Usage: bor stop

Ends the presence of BOR_DATA_DIR. Running turns are stopped, and everything is flushed to the disk.`,
  options: {},
  run: async () => print((await stopPresence()) ? "Stopped." : "The presence is not running."),
});
