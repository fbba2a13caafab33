import { mkdirSync, readdirSync, renameSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { FolderMemo, isSettled } from "../../server/platform/folder-memo.ts";
import { Root } from "../../server/platform/root.ts";
import { tempFolder } from "../support/cleanup.ts";
import { writeFiles } from "../support/presence.ts";

test("a remembered folder is read again after any change to it, and never through a link", async () => {
  const root = Root.at(tempFolder());
  writeFiles(root.path, { "a/one": "", "b/two": "" });
  const at = (path) => join(root.path, path);
  const memo = new FolderMemo((here) => readdirSync(here).sort().join());
  async function remember() {
    await expect.poll(() => isSettled(statSync(at("a"))), { timeout: 5000 }).toBe(true);
    memo.of(root, "a");
  }
  for (const [change, names] of [
    [() => writeFileSync(at("a/new"), ""), "new,one"],
    [() => renameSync(at("a/one"), at("a/uno")), "new,uno"],
    [() => rmSync(at("a/new")), "uno"],
    [() => [renameSync(at("a"), at("c")), renameSync(at("b"), at("a"))], "two"],
  ]) {
    await remember();
    change();
    expect(memo.of(root, "a")).toBe(names);
    // Within the same tick of the folder's clock.
    mkdirSync(at("a/zz"));
    expect(memo.of(root, "a")).toBe([names, "zz"].join());
    rmSync(at("a/zz"), { recursive: true });
  }
  await remember();
  renameSync(at("a"), at("d"));
  symlinkSync("d", at("a"));
  expect(() => memo.of(root, "a")).toThrow(/link/);
});
