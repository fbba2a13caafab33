import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { MemoryStatus } from "../features/memory/memory.ts";
import { BorError } from "../platform/errors.ts";
import { resolveDataDir } from "../presence/paths.ts";
import { makeFolder } from "../store/disk.ts";
import type { Client } from "./client.ts";
import { command } from "./command.ts";
import { withPresence } from "./connect.ts";
import { findOpenClaw } from "./import/openclaw.ts";
import { type Plan, planImport } from "./import/plan.ts";
import { report } from "./output.ts";

interface Report {
  workspace: string;
  dryRun: boolean;
  settings: string[];
  /** A dry run does not say how many are new. */
  memories: { found: number; added?: number };
  skills: string[];
  leftBehind: Plan["leftBehind"];
}

export default command({
  help: `
Usage: bor import openclaw [--dry-run] [--workspace DIR] [--json]

Brings over OpenClaw's persona, user and memory files and its skills, and lists what it leaves behind.
It copies no key, replaces nothing that BOR has, and changes nothing in OpenClaw.

  --dry-run         Say what it would do
  --workspace DIR   By default the main agent's, as OpenClaw finds it`,
  options: { "dry-run": { type: "boolean", default: false }, workspace: { type: "string" }, json: { type: "boolean" } },
  maxWords: 1,
  async run({ "dry-run": dryRun, workspace, json }, [product]) {
    if (product !== "openclaw") throw new BorError("invalid", "Write `bor import openclaw`. See --help.");
    const dataDir = resolveDataDir(process.env);
    const source = findOpenClaw(process.env, workspace);
    const plan = planImport(source, dataDir);
    const added = dryRun ? undefined : await withPresence((client) => carryOut(plan, client, dataDir));
    const outcome: Report = {
      workspace: source.workspace,
      dryRun,
      settings: plan.settings.map(({ key }) => key),
      memories: { found: plan.memories.length, added },
      skills: plan.skills.map(({ folder }) => folder),
      leftBehind: plan.leftBehind,
    };
    report(json, outcome, reportLines(outcome).join("\n"));
  },
});

/** Gives the number of memories that were new. */
async function carryOut({ settings, memories, skills }: Plan, client: Client, dataDir: string): Promise<number> {
  for (const { key, value } of settings) {
    const patch = key.split(".").reduceRight<unknown>((inner, part) => ({ [part]: inner }), value);
    await client.call("bos://system/config/patch", patch);
  }
  for (const { folder, source, files } of skills) {
    await client.call("bos://skills/library/save", { folder, source });
    for (const { path, content, mode } of files) {
      const target = join(dataDir, "skills", folder, path);
      makeFolder(dirname(target));
      writeFileSync(target, content, { mode: mode & 0o700, flag: "wx" });
    }
  }
  const count = async (): Promise<number> => (await client.call<MemoryStatus>("bos://memory/mos/status")).memories;
  const before = await count();
  for (const memory of memories) await client.call("bos://memory/mos/remember", memory);
  return (await count()) - before;
}

function reportLines({ workspace, dryRun, settings, memories, skills, leftBehind }: Report): string[] {
  return [
    dryRun ? `A dry run, which changes nothing. From ${workspace} it would import:` : `Imported from ${workspace}:`,
    `  Persona:  ${settings.join(", ") || "nothing new"} (IDENTITY.md, SOUL.md)`,
    `  Memories: ${memories.found}${dryRun ? "" : `, of which ${memories.added} new`} (USER.md, MEMORY.md, memory/)`,
    `  Skills:   ${skills.join(", ") || "nothing new"}`,
    ...(leftBehind.length > 0 ? ["", "Left behind:"] : []),
    ...leftBehind.map(({ path, reason }) => `  ${path}\n    ${reason}`),
  ];
}
