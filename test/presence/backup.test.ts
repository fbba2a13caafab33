import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { encodeTarHeader, TAR_END } from "../../server/platform/tar.ts";
import { tempFolder } from "../support/cleanup.ts";
import { prepareFolder, startPresence, writeFiles } from "../support/presence.ts";
import { snapshotOf } from "../support/tree.ts";

async function backedUp(flags = []) {
  const outside = tempFolder();
  writeFiles(outside, { "private.txt": "outside-secret" });
  const bor = await startPresence({
    config: { name: "Rose", env: { A: "config-secret" }, envFile: "my.env" },
    files: {
      "my.env": "B=dotenv-secret",
      "mcp.json": {
        mcpServers: {
          a: { command: "x", args: ["postgres://me:login-secret@db.example/shop"], env: { C: "mcp-secret" } },
          b: { url: "https://mcp.example/?profile=work&apiKey=query-secret", disabled: true },
        },
      },
      "models/local.json": { baseUrl: "https://me:cached-secret@llm.example/v1", atMs: 0, models: [] },
      "replaced/1/secrets.json": { F: "replaced-secret" },
      "config.json.bak": { env: { A: "stray-secret" } },
      [`files/${"long näme 😀/".repeat(12)}a.txt`]: "deep",
      "files/run/secrets.json": "a user's own file",
      "presences/ann/config.json": { envFile: "her.env" },
      "presences/ann/her.env": "D=nested-secret",
      "presences-trash/bob.1/secrets.json": { E: "deleted-secret" },
      "presences-trash/bob.1/files/a.txt": "a deleted presence's file",
      "trash/1/a.txt": "a trashed file",
      "files/tool.sh": "#!/bin/sh",
    },
  });
  chmodSync(join(bor.home, "tool.sh"), 0o755);
  symlinkSync(outside, join(bor.home, "link"));
  await bor.api("PATCH", "/api/config", { theme: "tide" });
  const file = join(tempFolder(), "bor.tar.gz");
  expect(await bor.cli(["backup", file, ...flags])).toMatchObject({ code: 0, stderr: "" });
  return { bor, file, text: gunzipSync(readFileSync(file)).toString() };
}

test("a backup of a running presence opens with tar, follows no link and holds no secret", async () => {
  const { bor, file, text } = await backedUp();
  const unpacked = tempFolder();
  execFileSync("tar", ["-xpzf", file, "-C", unpacked]);
  expect(snapshotOf(join(unpacked, "files"))).toEqual(snapshotOf(bor.home));
  for (const kept of ["a deleted presence's file", "a trashed file", "me:@db.example/shop", "?profile=work&apiKey="])
    expect(text).toContain(kept);
  expect(text).not.toMatch(new RegExp(`\\w+-secret|${bor.key}`));
  expect(readdirSync(unpacked)).not.toContain("gateway.state");
});

test("a restored presence has the same files, config and chain, and with --secrets the same key", async () => {
  const { bor, file } = await backedUp(["--secrets"]);
  const copy = await prepareFolder();
  expect((await copy.cli(["restore", file])).code).toBe(0);
  const restored = await startPresence({ dataDir: copy.dataDir });
  expect(snapshotOf(restored.home)).toEqual(snapshotOf(bor.home));
  expect([restored.key, restored.read("config.json")]).toEqual([bor.key, bor.read("config.json")]);
  expect((await restored.api("GET", "/api/audit/verify")).ok).toBe(true);
});

test("a presence restored without its secrets starts", async () => {
  const { file } = await backedUp();
  const copy = await prepareFolder();
  await copy.cli(["restore", file]);
  expect((await (await startPresence({ dataDir: copy.dataDir })).api("GET", "/api/status")).name).toBe("Rose");
});

test("restore never overwrites a folder in use, and replaces a stopped one only when told to", async () => {
  const { file } = await backedUp();
  const other = await startPresence({ dataDir: join(tempFolder(), "data"), files: { "files/mine.txt": "mine" } });
  expect((await other.cli(["restore", file, "--replace"])).stderr).toContain("is in use");
  await other.stop();
  expect((await other.cli(["restore", file])).stderr).toContain("is not empty");
  const { movedTo } = JSON.parse((await other.cli(["restore", file, "--replace", "--json"])).stdout);
  expect(readFileSync(join(movedTo, "files/mine.txt"), "utf8")).toBe("mine");
  // Beside the folder, its keys would be open to a grant of the user's home, and a container could not write there.
  expect(dirname(movedTo)).toBe(join(other.dataDir, "replaced"));
  expect(other.read("files/tool.sh")).toBe("#!/bin/sh");
});

test("an archive that tar itself made from a data folder restores too", async () => {
  const { bor } = await backedUp();
  await bor.stop();
  const [file, copy] = [join(tempFolder(), "own.tar.gz"), await prepareFolder()];
  execFileSync("tar", ["-czf", file, "-C", bor.dataDir, "."]);
  expect((await copy.cli(["restore", file])).stderr).toBe("");
  expect(snapshotOf(copy.home)).toEqual(snapshotOf(bor.home));
});

test("a damaged archive, or one whose names lead out, restores nothing", async () => {
  const { file } = await backedUp();
  const outside = tempFolder();
  const entry = (header) => encodeTarHeader({ type: "file", mode: 0o644, size: 0, modifiedMs: 0, ...header });
  const archives = [
    [readFileSync(file).subarray(0, -20), "damaged or cut short"],
    [Buffer.from("not an archive"), "not a .tar.gz"],
    [gzipSync(Buffer.concat([entry({ name: "a.txt" }), TAR_END])), "not a BOR backup"],
    [gzipSync(Buffer.concat([entry({ name: "../../escaped" }), TAR_END])), "leads out"],
    [
      gzipSync(
        Buffer.concat([entry({ name: "out", type: "link", linkTo: outside }), entry({ name: "out/escaped" }), TAR_END]),
      ),
      "link",
    ],
  ];
  for (const [bytes, cause] of archives) {
    writeFileSync(file, bytes);
    const copy = await prepareFolder();
    expect(await copy.cli(["restore", file])).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) });
    expect(Object.keys(snapshotOf(copy.dataDir))).toEqual(["run", "run/holder"]);
  }
  expect(existsSync(join(outside, "escaped"))).toBe(false);
});
