// How systemd and launchd are told to run BOR for this user.
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { homedir, userInfo } from "node:os";
import { dirname, join } from "node:path";
import { BorError, unlessMissing } from "../platform/errors.ts";

export interface ServiceSpec {
  command: readonly string[];
  env: Record<string, string>;
  logFile: string;
}

type Step = readonly [program: string, ...args: string[]];

export interface ServiceManager {
  file: string;
  render(spec: ServiceSpec): string;
  /** How the file sets one variable. */
  setting(name: string, value: string): string;
  /** Fails where the manager does not run for this user. */
  prepare: Step;
  /** Ends the service and keeps it from starting again. It fails harmlessly when there is none. */
  unload: Step;
  load: Step;
  restart: Step;
  /** Tells whether it runs on after the user logs out, and turns that on. */
  lingering?: { check: Step; enable: Step };
  logs: string;
}

const STEP_TIMEOUT_MS = 60_000;

export function managerFor(name: string): ServiceManager {
  if (!/^\w[\w-]{0,63}$/.test(name)) throw new BorError("invalid", "--name takes letters, digits, - and _.");
  if (process.platform === "linux") return systemd(name);
  if (process.platform === "darwin") return launchd(name);
  throw new BorError("unavailable", "A service can be installed on Linux and macOS. Use `bor start --detach` here.");
}

/** The installed service that runs this data folder, under whatever name. */
export function installedFor(dataDir: string): ServiceManager | undefined {
  if (process.platform !== "linux" && process.platform !== "darwin") return undefined;
  const files = unlessMissing(() => readdirSync(dirname(managerFor("bor").file))) ?? [];
  const names = files.flatMap((file) => /^(?:local\.)?(\w[\w-]{0,63})\.(?:service|plist)$/.exec(file)?.[1] ?? []);
  return names.map(managerFor).find((manager) => isFor(manager, dataDir));
}

export function isFor(manager: ServiceManager, dataDir: string): boolean {
  const text = unlessMissing(() => readFileSync(manager.file, "utf8")) ?? "";
  return text.includes(manager.setting("BOR_DATA_DIR", dataDir));
}

export function attempt([program, ...args]: Step): { ok: boolean; output: string } {
  const { status, stdout, stderr, error } = spawnSync(program, args, { encoding: "utf8", timeout: STEP_TIMEOUT_MS });
  return { ok: status === 0, output: error?.message ?? (status === 0 ? stdout : stderr).trim() };
}

export function mustRun(step: Step): void {
  const { ok, output } = attempt(step);
  if (!ok) throw new BorError("failed", `${step.join(" ")} failed: ${output}`);
}

function systemd(name: string): ServiceManager {
  const unit = `${name}.service`;
  const user = String(userInfo().uid);
  const word = (text: string): string => {
    const escaped = text.replace(/[\\"]/g, "\\$&").replaceAll("\n", "\\n").replaceAll("%", "%%");
    return /^[\w/.:=@+-]+$/.test(text) ? text : `"${escaped}"`;
  };
  const setting = (key: string, value: string): string => `Environment=${word(`${key}=${value}`)}\n`;
  // Variables are expanded in a command's arguments, but not in its program or in Environment.
  const commandLine = (command: readonly string[]): string =>
    command.map((part, index) => word(index === 0 ? part : part.replaceAll("$", () => "$$"))).join(" ");
  return {
    file: join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "systemd/user", unit),
    setting,
    render: ({ command, env }) => `[Unit]
Description=BOR, a personal AI runtime

[Service]
ExecStart=${commandLine(command)}
${Object.entries(env)
  .map(([key, value]) => setting(key, value))
  .join("")}Restart=on-failure
RestartSec=5
# BOR ends its own presences and commands, in order.
KillMode=mixed
TimeoutStopSec=30

[Install]
WantedBy=default.target
`,
    prepare: ["systemctl", "--user", "daemon-reload"],
    unload: ["systemctl", "--user", "disable", "--now", unit],
    load: ["systemctl", "--user", "enable", "--now", unit],
    restart: ["systemctl", "--user", "restart", unit],
    lingering: {
      check: ["loginctl", "show-user", user, "--property=Linger"],
      enable: ["loginctl", "enable-linger", user],
    },
    logs: `journalctl --user -u ${unit}`,
  };
}

export function launchd(name: string): ServiceManager {
  const label = `local.${name}`;
  const domain = `gui/${userInfo().uid}`;
  const file = join(homedir(), "Library/LaunchAgents", `${label}.plist`);
  const text = (value: string): string =>
    `<string>${value.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;")}</string>`;
  const setting = (key: string, value: string): string => `    <key>${key}</key>${text(value)}\n`;
  return {
    file,
    setting,
    render: ({ command, env, logFile }) => `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>${text(label)}
  <key>ProgramArguments</key><array>${command.map(text).join("")}</array>
  <key>EnvironmentVariables</key>
  <dict>
${Object.entries(env)
  .map(([key, value]) => setting(key, value))
  .join("")}  </dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>ExitTimeOut</key><integer>30</integer>
  <key>StandardOutPath</key>${text(logFile)}
  <key>StandardErrorPath</key>${text(logFile)}
</dict>
</plist>
`,
    prepare: ["launchctl", "print", domain],
    unload: ["launchctl", "bootout", `${domain}/${label}`],
    load: ["launchctl", "bootstrap", domain, file],
    restart: ["launchctl", "kickstart", "-k", `${domain}/${label}`],
    logs: "logs/presence.log in the data folder",
  };
}
