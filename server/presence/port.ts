// A presence's port, whether the presence binds it or a supervisor does.
import { readFileSync } from "node:fs";
import type { Server } from "node:net";
import { join } from "node:path";
import { isWildcard } from "../http/origin-check.ts";
import { BorError, errnoOf, messageOf, unlessMissing } from "../platform/errors.ts";
import type { Disk } from "../store/disk.ts";

const lastPortFile = (dataDir: string): string => join(dataDir, "run", "port");

/** A browser keeps its sign-in for one origin, so the last port is tried first. Gives 0 when there was none. */
export function readLastPort(dataDir: string): number {
  return Number(unlessMissing(() => readFileSync(lastPortFile(dataDir), "utf8"))) || 0;
}

export function saveLastPort(disk: Disk, dataDir: string, port: number): void {
  disk.replace(lastPortFile(dataDir), String(port));
}

export function listening(server: Server): Promise<void> {
  return new Promise((resolve, reject) => server.once("listening", resolve).once("error", reject));
}

export function cannotListen(address: string, cause: unknown, advice: string): BorError {
  const reason = errnoOf(cause) === "EADDRINUSE" ? "the port is in use" : messageOf(cause);
  return new BorError("conflict", `Cannot listen on ${address}: ${reason}. ${advice}`, { cause });
}

export function gatewayUrl(host: string, port: number): string {
  const name = isWildcard(host) ? "127.0.0.1" : host;
  return `http://${name.includes(":") ? `[${name}]` : name}:${port}`;
}
