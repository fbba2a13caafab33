// A supervised presence as it lies on the disk. The folders under `presences/` are the only list there is.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { BorError, unlessMissing } from "../platform/errors.ts";
import { isObject, type JsonObject, parseJson } from "../platform/json.ts";
import { decodeText } from "../platform/text.ts";
import { readLastPort, saveLastPort } from "../presence/port.ts";
import type { Disk } from "../store/disk.ts";

const ID = /^[\p{L}\p{N}][\p{L}\p{M}\p{N}_-]{0,49}$/u;

const folded = (name: string): string => name.trim().toLowerCase().normalize().replace(/ +/g, "-");

/** The name in lower case, with a hyphen for each space. */
export function idOf(name: string): string {
  const id = folded(name);
  if (ID.test(id)) return id;
  throw new BorError(
    "invalid",
    `"${name.slice(0, 80)}" cannot name a presence. Use up to 50 letters, digits, spaces, - and _, and begin with a letter or a digit.`,
  );
}

export function presenceIds(supervisorDir: string): string[] {
  const entries = unlessMissing(() => readdirSync(join(supervisorDir, "presences"), { withFileTypes: true })) ?? [];
  return entries
    .filter((entry) => entry.isDirectory())
    .flatMap(({ name }) => (ID.test(name) && name === folded(name) ? name : []));
}

/** A JSON object from a file that may be missing or damaged. It is for the presence itself to say what is wrong. */
export function peekAt(path: string): JsonObject {
  try {
    const value = parseJson(decodeText(readFileSync(path), path), path);
    return isObject(value) ? value : {};
  } catch {
    return {};
  }
}

export class PresenceFolder {
  readonly id: string;
  readonly path: string;
  readonly #disk: Disk;

  constructor(supervisorDir: string, id: string, disk: Disk) {
    this.id = id;
    this.path = join(supervisorDir, "presences", id);
    this.#disk = disk;
  }

  /** Where its config says to listen. Port 0 leaves the choice to us. */
  get wantedAddress(): { host: string; port: number } {
    const { gateway } = peekAt(join(this.path, "config.json"));
    const { host, port }: JsonObject = isObject(gateway) ? gateway : {};
    return { host: typeof host === "string" ? host : "127.0.0.1", port: typeof port === "number" ? port : 0 };
  }

  get lastPort(): number {
    return readLastPort(this.path);
  }

  set lastPort(port: number) {
    saveLastPort(this.#disk, this.path, port);
  }

  get isStopped(): boolean {
    return existsSync(join(this.path, "stopped"));
  }

  set isStopped(isStopped: boolean) {
    if (isStopped) this.#disk.replace(join(this.path, "stopped"), "");
    else this.#disk.remove(join(this.path, "stopped"));
  }
}
