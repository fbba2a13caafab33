// Finds out whether a sandbox works here by starting one.
import { readFileSync } from "node:fs";
import { messageOf } from "../errors.ts";
import { runProgram } from "../run-program.ts";
import { followLinks } from "../root.ts";
import { bubblewrapArguments } from "./bubblewrap.ts";
import { planMounts } from "./mounts.ts";
import { seatbeltArguments } from "./seatbelt.ts";
import { findSandbox, type SandboxPrograms, type SandboxStatus } from "./status.ts";
import { SYSTEM_FOLDERS } from "./system-folders.ts";

export interface Sandbox extends SandboxPrograms {
  locksNamespaces: boolean;
}

export interface Probed {
  status: SandboxStatus;
  sandbox?: Sandbox;
}

export async function probeSandbox(env: NodeJS.ProcessEnv): Promise<Probed> {
  const found = findSandbox(env);
  if ("fix" in found) return { status: { available: false, fix: found.fix } };
  let complaint = "";
  for (const locksNamespaces of found.kind === "bubblewrap" ? [true, false] : [false]) {
    const sandbox = { ...found, locksNamespaces };
    complaint = await tryOut(sandbox).catch(messageOf);
    if (complaint === "") return { status: { available: true, kind: found.kind }, sandbox };
  }
  return { status: { available: false, kind: found.kind, fix: fixFor(found, complaint, kernelSetting) } };
}

/** Gives what went wrong, or "". */
async function tryOut({ kind, program, bash, locksNamespaces }: Sandbox): Promise<string> {
  const plan = planMounts({ system: SYSTEM_FOLDERS, writable: [], readOnly: [], hidden: [] });
  const wrapping =
    kind === "seatbelt"
      ? seatbeltArguments(plan, false)
      : bubblewrapArguments(plan, { network: false, locksNamespaces }).args;
  const options = { env: {}, cwd: "/", timeoutMs: 20_000, maxBytes: 64 * 1024, selfContained: true };
  const { stdout, stderr } = await runProgram(program, [...wrapping, bash, "--norc", "-c", "echo ready"], options);
  return stdout.toString() === "ready\n" ? "" : stderr.trim().slice(0, 300) || "it ended without a word";
}

function kernelSetting(name: string): string | undefined {
  try {
    return readFileSync(`/proc/sys/${name.replaceAll(".", "/")}`, "utf8").trim();
  } catch {
    return undefined; // This kernel has no such setting.
  }
}

export function fixFor(
  { kind, program }: SandboxPrograms,
  complaint: string,
  setting: (name: string) => string | undefined,
): string {
  const failed = `The sandbox does not start (${complaint}).`;
  if (kind === "seatbelt")
    return `${failed} BOR may itself be running inside a sandbox: start it from a plain terminal.`;
  if (setting("kernel.apparmor_restrict_unprivileged_userns") === "1") {
    const profile = `abi <abi/4.0>, profile bwrap ${followLinks(program)} flags=(unconfined) { userns, }`;
    return [
      `${failed} Ubuntu's AppArmor needs a profile that lets bubblewrap make user namespaces:`,
      `echo '${profile}' | sudo tee /etc/apparmor.d/bwrap`,
      "sudo apparmor_parser -r /etc/apparmor.d/bwrap",
    ].join("\n");
  }
  const needed = { "kernel.unprivileged_userns_clone": 1, "user.max_user_namespaces": 15_000 };
  const off = Object.entries(needed).find(([name]) => setting(name) === "0");
  if (off) return `${failed} User namespaces are switched off. Switch them on:\nsudo sysctl -w ${off.join("=")}`;
  return `${failed} It needs user namespaces. In Docker, allow them with these options:\n--security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined`;
}
