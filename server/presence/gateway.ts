import { rmSync } from "node:fs";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import type { Host } from "../extensions/host.ts";
import { requestHandler } from "../http/handler.ts";
import { newSecret } from "../platform/ids.ts";
import { cannotListen, gatewayUrl, listening, readLastPort, saveLastPort } from "./port.ts";

export interface GatewayOptions {
  port?: number;
  /** Has the server listen in place of binding a port, as on a supervisor's socket. */
  listen?: (server: Server) => Promise<void>;
}

/** Turns a booted core into a gateway: binds the port, starts mail, schedules and channels, and writes `gateway.state`. */
export async function openGateway(host: Host, { port, listen }: GatewayOptions = {}): Promise<string> {
  const { config, secrets, lifecycle, paths, disk } = host;
  if (!secrets.get(config.apiKeyName)) secrets.set({ [config.apiKeyName]: newSecret() });

  // An upload may take as long as it needs; its headers may not.
  const server = createServer({ requestTimeout: 0, headersTimeout: 60_000 }, requestHandler(host, "network"));
  await (listen ? listen(server) : bind(server, host, port ?? config.current.gateway?.port ?? 0));
  const bound = (server.address() as AddressInfo).port;
  const url = gatewayUrl(config.address.host, bound);
  lifecycle.url = url;
  lifecycle.report("startsWithSystem", () => secrets.env.BOR_SERVICE === "1");
  lifecycle.onClose(async () => {
    rmSync(paths.at("gateway.state"), { force: true });
    server.close();
    await host.harness.close(); // Lets running turns tell their clients that they were stopped.
    server.closeAllConnections();
  });

  await host.harness.start();
  await lifecycle.start();
  disk.replace(paths.at("gateway.state"), `${JSON.stringify({ pid: process.pid, port: bound, url })}\n`);
  return url;
}

async function bind(server: Server, { config, paths, disk }: Host, port: number): Promise<void> {
  const { host } = config.address;
  const lastPort = readLastPort(paths.root);
  try {
    await listening(server.listen(port || lastPort, host)).catch((error: unknown) => {
      if (port !== 0) throw error;
      return listening(server.listen(0, host));
    });
  } catch (cause) {
    throw cannotListen(`${host}:${port}`, cause, "Choose another with --port or gateway.port.");
  }
  const bound = (server.address() as AddressInfo).port;
  if (bound !== lastPort) saveLastPort(disk, paths.root, bound);
}
