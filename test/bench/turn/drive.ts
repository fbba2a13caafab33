// What every contender is started and spoken to with.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { request } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { onCleanup } from "../../support/cleanup.ts";
import { cleanEnv } from "../../support/cli.ts";
import { familyOf, unlessGone } from "../../support/processes.ts";
import { startServer } from "../../support/server.ts";
import { rssMiB } from "../rss.ts";

/** Runs a program in a scratch home until `stop`, which ends it with all that it started. */
export function launch([program, ...args], { home, env }) {
  const child = spawn(program, args, { cwd: home, env: cleanEnv({ HOME: home, ...env }), detached: true });
  let errors = "";
  child.stderr.on("data", (text) => (errors = (errors + text).slice(-2000)));
  const closed = once(child, "exit");
  const failed = closed.then(() => Promise.reject(new Error(`${program} ${args[0]} ended: ${errors}`)));
  failed.catch(() => undefined);
  function signal(name) {
    if (child.exitCode !== null || child.signalCode !== null) return;
    for (const pid of familyOf(child.pid)) unlessGone(() => process.kill(pid, name));
  }
  async function stop() {
    kill();
    await closed;
  }
  // A paused process would outlive a run that crashed.
  const kill = () => signal("SIGKILL");
  process.once("exit", kill);
  child.once("exit", () => process.off("exit", kill));
  onCleanup(stop);
  return {
    child,
    failed,
    signal,
    stop,
    rssMiB: () => familyOf(child.pid).reduce((sum, pid) => sum + (unlessGone(() => rssMiB(pid)) ?? 0), 0),
  };
}

export async function printedUrl({ child, failed }) {
  const [line] = await Promise.race([once(child.stdout, "data"), failed]);
  return String(line).match(/http:\/\/[\d.:]+/)[0];
}

export async function freePort() {
  const { port, close } = await startServer();
  close();
  return port;
}

/** Resolves with the whole reply. `onText` gets each chunk as it arrives. */
export function send(url, { body, headers, onText, signal } = {}) {
  return new Promise((resolve, reject) => {
    const options = {
      method: body ? "POST" : "GET",
      headers: { "content-type": "application/json", ...headers },
      signal,
    };
    request(url, options, (response) => {
      let text = "";
      response.setEncoding("utf8").on("data", (chunk) => {
        onText?.(chunk);
        text += chunk;
      });
      response.on("error", reject);
      response.on("end", () =>
        response.statusCode < 300 ? resolve(text) : reject(new Error(`${response.statusCode} from ${url}: ${text}`)),
      );
    })
      .on("error", reject)
      .end(body && JSON.stringify(body));
  });
}

export async function untilAnswers(url, { child, failed }) {
  child.stdout.resume();
  const answers = () =>
    send(url, { signal: AbortSignal.timeout(1000) }).then(
      () => true,
      () => false,
    );
  while (!(await Promise.race([answers(), failed]))) await sleep(10);
}

/** The JSON objects in a stream of SSE frames or JSON lines. */
export function objectsIn(text) {
  return text
    .split("\n")
    .flatMap((line) => (/^(data: ?)?\{/.test(line) ? [JSON.parse(line.slice(line.indexOf("{")))] : []));
}

export const openAiText = (stream) =>
  objectsIn(stream)
    .map(({ choices }) => choices?.[0]?.delta?.content ?? "")
    .join("");
