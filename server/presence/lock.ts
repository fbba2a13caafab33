// One writer per data folder. The lock is a listening socket in `run/`, which the system closes when its process
// dies, so a crash cannot leave it stuck. The same socket serves other commands.
//
// A contender publishes a socket and then looks for others. If it finds none alive it holds the lock; otherwise it
// withdraws. Of two that publish at once, at least one sees the other.
import { chmodSync, existsSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { connect, createServer, type Server, type Socket } from "node:net";
import { join } from "node:path";
import { sleep, systemClock } from "../platform/clock.ts";
import { BorError, errnoOf, unlessMissing } from "../platform/errors.ts";
import { newId, sha256 } from "../platform/ids.ts";
import { makeFolder, removeFile } from "../store/disk.ts";
import { listening } from "./port.ts";

export interface Lock {
  /** Hands over each connection, those that waited during boot first. */
  serve(accept: (socket: Socket) => void): void;
  release(): void;
}

/** macOS allows 104 bytes and Linux 108, and both cut a longer path without a word. */
const MAX_SOCKET_PATH_BYTES = 100;
const MAX_ROUNDS = 200;
const isWindows = process.platform === "win32";

/** Takes the lock, or gives `undefined` when another process holds it. */
export async function acquireLock(dataDir: string): Promise<Lock | undefined> {
  if (isWindows) return await acquirePipe(dataDir);
  const folder = join(dataDir, "run");
  makeFolder(folder);
  chmodSync(folder, 0o700);
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const lock = await contend(folder);
    if (lock) return lock;
    const holder = await connectToHolder(dataDir);
    if (holder) return void holder.destroy();
    await sleep(systemClock, 5 + Math.random() * 45);
  }
  throw new BorError("conflict", `Other processes keep contending for ${dataDir}. Try again.`);
}

/** A connection to the process that holds the folder, if one does. */
export async function connectToHolder(dataDir: string): Promise<Socket | undefined> {
  if (isWindows) return await connected(connect(pipeName(dataDir)));
  const folder = join(dataDir, "run");
  const name = unlessMissing(() => readFileSync(join(folder, "holder"), "utf8"));
  return name && existsSync(join(folder, name)) ? await dial(folder, name) : undefined;
}

async function contend(folder: string): Promise<Lock | undefined> {
  const id = newId("lock");
  const name = `${id}.sock`;
  const server = createServer({ pauseOnConnect: true });
  const lock = lockOn(server, () => removeFile(join(folder, name)));
  // It is published only once it listens, because a socket that refuses is taken for dead.
  await listening(atShortPath(folder, id, (path) => server.listen(path)));
  renameSync(join(folder, id), join(folder, name));

  for (const other of readdirSync(folder).filter((entry) => entry.endsWith(".sock") && entry !== name)) {
    const rival = await dial(folder, other);
    if (rival) {
      rival.destroy();
      lock.release();
      return undefined;
    }
    removeFile(join(folder, other));
  }
  writeFileSync(join(folder, "holder"), name);
  return lock;
}

function lockOn(server: Server, unpublish?: () => void): Lock {
  const waiting: Socket[] = [];
  let accept = (socket: Socket): void => void waiting.push(socket);
  server.on("connection", (socket) => accept(socket.on("error", () => socket.destroy())));
  return {
    serve(handler) {
      accept = (socket) => {
        handler(socket);
        socket.resume();
      };
      for (const socket of waiting.splice(0)) accept(socket);
    },
    release() {
      unpublish?.();
      server.close();
      for (const socket of waiting.splice(0)) socket.destroy();
    },
  };
}

/** Binding and connecting resolve their path at once, so a long one is reached from inside its folder. */
function atShortPath<T>(folder: string, name: string, use: (path: string) => T): T {
  const path = join(folder, name);
  if (Buffer.byteLength(path) <= MAX_SOCKET_PATH_BYTES) return use(path);
  const earlier = process.cwd();
  process.chdir(folder);
  try {
    return use(`./${name}`);
  } finally {
    process.chdir(earlier);
  }
}

function dial(folder: string, name: string): Promise<Socket | undefined> {
  return connected(atShortPath(folder, name, (path) => connect(path)));
}

function connected(socket: Socket): Promise<Socket | undefined> {
  return new Promise((resolve, reject) => {
    socket.once("connect", () => resolve(socket));
    socket.once("error", (error) =>
      ["ECONNREFUSED", "ENOENT", "ECONNRESET"].includes(errnoOf(error) ?? "") ? resolve(undefined) : reject(error),
    );
  });
}

function pipeName(dataDir: string): string {
  return `\\\\.\\pipe\\bor-${sha256(dataDir.toLowerCase())}`;
}

/** Windows gives a pipe's name to one process at a time, which is the whole lock. */
async function acquirePipe(dataDir: string): Promise<Lock | undefined> {
  const server = createServer({ pauseOnConnect: true });
  try {
    await listening(server.listen(pipeName(dataDir)));
    return lockOn(server);
  } catch (error) {
    if (errnoOf(error) === "EADDRINUSE") return undefined;
    throw error;
  }
}
