// Starts commands and keeps track of them. What a command can touch is decided by the sandbox, and not here.
import { setMaxListeners } from "node:events";
import { rmSync } from "node:fs";
import { SYSTEM } from "../../bus/caller.ts";
import type { CallContext, Need } from "../../bus/service.ts";
import type { Host } from "../../extensions/host.ts";
import { BorError } from "../../platform/errors.ts";
import { didYouMean } from "../../platform/nearest.ts";
import type { Probed } from "../../platform/sandbox/probe.ts";
import type { GrantedFolder, Reach } from "../files/types.ts";
import { mustAsk, needFor } from "./consent.ts";
import { Run } from "./run.ts";
import { type Setting, Shells } from "./shells.ts";
import type { CommandInput, CommandResult, CommandSettings, RunInfo } from "./types.ts";
import { judgeCommand } from "./validator/rules.ts";
import { waitFor } from "./waiting.ts";

const MAX_RUNNING = 16;
const MAX_FINISHED = 30;
/** Linux takes no single argument over 128 KB. */
const MAX_COMMAND_BYTES = 100_000;

export class Commands {
  readonly #host: Host;
  readonly #settings: CommandSettings;
  readonly #probe: () => Promise<Probed>;
  readonly #shells: Shells;
  readonly #runs = new Map<string, Run>();
  /** The folder that each call's approval named. */
  readonly #approvedFolders = new WeakMap<CommandInput, string>();

  constructor(host: Host, settings: CommandSettings, probe: () => Promise<Probed>) {
    this.#host = host;
    this.#settings = settings;
    this.#probe = probe;
    this.#shells = new Shells(host, settings.toolchains);
    rmSync(host.paths.at("commands"), { recursive: true, force: true });
    const check = (): void => {
      this.#stopWhereRevoked().catch((error: unknown) => host.log.warn("Commands could not be checked", error));
    };
    // Not at once: a folder that becomes writable loses one grant just before it gains the other.
    host.events.on("grants", () => queueMicrotask(check));
  }

  async needs(input: CommandInput, context: CallContext): Promise<Need[]> {
    const hasSandbox = (await this.#probe()).status.available;
    if (!mustAsk(input, hasSandbox)) return [];
    // Nobody is asked about a command that would be refused anyway.
    this.#check(input);
    const { cwd, home } = await reachFrom(input, context);
    this.#approvedFolders.set(input, cwd);
    return [needFor(input, { cwd, home, hasSandbox })];
  }

  async execute(input: CommandInput, context: CallContext): Promise<CommandResult> {
    const secrets = this.#check(input);
    const { sandbox } = await this.#probe();
    const reach = await reachFrom(input, context);
    if ((this.#approvedFolders.get(input) ?? reach.cwd) !== reach.cwd) {
      throw new BorError("conflict", "The working folder changed after it was approved, so the command did not run.");
    }
    const setting = { sandbox: input.host ? undefined : sandbox, reach, network: input.network === true, secrets };
    const run = await this.#start(input, setting, context);
    // With a timeout the caller has said how long it will wait.
    const patienceMs = input.timeout_seconds === undefined ? this.#settings.handBackSeconds * 1000 : undefined;
    if (!input.background) await waitFor(this.#host.clock, { run, timeoutMs: patienceMs });
    run.detach();
    // A job's run that is one call ends with it.
    if (context.turn && !context.turn.chatId) await this.#host.checkpoints.leaveRunning(context.turn.id);
    return run.result();
  }

  list(): RunInfo[] {
    return [...this.#runs.values()].map(({ info }) => ({ ...info })).reverse();
  }

  /** Looking at a run that has the network marks the turn, as its result did. */
  find(id: string, { turn }: CallContext): Run {
    const run = this.#runs.get(id);
    if (!run) throw new BorError("not_found", `There is no command "${id}". A restart ends and forgets all of them.`);
    if (run.isOutside && turn) turn.hasReadOutside = true;
    return run;
  }

  async close(): Promise<void> {
    await Promise.all([...this.#runs.values()].map((run) => run.stop()));
    await this.#shells.close();
  }

  /** Throws unless the command may run, and gives its secrets by name. */
  #check({ command, secrets = [] }: CommandInput): Record<string, string> {
    if (command.includes("\0")) throw new BorError("invalid", "A command cannot hold a NUL character.");
    if (Buffer.byteLength(command) > MAX_COMMAND_BYTES) {
      throw new BorError("too_large", "A command is at most 100 KB. Write it to a file with write_file, and run that.");
    }
    const { reason } = judgeCommand(command);
    if (reason) throw new BorError("denied", reason);
    const { vault } = this.#host;
    const valueOf = (name: string): string => {
      const value = vault.get(name)?.value;
      if (value !== undefined) return value;
      const hint = didYouMean(
        name,
        vault.list().map((entry) => entry.name),
      );
      throw new BorError("not_found", `There is no secret "${name}".${hint} The owner adds one in Settings.`);
    };
    return Object.fromEntries(secrets.map((name) => [name, valueOf(name)]));
  }

  async #start(input: CommandInput, setting: Setting, context: CallContext): Promise<Run> {
    const host = this.#host;
    const { reach } = setting;
    const writable = reach.folders.filter((folder) => folder.writable).map(({ path }) => path);
    const finish = await host.checkpoints.open(context.turn, {
      folders: [reach.home, ...writable],
      except: reach.hidden,
    });
    const lease = await this.#shells.lease(setting).catch(async (error: unknown) => {
      await finish();
      throw error;
    });
    const afterwards = async (): Promise<void> => {
      await finish();
      host.events.emit({ type: "files" });
    };
    try {
      this.#admit(input, setting, context);
    } catch (error) {
      await lease.release();
      await finish();
      throw error;
    }
    const run = new Run({ host, command: input.command, setting, lease, context, afterwards });
    this.#runs.set(run.info.id, run);
    this.#supervise(run, input, context);
    // A grant may have been taken back while the checkpoint was made.
    if (reach.folders.length > 0) await this.#stopWhereRevoked();
    return run;
  }

  /** The last checks and records, with no wait between them and the start. */
  #admit({ command }: CommandInput, { sandbox, network }: Setting, context: CallContext): void {
    context.signal.throwIfAborted();
    this.#host.lifecycle.stopSignal.throwIfAborted();
    const finished = [...this.#runs.values()].filter(({ info }) => info.state !== "running");
    if (this.#runs.size - finished.length >= MAX_RUNNING) {
      throw new BorError("rate_limited", `${MAX_RUNNING} commands are already running. Stop one first.`);
    }
    for (const { info, output } of finished.slice(0, -MAX_FINISHED)) {
      output.discard();
      this.#runs.delete(info.id);
    }
    if (sandbox && !network) return;
    const shown = this.#host.secrets.redactor.text(command).slice(0, 200);
    context.irreversible(`What \`${shown}\` did ${sandbox ? "over the network" : "outside the sandbox"}`);
    if (context.turn) context.turn.hasReadOutside = true;
  }

  #supervise(run: Run, { timeout_seconds: seconds }: CommandInput, { signal }: CallContext): void {
    const { clock, lifecycle } = this.#host;
    const stop = (): void => void run.stop();
    const cancelTimeout =
      seconds === undefined ? undefined : clock.after(seconds * 1000, () => void run.stop("timed_out"));
    // A presence that a single `bor ask` booted does not wait for background commands; it ends them.
    const release = lifecycle.url ? lifecycle.hold() : undefined;
    setMaxListeners(0, signal);
    signal.addEventListener("abort", stop);
    void run.done.then(() => {
      signal.removeEventListener("abort", stop);
      cancelTimeout?.();
      release?.();
    });
  }

  /** A mount cannot be taken out of a running sandbox, so the command goes with the grant. */
  async #stopWhereRevoked(): Promise<void> {
    const listed = await this.#host.bus.call("bos://files/folders/list", {}, { caller: SYSTEM });
    const { folders } = listed as { folders: GrantedFolder[] };
    const isHeld = ({ path, writable }: GrantedFolder): boolean =>
      folders.some((held) => held.path === path && (held.writable || !writable));
    const revoked = [...this.#runs.values()].filter((run) => run.info.sandboxed && !run.folders.every(isHeld));
    await Promise.all(revoked.map((run) => run.stop()));
  }
}

async function reachFrom({ cwd = "" }: CommandInput, context: CallContext): Promise<Reach> {
  return (await context.callAsSystem("bos://files/folders/reach", { cwd })) as Reach;
}
