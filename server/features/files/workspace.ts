// Which root a path belongs to, and whether the caller may be there. What is then done goes through that `Root`.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import type { CallContext } from "../../bus/service.ts";
import type { Host } from "../../extensions/host.ts";
import { BorError } from "../../platform/errors.ts";
import { packageRoot } from "../../platform/package-root.ts";
import { toPathError } from "../../platform/path-errors.ts";
import { followLinks, isInside, type Place, Root } from "../../platform/root.ts";
import { supervisorOf } from "../../platform/supervision.ts";
import { grantedFolders } from "./grant-keys.ts";
import { isInDataFolder, isInGitFolder } from "./protected.ts";
import type { GrantedFolder } from "./types.ts";

export interface Located extends Place {
  absolute: string;
  /** As callers name it: relative in BOR Home, and absolute elsewhere. */
  shown: string;
  writable: boolean;
}

export type Asker = Pick<CallContext, "caller" | "turn">;

interface LocateOptions {
  write?: boolean;
  /** Means a link itself, and not what it leads to. */
  keepLink?: boolean;
}

const TILDE = /^~(?=\/|$)/;

export function expandHome(path: string): string {
  return path.replace(TILDE, homedir);
}

export class Workspace {
  readonly host: Host;
  readonly home: Root;
  /** Out of reach even inside a granted folder. BOR Home and the skills lie in one, and are the exceptions. */
  readonly hidden: readonly string[];
  /** Anyone may read here, since a skill's text names its own files. */
  readonly #skills: string;

  constructor(host: Host) {
    const { paths, config } = host;
    this.host = host;
    this.home = Root.at(paths.home);
    this.#skills = followLinks(paths.at("skills"));
    const supervisor = supervisorOf(paths.root) ?? [];
    const ownFiles = ["config.json", "secrets.json", config.current.envFile ?? ".env"].map((name) =>
      resolve(paths.root, name),
    );
    this.hidden = [paths.root, packageRoot, join(homedir(), ".bor"), supervisor, ownFiles].flat().map(followLinks);
  }

  isHidden(absolute: string): boolean {
    if (isInside(absolute, this.home.path) || isInside(absolute, this.#skills)) return false;
    return this.hidden.some((hidden) => isInside(absolute, hidden)) || isInDataFolder(absolute);
  }

  /** The owner grants folders to the model, and not to MCP clients. */
  foldersFor({ caller }: Asker): GrantedFolder[] {
    return caller.kind === "mcp" || caller.kind === "surface" ? [] : grantedFolders(this.host.grants);
  }

  locate(given: string, asker: Asker, { write, keepLink }: LocateOptions = {}): Located {
    const absolute = this.#follow(given, keepLink);
    if (isInside(absolute, this.home.path)) {
      const path = this.home.relative(absolute);
      return { root: this.home, path, absolute, shown: this.show(this.home, path), writable: true };
    }
    const named = `"${given.slice(0, 300)}"`;
    const isSkill = isInside(absolute, this.#skills);
    const folder = isSkill
      ? { path: this.#skills, writable: false }
      : this.foldersFor(asker).findLast(({ path }) => isInside(absolute, path));
    if (!folder) {
      throw new BorError(
        "denied",
        `${named} leads outside BOR Home. Paths are relative to BOR Home; another folder needs the owner's grant, which request_folder asks for.`,
      );
    }
    if (this.isHidden(absolute)) throw new BorError("denied", `${named} is part of BOR's own code or data.`);
    const writable = folder.writable && !isInGitFolder(absolute);
    if (write && !writable) {
      const why = folder.writable ? "inside .git; use git to change it" : `in ${folder.path}, which is read-only`;
      throw new BorError("denied", `${named} is ${why}.`);
    }
    const root = new Root(folder.path);
    return { root, path: root.relative(absolute), absolute, shown: absolute, writable };
  }

  /** Where a file is to be written. */
  locateNewFile(given: string, asker: Asker): Located {
    if (given.endsWith("/")) throw new BorError("invalid", `"${given}" names a folder. Add the file's name.`);
    return this.locate(given, asker, { write: true });
  }

  /** How callers name a path of a root. A folder named `~`, which a quoted `mkdir` makes, is not the user's home. */
  show(root: Root, path: string): string {
    return root === this.home ? path.replace(TILDE, "./~") : root.absolute(path);
  }

  /** Makes a change so that undo can take it back, and tells whoever shows files. */
  async change<T>({ turn }: Asker, places: readonly Located[], work: () => T | Promise<T>): Promise<T> {
    const { checkpoints, disk, events } = this.host;
    const paths = places.map(({ absolute }) => absolute);
    const result = await checkpoints.around(turn, paths, work);
    for (const path of paths) disk.flushSoon(path);
    events.emit({ type: "files", paths: places.map(({ shown }) => shown) });
    return result;
  }

  #follow(given: string, keepLink?: boolean): string {
    if (given.includes("\0")) throw new BorError("invalid", "A path cannot hold a NUL character.");
    const variable = /^\$\{?(TMPDIR|HOME)\}?(?=\/)/.exec(given)?.[0];
    if (variable && !existsSync(join(this.home.path, variable))) {
      throw new BorError(
        "invalid",
        "File tools expand no variables, and cannot reach a command's $TMPDIR. Give a path relative to BOR Home.",
      );
    }
    const path = spelledAsStored(resolve(this.home.path, expandHome(given)));
    try {
      return keepLink ? join(followLinks(dirname(path)), basename(path)) : followLinks(path);
    } catch (error) {
      throw toPathError(error, given);
    }
  }
}

/** A Mac saves "é" as two code points and a keyboard types it as one. Either spelling finds the file. */
function spelledAsStored(path: string): string {
  if (path.normalize("NFC") === path.normalize("NFD") || existsSync(path)) return path;
  const [folder, name] = [spelledAsStored(dirname(path)), basename(path)];
  const spellings = [name, name.normalize("NFC"), name.normalize("NFD")].map((spelling) => join(folder, spelling));
  return spellings.find(existsSync) ?? join(folder, name);
}
