import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { prepareFolder, says, writeFiles } from "../../support/presence.ts";
import { startWithSurfaces } from "../../support/surfaces.ts";

const skill = (front, body = "Steps.") => `---\n${front}\n---\n${body}\n`;
const through = (action, input) => ["resolve_bos_uri", { uri: `bos://skills/library/${action}`, arguments: input }];

async function start(options) {
  const bor = await startWithSurfaces(options);
  return Object.assign(bor, {
    listing: () => bor.api("GET", "/api/skills"),
    async system() {
      await bor.chat("Hello", { chatId: "open" });
      return bor.model.transcripts.at(-1).system;
    },
  });
}

test("only names and descriptions are in the prompt, and a skill's files are readable but not writable", async () => {
  const source = skill("name: tides\ndescription: >\n  Reads tide\n  tables.", "Run `cat {baseDir}/data/table.txt`.");
  const bor = await start({
    files: {
      "skills/tides/SKILL.md": `\ufeff${source.replaceAll("\n", "\r\n")}`,
      "skills/tides/data/table.txt": "High at 6",
    },
  });
  expect(await bor.system()).toContain("- tides: Reads tide tables.");
  expect(await bor.system()).not.toContain("table.txt");

  const path = join(bor.dataDir, "skills/tides/data/table.txt");
  expect((await bor.useTools(through("use", { name: "tides" }))).told).toContain(`Run \`cat ${path}\`.`);
  expect((await bor.useTools(["read_file", { path }])).told).toContain("High at 6");
  expect((await bor.useTools(["execute_command", { command: `cat ${path}` }])).told).toContain("High at 6");
  expect((await bor.useTools(["write_file", { path, content: "x" }])).ok).toBe(false);
  expect((await bor.useTools(through("use", { name: "tide" }))).error.message).toContain('Did you mean "tides"');
});

test("a folder that is dropped in reaches an open chat, and a bad skill is named without harming the rest", async () => {
  const bor = await start();
  expect(await bor.system()).not.toContain("Skills");
  writeFiles(join(bor.dataDir, "skills"), {
    "a-collection/skills/nested/SKILL.md": skill("description: Found deep down"),
    "b-manual/skill.md": skill("description: By name alone\ndisable-model-invocation: true"),
    "c-twin/SKILL.md": skill("name: nested\ndescription: Second of its name"),
    "d-empty/SKILL.md": skill("name: empty"),
    "e-wide/SKILL.md": Buffer.from(`\ufeff${skill("description: Wide")}`, "utf16le"),
    "SKILL.md": skill("description: Loose"),
  });
  expect((await bor.system()).match(/^- .*/gm)).toContain("- nested: Found deep down");
  expect(await bor.system()).not.toMatch(/By name alone|Second of its name/);
  const { skills, problems } = await bor.listing();
  expect(skills.map(({ name, folder }) => [name, folder])).toEqual([
    ["nested", undefined],
    ["b-manual", "b-manual"],
  ]);
  expect(problems.map(({ message }) => message).join("\n")).toMatch(
    /folder of its own[^]*needs a description[^]*not UTF-8[^]*Another skill/,
  );
});

test("many skills all stay in a prompt of bounded size", async () => {
  const names = Array.from({ length: 60 }, (_, index) => `skill-${index}`);
  const files = Object.fromEntries(
    names.map((name) => [`skills/${name}/SKILL.md`, skill(`description: ${"word ".repeat(200)}`)]),
  );
  const lines = (await (await start({ files })).system()).match(/^- skill-.*/gm);
  expect(lines).toHaveLength(60);
  expect(lines.join("\n").length).toBeLessThanOrEqual(8000);
});

test("a proposed skill counts only once the owner keeps it, and undoing its turn takes it back", async () => {
  const bor = await start();
  const proposal = {
    name: "weekly-report",
    description: 'Writes the "weekly": report',
    instructions: "Step one.\n---\nStep two.",
  };
  const turn = await bor.useTools(through("propose", proposal));
  const dropped = await bor.useTools(through("propose", { ...proposal, instructions: "Other steps." }));
  expect((await bor.useTools(through("keep", { id: turn.result.id }))).error.code).toBe("denied");
  expect((await bor.useTools(through("propose", { ...proposal, name: "../up" }))).error.code).toBe("invalid");
  await bor.restart();
  expect(await bor.system()).not.toContain("weekly-report");

  await bor.api("DELETE", `/api/skill-proposals/${dropped.result.id}`);
  await bor.api("POST", `/api/skill-proposals/${turn.result.id}/keep`);
  expect(await bor.system()).toContain("weekly-report");
  expect(await bor.call("bos://skills/library/use", { name: "weekly-report" })).toMatchObject(proposal);
  expect((await bor.api("POST", `/api/turns/${turn.turnId}/undo`)).conflicts).toEqual([]);
  expect(await bor.listing()).toMatchObject({ skills: [], proposals: [] });
  expect(existsSync(join(bor.dataDir, "skills/weekly-report"))).toBe(false);
});

test("the owner writes, edits and deletes a skill, and bad text or a bad name changes nothing", async () => {
  const bor = await start();
  const save = (folder, source, isNew) => bor.api("PUT", `/api/skills/${folder}`, { source, isNew });
  await save("notes", skill("description: One"), true);
  await expect(save("notes", skill("description: Two"), true)).rejects.toMatchObject({ code: "conflict" });
  await expect(save("notes", "No front matter")).rejects.toMatchObject({ code: "invalid" });
  await expect(save("..%2Ffiles", skill("description: Out"))).rejects.toMatchObject({ code: "invalid" });
  expect(await bor.api("GET", "/api/skills/notes")).toEqual({ source: skill("description: One") });
  await save("notes", skill("description: Two"));
  expect((await bor.listing()).skills).toMatchObject([{ name: "notes", description: "Two" }]);
  await bor.api("DELETE", "/api/skills/notes");
  expect((await bor.listing()).skills).toEqual([]);
});

test("an extension adds skills at the skillsLoader point, and the built-in loader takes its settings", async () => {
  const extension = `export default (bor) => {
    bor.register("skillsLoader", "remote", {
      defaults: { topic: "cats" },
      create: (_kernel, { topic }) => ({ load: () => ({ skills: [{ name: topic, description: "From code", instructions: "Go." }] }) }),
    });
    bor.register("skillsLoader", "broken", { create() { throw new Error("No way"); } });
  };`;
  const bor = await start({
    files: { "extensions/skills.mjs": extension, "shared/team/SKILL.md": skill("description: From the team") },
    config: { exts: { skillsLoader: { remote: { topic: "dogs" }, files: { skillDirs: ["shared"] } } } },
  });
  expect(await bor.system()).toContain("- team: From the team\n- dogs: From code");
  expect((await bor.listing()).problems).toMatchObject([
    { path: "broken", message: expect.stringContaining("No way") },
  ]);
});

test("a skill that does not load is named once on the terminal", async () => {
  const bor = await prepareFolder({ model: [says("Hi.")], files: { "skills/tides/SKILL.md": skill("name: tides") } });
  const { stderr } = await bor.cli(["ask", "Hello"]);
  expect(stderr.match(/tides\/SKILL.md did not load: SKILL.md needs a description/g)).toHaveLength(1);
});

test("a skill whose file is named in lower case can be read, edited and deleted", async () => {
  const bor = await start({ files: { "skills/tides/skill.md": skill("description: Old") } });
  expect((await bor.api("GET", "/api/skills/tides")).source).toContain("Old");
  await bor.api("PUT", "/api/skills/tides", { source: skill("description: New") });
  expect(bor.read("skills/tides/skill.md")).toContain("New");
  await bor.api("DELETE", "/api/skills/tides");
  expect((await bor.listing()).skills).toEqual([]);
});
