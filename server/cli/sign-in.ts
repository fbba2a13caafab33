import { spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import { hostname, userInfo } from "node:os";
import { join } from "node:path";
import { findProgram } from "../platform/find-program.ts";
import type { SignInLink } from "../supervisor/messages.ts";
import { print } from "./output.ts";

function findOpener(): string | undefined {
  if (process.env.SSH_CONNECTION) return undefined;
  if (process.platform === "darwin") return findProgram(["open"]);
  if (process.platform === "win32") return findProgram(["explorer"]);
  return process.env.DISPLAY || process.env.WAYLAND_DISPLAY ? findProgram(["xdg-open"]) : undefined;
}

/** Opens the shell where there is a display. Returns whether there was one. */
export async function openInBrowser(newLink: () => Promise<SignInLink>, dataDir: string): Promise<boolean> {
  const opener = findOpener();
  if (!opener) return false;
  // Other users can read a command line, so the code travels in a private file that redirects.
  const page = join(dataDir, "run", "sign-in.html");
  writeFileSync(page, `<!doctype html><meta http-equiv="refresh" content="0;url=${(await newLink()).url}">\n`, {
    mode: 0o600,
  });
  spawn(opener, [page], { detached: true, stdio: "ignore" })
    .on("error", () => print("The browser could not be opened."))
    .unref();
  return true;
}

export function printLink({ url, publicUrl }: SignInLink, { hasDisplay }: { hasDisplay: boolean }): void {
  print(
    `${hasDisplay ? "If no browser opened, use" : "Sign in with"} this link. It works once, within ten minutes:\n\n  ${publicUrl ?? url}\n`,
  );
  if (hasDisplay || publicUrl) return;
  const { port } = new URL(url);
  print(
    `From another machine, first run:\n\n  ssh -L ${port}:127.0.0.1:${port} ${userInfo().username}@${hostname()}\n`,
  );
}
