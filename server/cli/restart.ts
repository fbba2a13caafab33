import type { Status } from "../features/system/presence.ts";
import { BorError } from "../platform/errors.ts";
import { resolveDataDir } from "../presence/paths.ts";
import { command } from "./command.ts";
import { findGateway } from "./connect.ts";
import { awaitGateway, startDetached } from "./detach.ts";
import { installedFor, mustRun } from "./service-managers.ts";
import { announce, parsePort } from "./start.ts";
import { stopPresence } from "./stop.ts";

export default command({
  help: `
Usage: bor restart [--port N]

Stops the presence if it is running, and starts it in the background: on gateway.port if that is set, and otherwise
on the same port. A supervisor comes back as a supervisor, with its default options, and a service as a service.`,
  options: { port: { type: "string" } },
  async run(flags) {
    const port = parsePort(flags.port);
    const dataDir = resolveDataDir(process.env);
    const earlier = (await findGateway())?.client;
    const status = await earlier?.call<Status>("bos://system/presence/status").finally(() => earlier.close());
    const service = status?.startsWithSystem ? installedFor(dataDir) : undefined;
    if (service && port !== undefined)
      throw new BorError("invalid", "A service takes its port from gateway.port. Set that, and leave out --port.");

    await stopPresence();
    if (service) mustRun(service.restart);
    const { client, url } = service
      ? await awaitGateway(dataDir, service.logs)
      : await startDetached(dataDir, port, status?.supervisor ? "supervise" : "start");
    await announce({ url, dataDir, mayOpen: false }, () => client.call("bos://system/auth/link"));
  },
});
