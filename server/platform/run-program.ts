// Runs a program to its end, within limits. It loads node:child_process, so import it lazily.
import { basename } from "node:path";
import { BorError } from "./errors.ts";
import { type Exit, spawnTree, type TreeOptions } from "./process-tree.ts";
import { readBody } from "./read-body.ts";

export interface RunOptions extends Omit<TreeOptions, "stdio"> {
  /** Bytes, or an open descriptor. */
  input?: string | Buffer | number;
  signal?: AbortSignal;
  timeoutMs: number;
  /** For each of stdout and stderr. */
  maxBytes: number;
}

export interface RunResult extends Omit<Exit, "error"> {
  stdout: Buffer;
  stderr: string;
}

/** Runs a program to its end, whatever its exit code. Throws `unavailable`, `timeout`, `too_large` or the abort. */
export async function runProgram(program: string, args: readonly string[], options: RunOptions): Promise<RunResult> {
  const { input, signal, timeoutMs, maxBytes, ...rest } = options;
  signal?.throwIfAborted();
  const tree = spawnTree(program, args, {
    ...rest,
    stdio: [typeof input === "number" ? input : "pipe", "pipe", "pipe"],
  });
  const { stdin, stdout, stderr } = tree.child;
  const name = basename(program);
  if (typeof input !== "number") stdin?.end(input);
  const collect = async (stream: typeof stdout): Promise<Buffer> =>
    stream && tree.child.pid !== undefined
      ? await readBody(stream, maxBytes, `The output of ${name}`)
      : Buffer.alloc(0);
  const over = new AbortController();
  const interrupted = new Promise<never>((_resolve, reject) => {
    const late = (): void => reject(new BorError("timeout", `${name} did not finish in ${timeoutMs / 1000} s.`));
    const timer = setTimeout(late, timeoutMs);
    over.signal.addEventListener("abort", () => clearTimeout(timer));
    signal?.addEventListener("abort", () => reject(signal.reason), { signal: over.signal });
  });
  try {
    const finished = Promise.all([tree.ended, collect(stdout), collect(stderr)]);
    const [{ error, ...exit }, output, complaints] = await Promise.race([finished, interrupted]);
    if (error) throw error;
    return { ...exit, stdout: output, stderr: complaints.toString() };
  } finally {
    over.abort();
    await tree.kill();
    for (const stream of [stdin, stdout, stderr]) stream?.destroy();
  }
}
