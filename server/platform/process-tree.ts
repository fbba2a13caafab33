// Runs a program so that it and all that it starts can be ended together, and so that none of them outlives us.
// It loads node:child_process, so import it lazily.
import { type ChildProcess, type SpawnOptions, spawn } from "node:child_process";
import { launchOf } from "./batch-file.ts";
import { BorError, errnoOf, messageOf } from "./errors.ts";
import { newId } from "./ids.ts";

export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
  /** Why the program could not be started. */
  error?: BorError;
}

export interface ProcessTree {
  readonly child: ChildProcess;
  /** Resolves once the program has exited and what it left running was killed. Never rejects. */
  readonly ended: Promise<Exit>;
  /** Kills the whole tree. With `graceMs` it gets SIGTERM and that long first. */
  kill(graceMs?: number): Promise<Exit>;
}

export interface TreeOptions extends Pick<SpawnOptions, "cwd" | "stdio" | "windowsVerbatimArguments"> {
  /** The whole environment: nothing of ours is inherited. */
  env: NodeJS.ProcessEnv;
  /** The program sees to it that its tree dies with it and with us, as bubblewrap does, so it needs no watcher. */
  selfContained?: boolean;
}

const isWindows = process.platform === "win32";

/** Inherited by every descendant, so that on Linux one that left the process group is still known as ours. */
const MARK = "BOR_PROCESS_TREE";

/** Waits for its input to close, which happens even when we die by `kill -9`. $1 is the group and $2 the mark. */
const WATCHER = `read -r _
kill -s KILL -- "-$1"
for round in 1 2 3; do
  found=$(grep -lsxzF -e "$2" /proc/[0-9]*/environ)
  [ -n "$found" ] || break
  for file in $found; do file=\${file#/proc/}; kill -s KILL "\${file%/environ}"; done
done`;

export function spawnTree(program: string, args: readonly string[], options: TreeOptions): ProcessTree {
  const { env, selfContained, ...rest } = options;
  const id = newId("tree");
  const launch = launchOf(program, args, process);
  const child = spawn(launch.program, launch.args, {
    windowsVerbatimArguments: launch.isVerbatim,
    ...rest,
    env: { ...env, [MARK]: id },
    detached: !isWindows,
    windowsHide: true,
  });
  const sweep = child.pid === undefined || selfContained || isWindows ? undefined : watch(child.pid, `${MARK}=${id}`);
  // A program may exit without reading its input, and `ended` tells of that.
  child.stdin?.on("error", () => child.stdin?.destroy());
  const ended = exitOf(child, program).then(async (exit) => {
    await sweep?.();
    return exit;
  });
  return {
    child,
    ended,
    kill(graceMs) {
      signalTree(child, graceMs ? "SIGTERM" : "SIGKILL");
      if (!graceMs) return ended;
      const timer = setTimeout(() => signalTree(child, "SIGKILL"), graceMs);
      return ended.finally(() => clearTimeout(timer));
    },
  };
}

function exitOf(child: ChildProcess, program: string): Promise<Exit> {
  return new Promise((resolve) => {
    child.once("exit", (code, signal) => resolve({ code, signal }));
    child.on("error", (cause) => {
      const reason = errnoOf(cause) === "ENOENT" ? "it, or its working folder, was not found" : messageOf(cause);
      const error = new BorError("unavailable", `Could not start ${program}: ${reason}.`, { cause });
      resolve({ code: null, signal: null, error });
    });
  });
}

/** Returns a function that has the watcher do its work now. */
function watch(group: number, mark: string): () => Promise<Exit> {
  const watcher = spawn("/bin/sh", ["-c", WATCHER, "bor-watcher", String(group), mark], {
    env: { PATH: `/usr/bin:/bin:${process.env.PATH}` },
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  });
  const ended = exitOf(watcher, "/bin/sh");
  return () => {
    watcher.stdin.destroy();
    return ended;
  };
}

function signalTree(child: ChildProcess, signal: NodeJS.Signals): void {
  if (child.pid === undefined || child.exitCode !== null || child.signalCode !== null) return;
  if (isWindows) {
    const args = ["/pid", String(child.pid), "/t", "/f"];
    return void spawn("taskkill", args, { stdio: "ignore", windowsHide: true }).on("error", () => child.kill());
  }
  try {
    process.kill(-child.pid, signal);
  } catch {
    child.kill(signal); // The group is gone, or holds only what has already died.
  }
}
