// The skills in the data folder, which the owner can write and delete, and those that the model has proposed.
import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { parseStored, parser } from "../../bus/schema-check.ts";
import type { CallContext } from "../../bus/service.ts";
import type { Host } from "../../extensions/host.ts";
import { isoNow } from "../../platform/clock.ts";
import { BorError, unlessMissing } from "../../platform/errors.ts";
import { newId } from "../../platform/ids.ts";
import { decodeText } from "../../platform/text.ts";
import { KeyedLog } from "../../store/keyed-log.ts";
import type { Library } from "./library.ts";
import { type Proposal, proposalSchema, type Skill, type SkillListing } from "./skill.ts";
import { isSkillFile, parseSkill, SKILL_FILE, skillText } from "./skill-files.ts";

const MAX_PROPOSALS = 20;

export class Shelf {
  readonly #host: Host;
  readonly #library: Library;
  readonly #proposals: KeyedLog<Proposal>;

  constructor(host: Host, library: Library) {
    this.#host = host;
    this.#library = library;
    this.#proposals = new KeyedLog(host.disk, host.paths.at("skill-proposals.jsonl"), parser(proposalSchema));
  }

  async list(): Promise<SkillListing> {
    const { skills, problems } = await this.#library.load();
    const isTaken = (name: string): boolean => existsSync(this.#fileOf(this.#folderFor(name, skills)));
    return {
      skills: skills.map(({ instructions: _instructions, ...skill }) => ({ ...skill, folder: this.#folderOf(skill) })),
      problems,
      proposals: [...this.#proposals.records.values()].map((each) => ({ ...each, replaces: isTaken(each.name) })),
      directory: this.#host.paths.at("skills"),
    };
  }

  read(folder: string): Buffer | undefined {
    return this.#host.disk.read(this.#fileOf(folder));
  }

  source(folder: string): string {
    const content = this.read(folder);
    if (!content) throw new BorError("not_found", `There is no skills/${folder}/${SKILL_FILE}.`);
    return decodeText(content, SKILL_FILE);
  }

  save({ folder, source, isNew }: { folder: string; source: string; isNew?: boolean }): void {
    parseSkill(source, folder);
    if (isNew && this.read(folder)) throw new BorError("conflict", `skills/${folder} holds a skill already.`);
    this.write(folder, source);
  }

  /** Without content the file goes, and its folder too unless something else is in it. */
  write(folder: string, content: string | Buffer | undefined): void {
    const { disk, events } = this.#host;
    const file = this.#fileOf(folder);
    if (content === undefined) disk.remove(file);
    else disk.replace(file, content);
    if (existsSync(dirname(file)) && readdirSync(dirname(file)).length === 0) disk.remove(dirname(file));
    events.emit({ type: "skills", name: folder });
  }

  delete(folder: string): void {
    if (!this.read(folder)) throw new BorError("not_found", `There is no skill in skills/${folder}.`);
    this.#host.disk.remove(dirname(this.#fileOf(folder)));
    this.#host.events.emit({ type: "skills", name: folder });
  }

  async propose(skill: Skill, { turn, keep, callAsSystem }: CallContext): Promise<Proposal> {
    if (this.#proposals.records.size >= MAX_PROPOSALS) {
      throw new BorError("rate_limited", `${MAX_PROPOSALS} skills already wait for the owner to keep or drop them.`);
    }
    const proposal = {
      id: newId("skill"),
      ...skill,
      at: isoNow(this.#host.clock),
      chatId: turn?.chatId,
      turnId: turn?.id,
    };
    keep({ kind: "skill-proposal", target: proposal.id, before: undefined, after: JSON.stringify(proposal) });
    this.#setProposal(proposal.id, proposal);
    if (turn && (turn.attendance !== "present" || turn.channel)) {
      await callAsSystem("bos://inbox/notifications/post", {
        title: `The skill ${skill.name} waits for you to keep or drop it`,
        app: "skills",
      });
    }
    return proposal;
  }

  /** The change is kept under the turn that proposed it, so undoing that turn takes the skill back. */
  async keep(id: string): Promise<void> {
    const { skills } = await this.#library.load();
    const proposal = this.#proposal(id);
    const { name, turnId, chatId } = proposal;
    const [folder, source] = [this.#folderFor(name, skills), skillText(proposal)];
    if (turnId) {
      const { history } = this.#host;
      history.keep({ id: turnId, chatId }, { kind: "skill", target: folder, before: this.read(folder), after: source });
      history.keep(
        { id: turnId, chatId },
        { kind: "skill-proposal", target: id, before: JSON.stringify(proposal), after: undefined },
      );
    }
    this.write(folder, source);
    this.drop(id);
  }

  drop(id: string): void {
    this.#setProposal(this.#proposal(id).id, undefined);
  }

  readProposal(id: string): string | undefined {
    return JSON.stringify(this.#proposals.records.get(id));
  }

  writeProposal(id: string, content: Buffer | undefined): void {
    this.#setProposal(id, content && parseStored(proposalSchema, content, "The kept proposal"));
  }

  #proposal(id: string): Proposal {
    const proposal = this.#proposals.records.get(id);
    if (!proposal) throw new BorError("not_found", "That skill no longer waits for an answer.");
    return proposal;
  }

  #setProposal(id: string, proposal: Proposal | undefined): void {
    if (proposal) this.#proposals.put(proposal);
    else this.#proposals.remove(id);
    this.#host.events.emit({ type: "skills", name: id });
  }

  #folderOf({ baseDir }: { baseDir?: string }): string | undefined {
    return baseDir !== undefined && dirname(baseDir) === this.#host.paths.at("skills") ? basename(baseDir) : undefined;
  }

  /** A skill's folder need not bear its name. */
  #folderFor(name: string, skills: readonly Skill[]): string {
    return this.#folderOf(skills.find((skill) => skill.name === name) ?? {}) ?? name;
  }

  #fileOf(folder: string): string {
    if (!/^[^./\\\0][^/\\\0]*$/.test(folder))
      throw new BorError("invalid", "A skill's folder is one name, with no slash.");
    const path = this.#host.paths.at("skills", folder);
    return join(path, unlessMissing(() => readdirSync(path))?.find(isSkillFile) ?? SKILL_FILE);
  }
}
