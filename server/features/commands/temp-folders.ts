// The sandboxes' private temp folders, under `tmp/` in the data folder. They last until the presence stops.
import { realpathSync } from "node:fs";
import { join } from "node:path";
import type { Host } from "../../extensions/host.ts";
import { BorError } from "../../platform/errors.ts";
import { findProgram } from "../../platform/find-program.ts";
import { runProgram } from "../../platform/run-program.ts";
import { Root } from "../../platform/root.ts";
import { removeTree } from "../../platform/tree.ts";
import { makeFolder } from "../../store/disk.ts";
import { hostEnvironment } from "./environment.ts";

export class TempFolders {
  readonly #host: Host;
  readonly #emptied: Promise<void>;
  #gitConfig: Promise<string> | undefined;

  constructor(host: Host) {
    this.#host = host;
    this.#emptied = this.remove();
  }

  /** The real path of a temp folder, with the sandbox's `home` in it. */
  async open(name: string): Promise<string> {
    await this.#emptied;
    const gitConfig = await (this.#gitConfig ??= this.#gitIdentity());
    const path = this.#host.paths.at("tmp", name);
    makeFolder(path);
    const root = new Root(realpathSync.native(path));
    try {
      if (!root.stat("home/.gitconfig")) root.write("home/.gitconfig", gitConfig);
    } catch (error) {
      // A command has put something else in the place of its home, which harms only later commands.
      if (!(error instanceof BorError)) throw error;
    }
    return root.path;
  }

  /** Removes one or all. No command may be running in them. */
  async remove(name = ""): Promise<void> {
    const { paths, log } = this.#host;
    await removeTree({ root: Root.at(paths.root), path: join("tmp", name) }).catch((error: unknown) =>
      log.warn("A temp folder of commands could not be removed", error),
    );
  }

  /** Only the name and address are taken from the user's git config, which may also hold credentials. */
  async #gitIdentity(): Promise<string> {
    const { secrets, log } = this.#host;
    const git = findProgram(["git"], secrets.env);
    if (!git) return "";
    const args = ["config", "--null", "--get-regexp", "^(user\\.(name|email)|init\\.defaultbranch)$"];
    const options = {
      env: hostEnvironment(secrets.env),
      cwd: "/",
      timeoutMs: 10_000,
      maxBytes: 65_536,
      selfContained: true,
    };
    try {
      const { stdout } = await runProgram(git, args, options);
      const settings = [...stdout.toString().matchAll(/(\w+)\.(\w+)\n([^\0]*)\0/g)];
      return settings.map(([, section, key, value]) => `[${section}]\n\t${key} = ${JSON.stringify(value)}\n`).join("");
    } catch (error) {
      log.warn("Your name could not be read from git's config", error);
      return "";
    }
  }
}
