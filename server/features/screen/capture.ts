import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { BorError } from "../../platform/errors.ts";
import { runProgram } from "../../platform/run-program.ts";
import { captureCommands, FILE } from "./tools.ts";

/** What a tool needs to find the display. None of our keys is among it. */
const PASSED_ENV = /^(PATH|PATHEXT|HOME|LANG|DISPLAY|XAUTHORITY|WAYLAND_DISPLAY|XDG_\w+|DBUS_\w+|SYSTEMROOT|TEMP)$/i;
const LIMITS = { timeoutMs: 20_000, maxBytes: 1024 * 1024 };
const MAC_FIX = "Allow the app that runs BOR under System Settings, Privacy & Security, Screen Recording.";
const MAC_PROBE = [
  "ObjC.import('CoreGraphics')",
  "ObjC.bindFunction('CGPreflightScreenCaptureAccess', ['bool', []])",
  "$.CGPreflightScreenCaptureAccess()",
].join("; ");

/** The whole screen, as a JPEG. */
export async function captureScreen(fullEnv: NodeJS.ProcessEnv, signal: AbortSignal): Promise<Buffer> {
  const env = Object.fromEntries(Object.entries(fullEnv).filter(([name]) => PASSED_ENV.test(name)));
  const commands = captureCommands(process.platform, env);
  if (process.platform === "darwin") await requireMacPermission(signal);
  const cwd = await mkdtemp(join(tmpdir(), "bor-screen-"));
  try {
    for (const [program, ...args] of commands) {
      const { code, stderr } = await runProgram(program, args, { env, cwd, signal, ...LIMITS });
      if (code !== 0)
        throw new BorError(
          "unavailable",
          `${basename(program)} could not capture the screen. ${stderr.slice(0, 300)}`.trim(),
        );
    }
    return await readFile(join(cwd, FILE));
  } finally {
    await rm(cwd, { recursive: true, force: true });
  }
}

/** Without the permission a capture can succeed and show only the wallpaper. Asking this raises no system prompt. */
export async function requireMacPermission(signal: AbortSignal): Promise<void> {
  const { stdout } = await runProgram("/usr/bin/osascript", ["-l", "JavaScript", "-e", MAC_PROBE], {
    env: {},
    signal,
    ...LIMITS,
  });
  if (stdout.toString().trim() !== "true")
    throw new BorError("denied", `macOS does not let BOR see the screen. ${MAC_FIX}`);
}
