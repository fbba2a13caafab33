import { existsSync } from "node:fs";
import { join, resolve, sep } from "node:path";
import { BorError } from "../platform/errors.ts";
import { packageRoot } from "../platform/package-root.ts";

export interface Paths {
  /** The data folder. */
  readonly root: string;
  /** BOR Home, the model's working folder. */
  readonly home: string;
  /** A path inside the data folder. */
  at(...parts: string[]): string;
}

const isInNodeModules = (path: string): boolean => path.split(sep).includes("node_modules");

export function isCheckout(): boolean {
  return !isInNodeModules(packageRoot) && existsSync(join(packageRoot, "server/main.ts"));
}

export function resolveDataDir(env: NodeJS.ProcessEnv): string {
  const home = (): string => process.getBuiltinModule("node:os").homedir();
  const named = env.BOR_DATA_DIR?.replace(/^~(?=\/|$)/, home);
  const root = resolve(named || (isCheckout() ? join(packageRoot, "os-data") : join(home(), ".bor")));
  if (isInNodeModules(root)) {
    throw new BorError(
      "invalid",
      `The data folder ${root} is inside node_modules, where an upgrade would erase it. Set BOR_DATA_DIR to another place.`,
    );
  }
  return root;
}

export function pathsFor(root: string): Paths {
  return { root, home: join(root, "files"), at: (...parts) => join(root, ...parts) };
}

/** Where the output goes of a presence that runs in the background. */
export function presenceLogIn(dataDir: string): string {
  return join(dataDir, "logs", "presence.log");
}
