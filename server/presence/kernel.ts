import { HourlyLimits } from "../bus/hourly-limits.ts";
import { Approvals } from "../bus/approvals.ts";
import { Bus } from "../bus/bus.ts";
import { Events } from "../bus/events.ts";
import { Grants } from "../bus/grants.ts";
import { ServiceRegistry } from "../bus/registry.ts";
import { s } from "../bus/schema.ts";
import { parser } from "../bus/schema-check.ts";
import type { Kernel } from "../extensions/host.ts";
import { ExtensionRegistry } from "../extensions/registry.ts";
import { Credentials } from "../http/credentials.ts";
import { Router } from "../http/router.ts";
import type { Clock } from "../platform/clock.ts";
import { createLog } from "../platform/log.ts";
import { AuditLog } from "../store/audit.ts";
import { Checkpoints } from "../store/checkpoints.ts";
import { Disk } from "../store/disk.ts";
import { JsonDocument } from "../store/document.ts";
import { History } from "../store/history.ts";
import { Redactor } from "../store/redactor.ts";
import { Secrets } from "../store/secrets.ts";
import { Vault } from "../store/vault.ts";
import { ConfigStore } from "./config.ts";
import { applyEnvironment } from "./environment.ts";
import { Lifecycle } from "./lifecycle.ts";
import type { Paths } from "./paths.ts";

export interface Surroundings {
  paths: Paths;
  env: NodeJS.ProcessEnv;
  clock: Clock;
  writeLog: (line: string) => void;
}

const secretsFile = s.record(s.string());
const vaultFile = s.record(s.object({ value: s.string(), host: s.optional(s.string()) }));

/** Reads the config, applies the environment, and wires the parts that no extension can replace. */
export function createKernel({ paths, env, clock, writeLog }: Surroundings): Omit<Kernel, "jobs"> {
  const redactor = new Redactor();
  const log = createLog(writeLog, (text) => redactor.text(text));
  const disk = new Disk(log);
  const events = new Events((error) => log.warn("An event listener failed", error));
  const config = new ConfigStore({ disk, path: paths.at("config.json"), env, events, redactor });
  for (const warning of config.warnings()) log.warn(warning);
  applyEnvironment(config.current, { root: paths.root, env, redactor, log });

  const secrets = new Secrets(
    new JsonDocument(disk, { path: paths.at("secrets.json"), parse: parser(secretsFile), empty: {} }),
    env,
    redactor,
  );
  const vault = new Vault(
    new JsonDocument(disk, { path: paths.at("vault.json"), parse: parser(vaultFile), empty: {} }),
    redactor,
  );
  try {
    vault.protectAll();
  } catch (error) {
    log.warn("The secrets for fetches and commands cannot be used", error);
  }

  const audit = new AuditLog(disk, paths.at("logs"), clock);
  const history = new History(disk, paths.at("history"), clock);
  const checkpoints = new Checkpoints({ paths, disk, history, clock, log, limits: () => config.limits });
  const grants = new Grants({ disk, path: paths.at("grants.json"), clock, events });
  const approvals = new Approvals(grants, events, clock);
  const extensions = new ExtensionRegistry(config);
  const registry = new ServiceRegistry(() => extensions.currentSource, env.BOR_INCLUDE_DEPRECATED === "1");
  const settings = { ratePerSecond: () => config.current.bus?.ratePerSecond, maxAttempts: env.BOR_TOOL_MAX_ATTEMPTS };
  const bus = new Bus({ registry, approvals, audit, history, redactor, clock, settings });
  const credentials = new Credentials({
    disk,
    path: paths.at("tokens.json"),
    clock,
    ownerKey: () => secrets.get(config.apiKeyName),
  });
  const router = new Router(bus);
  const lifecycle = new Lifecycle(log);
  lifecycle.onClose(() => checkpoints.save());

  return {
    paths,
    clock,
    log,
    config,
    secrets,
    vault,
    disk,
    audit,
    history,
    checkpoints,
    events,
    grants,
    approvals,
    hourlyLimits: new HourlyLimits({ clock, config, disk, paths }),
    bus,
    credentials,
    router,
    extensions,
    lifecycle,
  };
}
