import { readdirSync } from "node:fs";
import { request } from "node:http";
import { expect, test } from "vitest";
import { tempFolder } from "../../support/cleanup.ts";
import { manualClock } from "../../support/clock.ts";
import { startWorker } from "../../support/machine.ts";
import { writeFiles } from "../../support/presence.ts";

const textOf = async (bor, path) => await (await bor.raw(path)).text();
const conflict = { status: 409, code: "conflict" };

test("names with spaces, accents, CJK and emoji survive upload, rename, move, tools and download", async () => {
  const bor = await startWorker();
  for (const name of [
    "a b  c.txt",
    "crème brûlée.txt".normalize("NFD"),
    "報告書.txt",
    "🎉 100% (a+b)&'#?\".txt",
    "-rf\n.txt",
  ]) {
    expect(await bor.upload(`in/${name}`, name)).toEqual({ path: `in/${name}`, size: Buffer.byteLength(name) });
    await bor.api("POST", "/api/files/rename", { path: `in/${name}`, name: `ñ ${name}` });
    const { path } = await bor.api("POST", "/api/files/move", { from: `in/ñ ${name}`, to: `出/${name}` });
    expect((await bor.api("GET", "/api/files?path=出")).entries).toContainEqual(
      expect.objectContaining({ name, path, type: "file", size: Buffer.byteLength(name) }),
    );
    expect((await bor.use("read_file", { path })).saw).toBe(name);
    const response = await bor.raw(path);
    expect(decodeURIComponent(response.headers.get("content-disposition").split("UTF-8''")[1])).toBe(name);
    expect(await response.text()).toBe(name);
  }
});

test("nothing is overwritten unless that is asked for", async () => {
  const bor = await startWorker({ home: { "a.txt": "first", "b.txt": "b", "dir/c": "" } });
  await expect(bor.upload("a.txt", "second")).rejects.toMatchObject(conflict);
  await expect(bor.api("POST", "/api/files/move", { from: "b.txt", to: "a.txt" })).rejects.toMatchObject(conflict);
  await expect(bor.api("POST", "/api/files/rename", { path: "b.txt", name: "dir" })).rejects.toMatchObject(conflict);
  await expect(bor.api("POST", "/api/files/folder", { path: "dir" })).rejects.toMatchObject(conflict);
  await expect(bor.api("POST", "/api/files/move", { from: "dir", to: "dir/in" })).rejects.toThrow("into itself");
  await expect(bor.call("bos://files/home/write-bytes", { path: "a.txt", base64: "eA==" })).rejects.toMatchObject(
    conflict,
  );
  const copies = await Promise.all(["x", "y", "z"].map((text) => bor.upload("a.txt", text, { unique: true })));
  expect(copies.map(({ path }) => path).sort()).toEqual(["a (2).txt", "a (3).txt", "a (4).txt"]);
  expect(await Promise.all(copies.map(({ path }) => textOf(bor, path)))).toEqual(["x", "y", "z"]);
  expect(await textOf(bor, "a.txt")).toBe("first");

  const version = JSON.parse((await bor.raw("a.txt")).headers.get("etag"));
  await bor.upload("a.txt", "saved", { version });
  await expect(bor.upload("a.txt", "stale", { version })).rejects.toMatchObject(conflict);
  await bor.upload("a.txt", "forced", { overwrite: true });
  expect(await bor.call("bos://files/home/read-bytes", { path: "a.txt" })).toEqual({
    base64: btoa("forced"),
    mimeType: "text/plain",
    size: 6,
  });
});

test("an upload that is too large or breaks off leaves nothing", async () => {
  const bor = await startWorker({ config: { limits: { uploadBytes: 1000 } } });
  await expect(bor.upload("big", "x".repeat(1001))).rejects.toMatchObject({ status: 413 });
  const begin = () =>
    request(`${bor.url}/api/files/upload?path=part`, {
      method: "POST",
      headers: { authorization: `Bearer ${bor.key}` },
    });
  const chunked = await new Promise((resolve) =>
    begin().on("response", resolve).on("error", resolve).write("x".repeat(1001)),
  );
  expect(chunked.statusCode).toBe(413);
  chunked.destroy();

  const broken = begin().on("error", () => broken.destroy());
  broken.write("half");
  await expect.poll(() => readdirSync(bor.home)).toHaveLength(1);
  expect((await bor.api("GET", "/api/files")).entries).toEqual([]);
  broken.destroy();
  await expect.poll(() => readdirSync(bor.home)).toEqual([]);
  expect(bor.output.stderr).toBe("");
});

test("ranges are served, and a signed URL opens one file only", async () => {
  const bor = await startWorker({ home: { "a.mp4": "0123456789", empty: "", other: "x" } });
  for (const [range, status, body, contentRange] of [
    ["bytes=2-4", 206, "234", "bytes 2-4/10"],
    ["bytes=7-", 206, "789", "bytes 7-9/10"],
    ["bytes=-2", 206, "89", "bytes 8-9/10"],
    ["bytes=8-99", 206, "89", "bytes 8-9/10"],
    ["bytes=10-", 416, "", "bytes */10"],
    ["bytes=4-2", 200, "0123456789", null],
    ["bytes=0-1,4-5", 200, "0123456789", null],
  ]) {
    const response = await bor.raw("a.mp4", { headers: { range } });
    expect([response.status, await response.text(), response.headers.get("content-range")]).toEqual([
      status,
      body,
      contentRange,
    ]);
  }
  expect((await bor.raw("a.mp4", { headers: { range: "bytes=2-4", "if-range": '"older"' } })).status).toBe(200);
  expect(await textOf(bor, "empty")).toBe("");

  const { url } = await bor.api("POST", "/api/sign", { path: "/api/files/raw?path=a.mp4" });
  expect((await bor.request("GET", url, { token: null })).status).toBe(200);
  expect((await bor.request("GET", url.replace("a.mp4", "other"), { token: null })).status).toBe(401);
});

test("what is deleted waits in the trash for 30 days, and comes back without overwriting", async () => {
  const clock = manualClock();
  const bor = await startWorker({ clock, home: { "dir/a.txt": "old", "b.txt": "b", "c.txt": "c" } });
  const inTrash = async () => (await bor.api("GET", "/api/files/trash")).items.map(({ path }) => path);
  const { trashId } = await bor.api("DELETE", "/api/files?path=dir");
  await bor.upload("dir/a.txt", "new");
  expect(await bor.api("POST", `/api/files/trash/${trashId}/restore`)).toEqual({ path: "dir (2)" });
  expect([await textOf(bor, "dir/a.txt"), await textOf(bor, "dir (2)/a.txt")]).toEqual(["new", "old"]);

  await bor.api("DELETE", "/api/files?path=b.txt");
  expect(await inTrash()).toEqual(["b.txt"]);
  await clock.jump(31 * 24 * 3_600_000);
  await bor.api("DELETE", "/api/files?path=c.txt");
  expect(await inTrash()).toEqual(["c.txt"]);
  await expect(bor.api("DELETE", "/api/files/trash?id=../files")).rejects.toMatchObject({ code: "not_found" });
  await bor.api("DELETE", "/api/files/trash");
  expect(await inTrash()).toEqual([]);
});

test("a folder named ~ in BOR Home is never mistaken for the user's home", async () => {
  const userHome = tempFolder();
  writeFiles(userHome, { "a.txt": "real" });
  const bor = await startWorker({ env: { HOME: userHome }, home: { "~/a.txt": "stray" } });
  await bor.api("POST", "/api/files/folders", { path: "~", writable: true });
  const { entries } = await bor.api("GET", "/api/files?recursive=true");
  expect(entries.map(({ path }) => path)).toEqual(["./~", "./~/a.txt"]);
  const { trashId } = await bor.api("DELETE", `/api/files?path=${entries[1].path}`);
  await bor.upload("./~/a.txt", "newer");
  expect(await bor.api("POST", `/api/files/trash/${trashId}/restore`, {})).toEqual({ path: "./~/a (2).txt" });
  expect(bor.read("files/~/a (2).txt")).toBe("stray");
  expect(await (await bor.raw("~/a.txt")).text()).toBe("real");
});
