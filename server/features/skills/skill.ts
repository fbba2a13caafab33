import type { Awaitable } from "../../agent/types.ts";
import { type Infer, s } from "../../bus/schema.ts";

export interface Skill {
  name: string;
  /** Says when to use it. This and the name are all that the prompt holds. */
  description: string;
  instructions: string;
  /** The folder that `{baseDir}` stands for. */
  baseDir?: string;
  /** It is left out of the prompt, and used only when the owner names it. */
  manual?: boolean;
}

/** A skill that could not be loaded. */
export interface SkillProblem {
  path: string;
  message: string;
}

export interface LoadedSkills {
  skills: Skill[];
  problems?: SkillProblem[];
}

export interface SkillsLoader {
  /** Called before each turn, so it should be quick when nothing has changed. */
  load(): Awaitable<LoadedSkills>;
}

const skillName = s.string({ maxLength: 64, pattern: "^[a-z0-9]+(-[a-z0-9]+)*$" });

export const skillFields = {
  name: skillName,
  description: s.string({ minLength: 1, maxLength: 1024, description: "What it does, and when to use it" }),
  instructions: s.string({ minLength: 1, maxLength: 50_000, description: "Markdown" }),
};

export const proposalSchema = s.object({
  id: s.string(),
  ...skillFields,
  at: s.string(),
  chatId: s.optional(s.string()),
  turnId: s.optional(s.string()),
});

/** A skill that the model wrote. It is in no prompt until the owner keeps it. */
export type Proposal = Infer<typeof proposalSchema>;

export interface SkillListing {
  /** `folder` is set for one in `skills/`, which can be edited and deleted under that name. */
  skills: (Omit<Skill, "instructions"> & { folder?: string })[];
  problems: SkillProblem[];
  proposals: (Proposal & { replaces: boolean })[];
  /** Where to put a skill's folder. */
  directory: string;
}

declare module "../../extensions/points.ts" {
  interface ExtensionPoints {
    skillsLoader: Factory<SkillsLoader>;
  }
}

declare module "../../bus/events.ts" {
  interface PresenceEventMap {
    skills: { name: string };
  }
}
