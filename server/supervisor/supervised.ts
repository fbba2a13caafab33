// The presence's side: it serves on the supervisor's socket, answers its orders, and exits when it has been idle.
//
// No request is lost in falling asleep, because every connection holds the presence awake, and the listener is closed
// in the same tick that finds nothing holding it. What arrives later waits in the backlog for the supervisor.
import type { SendHandle } from "node:child_process";
import type { Server } from "node:http";
import type { Socket } from "node:net";
import { OWNER } from "../bus/caller.ts";
import type { Host } from "../extensions/host.ts";
import { messageOf } from "../platform/errors.ts";
import { openGateway } from "../presence/gateway.ts";
import { listening } from "../presence/port.ts";
import type { Listener, Order, Report, SignInLink, WakeReason } from "./messages.ts";
import { leaveSleepNote } from "./sleep-note.ts";

const DEFAULT_IDLE_SECONDS = 600;
/** Woken for a job, it leaves soon after, or a thousand jobs at one hour would leave a thousand processes. */
const LINGER_AFTER_WORK_MS = 250;
/** With a job this near, it would be woken before it had gone. */
const TOO_SHORT_A_SLEEP_MS = 1000;
/** A sign-in code lives in memory, so the browser gets this long to bring it. */
const AWAIT_BROWSER_MS = 60_000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

function report(message: Report, handle?: Listener): void {
  // If the supervisor is gone, `disconnect` ends us.
  process.send?.(message, handle as SendHandle, {}, () => undefined);
}

export async function serveSupervised(host: Host): Promise<void> {
  const { lifecycle } = host;
  process.once("disconnect", () => lifecycle.requestStop());
  const [{ reason }, listener] = await new Promise<[{ reason: WakeReason }, Listener]>((resolve) =>
    process.once("message", (order: { reason: WakeReason }, handle) => resolve([order, handle as Listener])),
  );
  const endHandover = lifecycle.hold();
  await openGateway(host, {
    async listen(server) {
      const expectVisit = sleepWhenIdle(host, server, reason);
      process.on("message", (order: Order, socket) => {
        if (order.type === "handed_over") endHandover();
        else if (order.type === "expect_visit") expectVisit();
        else obey(order, { host, server, socket: socket as Socket | undefined });
      });
      await listening(server.listen(listener));
    },
  });
  leaveNoteAtClose(host);
  report({ type: "awake" }, listener);
}

/** What a stop cuts short, such as a channel, is taken up as soon as there is a supervisor again. */
function leaveNoteAtClose({ lifecycle, disk, paths, jobs }: Host): void {
  let wasBusy = !lifecycle.isIdle;
  // A hold may be let go as soon as the stop is asked for, which is before the note is written.
  lifecycle.onIdleChange((isIdle) => {
    if (!lifecycle.stopSignal.aborted) wasBusy = !isIdle;
  });
  lifecycle.onClose(() => leaveSleepNote(disk, paths.root, wasBusy ? 0 : jobs.nextDueAtMs()));
}

function obey(order: Order, { host, server, socket }: { host: Host; server: Server; socket?: Socket }): void {
  const { lifecycle, bus, clock } = host;
  if (order.type === "connection" && socket) {
    socket.allowHalfOpen = true;
    server.emit("connection", socket.setNoDelay());
  } else if (order.type === "ping" && !lifecycle.stopSignal.aborted) report({ type: "pong" });
  else if (order.type === "stop") lifecycle.requestStop();
  else if (order.type === "link" && !lifecycle.stopSignal.aborted) {
    clock.after(AWAIT_BROWSER_MS, lifecycle.hold());
    bus.call("bos://system/auth/link", {}, { caller: OWNER }).then(
      (link) => report({ type: "link", link: link as SignInLink }),
      (error: unknown) => report({ type: "link", link: { error: messageOf(error) } }),
    );
  }
}

/** Returns a function that tells it of a visit, and starts the wait anew. */
function sleepWhenIdle({ lifecycle, config, clock, jobs }: Host, server: Server, reason: WakeReason): () => void {
  let wasVisited = reason === "visit";
  let cancel: (() => void) | undefined;
  const idleMs = (): number => (config.current.gateway?.idleSeconds ?? DEFAULT_IDLE_SECONDS) * 1000;

  function fallAsleep(): void {
    if ((jobs.nextDueAtMs() ?? Infinity) < clock.now() + TOO_SHORT_A_SLEEP_MS) {
      cancel = clock.after(TOO_SHORT_A_SLEEP_MS, fallAsleep);
      return;
    }
    server.close();
    lifecycle.requestStop();
  }

  server.on("connection", (socket: Socket) => {
    wasVisited = true;
    socket.once("close", lifecycle.hold());
  });
  // Closing a kept connection could cross a request on its way. Where keeping one would outlast the wait, none is kept.
  server.prependListener("request", (_request, response) => {
    if (idleMs() <= server.keepAliveTimeout) response.setHeader("connection", "close");
  });
  lifecycle.onIdleChange((isIdle) => {
    cancel?.();
    if (isIdle)
      cancel = clock.after(Math.min(idleMs(), wasVisited ? LONGEST_TIMER_MS : LINGER_AFTER_WORK_MS), fallAsleep);
  });
  return () => {
    wasVisited = true;
    lifecycle.hold()();
  };
}
