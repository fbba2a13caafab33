import { parser } from "../../bus/schema-check.ts";
import type { Kernel } from "../../extensions/host.ts";
import { BorError } from "../../platform/errors.ts";
import { AppendLog } from "../../store/append-log.ts";
import { KeyedLog } from "../../store/keyed-log.ts";
import { type Job, type JobState, jobSchema, type Run, runSchema } from "./job.ts";
import { jobsFile } from "./wake-note.ts";

declare module "../../bus/events.ts" {
  interface PresenceEventMap {
    /** A job was made, changed or deleted, or a run of it began or ended. */
    job: { id: string; deleted?: boolean };
  }
}

const KEPT_RUNS = 100;

export class JobStore {
  readonly #kernel: Kernel;
  readonly #log: KeyedLog<Job>;

  constructor(kernel: Kernel) {
    this.#kernel = kernel;
    this.#log = new KeyedLog(kernel.disk, jobsFile(kernel), parser(jobSchema));
  }

  /** The same map until the file is changed by hand. */
  get records(): ReadonlyMap<string, Job> {
    return this.#log.records;
  }

  async preload(): Promise<void> {
    await this.#log.preload();
  }

  list(): Job[] {
    return [...this.records.values()];
  }

  find(id: string): Job | undefined {
    return this.records.get(id);
  }

  get(id: string): Job {
    const job = this.find(id);
    if (!job) throw noSuchJob(id);
    return job;
  }

  put(job: Job): void {
    this.#log.put(job);
    this.#kernel.events.emit({ type: "job", id: job.id });
  }

  /** Does nothing to a job that was deleted meanwhile. */
  setState(id: string, change: JobState): void {
    const job = this.find(id);
    if (job) this.put({ ...job, state: { ...job.state, ...change } });
  }

  remove(...ids: string[]): void {
    this.#log.remove(...ids);
    for (const id of ids) {
      this.#kernel.disk.remove(this.#runLog(id).path);
      this.#kernel.events.emit({ type: "job", id, deleted: true });
    }
  }

  /** Newest first. */
  runs(id: string): Run[] {
    return this.#runLog(id).readAll().slice(-KEPT_RUNS).reverse();
  }

  /** Adds to the job's runs and changes its state. Gives the old runs that made room. */
  record(id: string, run: Run, change: JobState = {}): Run[] {
    const job = this.find(id);
    if (!job) return [];
    const log = this.#runLog(id);
    const recordedRuns = (job.state.recordedRuns ?? 0) + 1;
    log.append(run);
    this.setState(id, { ...change, recordedRuns });
    if (recordedRuns % KEPT_RUNS !== 0) return [];
    const dropped = log.readAll();
    const kept = dropped.splice(-KEPT_RUNS);
    log.replace(kept);
    return dropped;
  }

  #runLog(id: string): AppendLog<Run> {
    return new AppendLog(this.#kernel.disk, this.#kernel.paths.at("cron", "runs", `${id}.jsonl`), parser(runSchema));
  }
}

export function noSuchJob(id: string): BorError {
  return new BorError("not_found", `There is no job ${id}. List the jobs to see their ids.`);
}
