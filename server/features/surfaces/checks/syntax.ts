// Compiles a page's scripts without running them, so it works where there is no browser.
import { compileFunction, Script as CompiledScript } from "node:vm";
import { lineAt } from "../../../../common/line-endings.ts";
import { Pace } from "../../../platform/pace.ts";
import type { Page, Script } from "./page.ts";

const FILE = "surface-script";

/** The first syntax error, with its line in the HTML. */
export async function findSyntaxError(html: string, { scripts, unclosedScriptAt }: Page): Promise<string | undefined> {
  if (unclosedScriptAt !== undefined) {
    return `Line ${lineAt(html, unclosedScriptAt)}: this <script> has no </script>, so it would never run. Was the HTML cut short?`;
  }
  const pace = new Pace();
  for (const script of scripts) {
    if (pace.isDue()) await pace.rest();
    const error = compile(script);
    if (!error) continue;
    const lineInScript = Number(new RegExp(`^${FILE}:(\\d+)`).exec(error.stack ?? "")?.[1] ?? 1);
    const line = lineAt(html, script.start) + lineInScript - 1;
    const awaitsAtTop = script.type === "classic" && !compile({ ...script, type: "module" });
    const hint = awaitsAtTop && script.code.includes("await") ? ' Top-level await needs <script type="module">.' : "";
    return `Line ${line}: ${error.name}: ${error.message}.${hint}`;
  }
  return undefined;
}

function compile({ type, code }: Script): Error | undefined {
  try {
    if (type === "handler") compileFunction(code, [], { filename: FILE });
    else new CompiledScript(type === "module" ? asFunction(code) : code, { filename: FILE });
    return undefined;
  } catch (error) {
    return error as Error;
  }
}

/** Node compiles modules only under a flag. An async function in strict mode has the same grammar, but for these words. */
function asFunction(module: string): string {
  const body = module
    .replace(/\bexport\s+default\b/g, (words) => words.replace("export", "void").replace("default", ""))
    .replace(/\bexport\s*\{[^{}]*\}/g, (list) => list.replace(/.+/g, ""))
    .replace(/\bexport(?=\s+(const|let|var|async|function|class)\b)/g, "")
    .replace(/\bimport\.meta\b/g, "self");
  return `(async()=>{"use strict";${body}\n})`;
}
