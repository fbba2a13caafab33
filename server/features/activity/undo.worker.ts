import { serveJobs } from "../../platform/worker-jobs.ts";
import { revertJsonBytes } from "./revert-json.ts";

const JOBS = { revertJsonBytes };

export type Jobs = typeof JOBS;

serveJobs(JOBS);
