// Making, changing and deleting jobs, on behalf of the owner, the model or a surface.
import { isDeepStrictEqual } from "node:util";
import { SYSTEM } from "../../bus/caller.ts";
import { parseStored } from "../../bus/schema-check.ts";
import type { CallContext, Caller } from "../../bus/service.ts";
import type { Host } from "../../extensions/host.ts";
import { isoNow } from "../../platform/clock.ts";
import { BorError } from "../../platform/errors.ts";
import { newId } from "../../platform/ids.ts";
import type { JsonObject } from "../../platform/json.ts";
import { checkDraft, checkNotPast, timesInWords } from "./drafts.ts";
import { type Definition, type Draft, definitionSchema, isPaused, type Job } from "./job.ts";
import { JobStore, noSuchJob } from "./job-store.ts";
import { approveJob, narrowedTools } from "./rights.ts";
import { nextRun, runsFrom } from "./schedule.ts";
import { isoOf, Scheduler } from "./scheduler.ts";
import { isDone, type JobView, type SavedJob, viewOf } from "./views.ts";

const MAX_JOBS = 5000;
const MAX_JOBS_PER_SURFACE = 50;
const MAX_DONE_JOBS = 100;
const RUNS_SHOWN = 3;

export class JobBook {
  readonly store: JobStore;
  readonly scheduler: Scheduler;
  readonly #host: Host;

  constructor(host: Host) {
    this.#host = host;
    this.store = new JobStore(host);
    this.scheduler = new Scheduler(host, this.store);
  }

  list(caller: Caller): JobView[] {
    return this.store.list().flatMap((job) => (maySee(caller, job) ? this.#view(job, caller) : []));
  }

  view(id: string, caller: Caller): JobView {
    return this.#view(this.#get(id, caller), caller);
  }

  /** A surface that schedules the same thing again changes that job, so it can do so each time it opens. */
  async create(input: JsonObject, context: CallContext): Promise<SavedJob> {
    const { caller } = context;
    const draft = this.#check(input, caller);
    const twin = this.#twinOf(draft, caller);
    if (twin) return await this.update(twin.id, input, context);
    this.#checkRoom(caller);
    checkNotPast(this.#host, draft.schedule);

    const job: Definition = {
      id: newId("job"),
      ...draft,
      deliverTo: draft.deliverTo ?? this.#addressOf(context),
      creator: creatorOf(caller),
      tools: await narrowedTools(this.#host, context),
      createdAt: isoNow(this.#host.clock),
      approved: [],
    };
    await this.#approveAddress(job, context);
    job.approved = await approveJob(this.#host, job, context);
    // A surface may have sent the same job twice while the card was open.
    const id = this.#twinOf(draft, caller)?.id ?? job.id;
    this.#dropOldDoneJobs();
    return this.#save({ ...job, id }, context);
  }

  /** `null` removes a field. Whoever changes what a job does, other than the owner, becomes its creator. */
  async update(id: string, changes: JsonObject, context: CallContext): Promise<SavedJob> {
    const { caller } = context;
    const before = this.#get(id, caller);
    const { id: _id, creator, tools, createdAt, approved, state: _state, ...fields } = this.#withHeldGrants(before);
    const merged = Object.entries({ ...fields, ...changes }).filter(([, value]) => value !== null);
    const draft = this.#check(Object.fromEntries(merged), caller, before);
    const differs = (key: keyof Draft): boolean => !isDeepStrictEqual(draft[key], before[key]);
    if (differs("schedule")) checkNotPast(this.#host, draft.schedule);
    const isResumed = "paused" in changes && !draft.paused && isPaused(before);
    const isOwner = creatorOf(caller).kind === "owner";
    const isNewWork = differs("action") || differs("permissions");
    const job: Definition = { id, ...draft, creator, tools, createdAt, approved };
    if (isNewWork && !isOwner)
      Object.assign(job, { creator: creatorOf(caller), tools: await narrowedTools(this.#host, context) });
    if (isNewWork || differs("schedule") || differs("deliverTo")) await this.#approveAddress(job, context);
    if (isNewWork) job.approved = await approveJob(this.#host, job, context);
    else if (!isOwner && (isResumed || differs("schedule") || differs("deliverTo")))
      await approveJob(this.#host, job, context);
    if (keptForm(this.store.get(id)) !== keptForm(before)) {
      throw new BorError("conflict", "The job was changed meanwhile. Look at it again.");
    }
    return this.#save(job, context, { isResumed, isApproved: isNewWork });
  }

  delete(id: string, context: CallContext): void {
    const before = keptForm(this.#withHeldGrants(this.#get(id, context.caller)));
    context.keep({ kind: "job", target: id, before, after: undefined });
    this.#remove([id]);
  }

  /** A surface's jobs go to the trash with it and come back with it. A new surface under its id gets none of them. */
  async followSurface(id: string, isDeleted: boolean): Promise<void> {
    const { audit, bus, clock } = this.#host;
    const affected = (): Job[] =>
      this.store.list().filter((job) => isMadeBy(id, job) && isDeleted === (job.state.shelvedAt === undefined));
    if (affected().length === 0) return;
    const surface = isDeleted ? undefined : await bus.call("bos://surfaces/library/get", { id }, { caller: SYSTEM });
    audit.append({ kind: isDeleted ? "jobs_shelved" : "jobs_unshelved", caller: "system", surfaceId: id });
    for (const job of affected()) {
      if (surface && (surface as { createdAt: string }).createdAt > job.createdAt) this.#remove([job.id]);
      else this.store.setState(job.id, { shelvedAt: isDeleted ? isoNow(clock) : undefined });
      this.scheduler.changed(job.id);
    }
  }

  keptForm(id: string): string | undefined {
    const job = this.store.find(id);
    return keptForm(job && this.#withHeldGrants(job));
  }

  /** Puts a job back as undo kept it. A one-off whose time has passed comes back as done. */
  restore(id: string, content: Buffer | undefined): void {
    if (!content) return this.#remove([id]);
    const job = parseStored(definitionSchema, content, "The kept job");
    const isApproved = !isDeepStrictEqual(job.approved, this.store.find(id)?.approved);
    this.#put(job, { isApproved, isRestored: true });
  }

  /** Undo gives a job the grants that its kept copy lists, so that copy must leave out what the owner has revoked. */
  #withHeldGrants(job: Job): Job {
    return { ...job, approved: job.approved.filter(({ key }) => this.#host.grants.has(`job:${job.id}`, key)) };
  }

  #get(id: string, caller: Caller): Job {
    const job = this.store.get(id);
    if (!maySee(caller, job)) throw noSuchJob(id);
    return job;
  }

  /** What a run gave may be outside content or more than a surface may know, so only the owner sees it. */
  #view(job: Job, caller: Caller): JobView {
    const view = viewOf(job, this.#host.config.current.timeZone);
    if (creatorOf(caller).kind === "owner" || !view.lastRun) return view;
    return { ...view, lastRun: { ...view.lastRun, summary: undefined } };
  }

  #check(input: JsonObject, caller: Caller, before?: Job): Draft {
    const draft = checkDraft(this.#host, input);
    if (caller.kind !== "surface" || draft.deliverTo === before?.deliverTo) return draft;
    throw new BorError("denied", "A surface's job reports to the inbox, and cannot set deliverTo.");
  }

  /** Where the calling turn's own answers go. */
  #addressOf({ turn }: CallContext): string | undefined {
    return turn?.jobId ? this.store.find(turn.jobId)?.deliverTo : turn?.channel;
  }

  /** A reminder has no card to show where it goes. A channel alone means the owner, but one conversation may be a group. */
  async #approveAddress({ action, deliverTo }: Definition, context: CallContext): Promise<void> {
    if (!("notify" in action) || !deliverTo?.includes("/") || deliverTo === this.#addressOf(context)) return;
    const detail = [action.notify.title, action.notify.body].join("\n").trim();
    await context.approve([{ key: "deliver", summary: `Send a reminder to ${deliverTo}`, detail, remember: "never" }]);
  }

  #checkRoom(caller: Caller): void {
    const limit = caller.kind === "surface" ? MAX_JOBS_PER_SURFACE : MAX_JOBS;
    const pending = this.store.list().filter((job) => maySee(caller, job) && !isDone(job));
    if (pending.length >= limit) throw new BorError("too_large", `The limit is ${limit} jobs. Delete some first.`);
  }

  /** The surface's job of this name. One-offs are told apart by their times too, so that none replaces another. */
  #twinOf({ name, schedule }: Draft, caller: Caller): Job | undefined {
    const timeOf = (given: Draft["schedule"]): string | undefined => ("at" in given ? given.at : undefined);
    const isTwin = (job: Job): boolean => job.name === name && timeOf(job.schedule) === timeOf(schedule);
    return caller.kind === "surface" ? this.store.list().find((job) => maySee(caller, job) && isTwin(job)) : undefined;
  }

  #save(job: Definition, context: CallContext, how: Saving = { isApproved: true }): SavedJob {
    context.audit({ kind: "job_saved", jobId: job.id });
    context.keep({ kind: "job", target: job.id, before: this.keptForm(job.id), after: keptForm(job) });
    this.#put(job, how);
    const view = this.view(job.id, context.caller);
    const next = runsFrom(job.schedule, view.nextRunAt ? Date.parse(view.nextRunAt) : undefined, RUNS_SHOWN);
    const warning = this.#host.lifecycle.url ? undefined : "Jobs run only while BOR does. Start it with `bor start`.";
    return { ...view, nextRuns: timesInWords(this.#host, next), warning };
  }

  #put(job: Definition, { isResumed, isApproved, isRestored }: Saving): void {
    const { clock, grants } = this.#host;
    const { schedule } = job;
    const before = this.store.find(job.id);
    const state = { ...before?.state };
    const isUnpaused = isResumed || (before?.paused && !job.paused);
    // Slots that passed during a pause are not missed runs, but a one-off that is still owed stays owed.
    if (!isDeepStrictEqual(schedule, before?.schedule) || (isUnpaused && !("at" in schedule))) {
      state.nextRunAt = "at" in schedule && !isRestored ? schedule.at : isoOf(nextRun(schedule, clock.now()));
    }
    const isNewAction = !isDeepStrictEqual(job.action, before?.action);
    if (isUnpaused || isNewAction) state.failing = undefined;
    if (isNewAction) Object.assign(state, { lastHash: undefined, lastValue: undefined, lastReply: undefined });
    if (isApproved) {
      grants.revoke(`job:${job.id}`);
      grants.add(`job:${job.id}`, job.approved);
    }
    this.store.put({ ...job, state });
    this.scheduler.changed(job.id);
  }

  #remove(ids: readonly string[]): void {
    this.store.remove(...ids);
    for (const id of ids) {
      this.#host.grants.revoke(`job:${id}`);
      this.scheduler.changed(id);
    }
  }

  #dropOldDoneJobs(): void {
    const done = this.store.list().filter((job) => isDone(job) || job.state.shelvedAt);
    if (done.length > 2 * MAX_DONE_JOBS) this.#remove(done.slice(0, -MAX_DONE_JOBS).map(({ id }) => id));
  }
}

interface Saving {
  isResumed?: boolean;
  /** Its grants are replaced by what is approved now. Otherwise those that the owner revoked stay revoked. */
  isApproved: boolean;
  isRestored?: boolean;
}

function keptForm(job: (Definition & { state?: unknown }) | undefined): string | undefined {
  return job && JSON.stringify({ ...job, state: undefined });
}

function maySee(caller: Caller, job: Job): boolean {
  return job.state.shelvedAt === undefined && (caller.kind !== "surface" || isMadeBy(caller.id, job));
}

function isMadeBy(surfaceId: string, { creator }: Job): boolean {
  return creator.kind === "surface" && creator.id === surfaceId;
}

function creatorOf(caller: Caller): Definition["creator"] {
  if (caller.kind === "mcp") throw new BorError("denied", "An MCP client cannot have jobs.");
  return caller.kind === "system" ? { kind: "owner" } : caller;
}
