// Skills as folders with a SKILL.md, in the Agent Skills format.
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import { BorError, errnoOf, messageOf } from "../../platform/errors.ts";
import { decodeText } from "../../platform/text.ts";
import { parseFrontMatter } from "./front-matter.ts";
import type { LoadedSkills, Skill, SkillProblem } from "./skill.ts";

export const SKILL_FILE = "SKILL.md";
const MAX_SKILL_BYTES = 1024 * 1024;
/** A cloned collection keeps its skills a few folders down. */
const MAX_DEPTH = 4;

export function isSkillFile(name: string): boolean {
  return name.toUpperCase() === SKILL_FILE.toUpperCase();
}

/** Throws `invalid` with the cause. */
export function parseSkill(text: string, baseDir: string): Skill {
  const { fields, body } = parseFrontMatter(text);
  const description = fields.get("description")?.trim();
  if (!description) throw new BorError("invalid", "SKILL.md needs a description in its front matter.");
  const manual = fields.get("disable-model-invocation")?.toLowerCase() === "true" || undefined;
  return { name: fields.get("name")?.trim() || basename(baseDir), description, instructions: body, baseDir, manual };
}

/** JSON's strings are YAML's too. */
export function skillText({ name, description, instructions }: Skill): string {
  return `---\nname: ${JSON.stringify(name)}\ndescription: ${JSON.stringify(description)}\n---\n\n${instructions.trim()}\n`;
}

/** Finds the skills under some folders. A file is parsed again only when it has changed. */
export class SkillFiles {
  readonly #folders: readonly string[];
  #parsed = new Map<string, { stamp: string; skill: Skill }>();

  constructor(folders: readonly string[]) {
    this.#folders = folders;
  }

  load(): LoadedSkills {
    const problems: SkillProblem[] = [];
    const earlier = this.#parsed;
    this.#parsed = new Map();
    for (const path of this.#folders.flatMap((folder) => findSkillFiles(folder, 0, { problems, earlier }))) {
      try {
        this.#parsed.set(path, readSkill(path, earlier.get(path)));
      } catch (error) {
        problems.push({ path, message: messageOf(error) });
      }
    }
    return { skills: [...this.#parsed.values()].map(({ skill }) => skill), problems };
  }
}

interface Search {
  problems: SkillProblem[];
  /** The files that the last search found. */
  earlier: ReadonlyMap<string, unknown>;
}

/** It runs before every turn, so a skill that is still where it was costs no listing of its folder. */
function findSkillFiles(folder: string, depth: number, search: Search): string[] {
  const { problems, earlier } = search;
  const usual = folder + sep + SKILL_FILE;
  if (depth > 0 && earlier.has(usual) && existsSync(usual)) return [usual];
  try {
    const entries = readdirSync(folder, { withFileTypes: true });
    const file = entries.find(({ name }) => isSkillFile(name));
    if (file && depth > 0) return [join(folder, file.name)];
    if (file) problems.push({ path: join(folder, file.name), message: "SKILL.md must be in a folder of its own." });
    const children = entries.filter((entry) => !entry.isFile() && !/^\.|^node_modules$/.test(entry.name));
    const names = depth < MAX_DEPTH ? children.map(({ name }) => name).sort() : [];
    return names.flatMap((name) => findSkillFiles(join(folder, name), depth + 1, search));
  } catch (error) {
    if (!["ENOENT", "ENOTDIR"].includes(errnoOf(error) ?? ""))
      problems.push({ path: folder, message: messageOf(error) });
    return [];
  }
}

function readSkill(path: string, earlier?: { stamp: string; skill: Skill }): { stamp: string; skill: Skill } {
  const stats = statSync(path);
  const stamp = `${stats.ino} ${stats.size} ${stats.mtimeMs}`;
  if (earlier?.stamp === stamp) return earlier;
  if (!stats.isFile() || stats.size > MAX_SKILL_BYTES)
    throw new BorError("invalid", "SKILL.md must be a file of at most 1 MB.");
  return { stamp, skill: parseSkill(decodeText(readFileSync(path), SKILL_FILE), dirname(path)) };
}
