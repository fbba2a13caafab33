import { request } from "node:http";
import { expect, test } from "vitest";
import { manualClock } from "../support/clock.ts";
import { startPresence } from "../support/presence.ts";

/** `fetch` would not send a Host of our choosing. */
function statusWith(bor, headers, path = "/api/status") {
  return new Promise((resolve, reject) => {
    request(bor.url + path, { headers: { authorization: `Bearer ${bor.key}`, ...headers } }, (response) =>
      resolve(response.resume().statusCode),
    )
      .on("error", reject)
      .end();
  });
}

test("every route in the table answers 401 without the key, or with a wrong one", async () => {
  const bor = await startPresence();
  const { routes } = await bor.call("bos://system/presence/routes");
  const open = routes.filter((entry) => entry.open).map(({ route }) => route);
  expect(open.filter((route) => route.includes(" /api"))).toEqual(["GET /api/health"]);
  expect(
    open.filter((route) => !/ \/(api\/health|shell\/.*|auth\/session|hooks\/.*|oauth\/.*|mcp\/oauth.*)?$/.test(route)),
  ).toEqual([]);

  const closed = [...routes.filter((entry) => !entry.open).map(({ route }) => route), "GET /api/unknown"];
  expect(closed).toContain("POST /api/bus/resolve");
  for (const route of closed) {
    const [method, pattern] = route.split(" ");
    for (const token of [null, "wrong", `${bor.key}x`]) {
      const response = await bor.request(method, pattern.replace(/:\w+|\*/g, "app-x"), { token });
      expect([route, response.status, (await response.json()).error.code]).toEqual([route, 401, "unauthorized"]);
      expect(response.headers.has("set-cookie")).toBe(false);
    }
  }
});

test("a foreign Host or Origin gets 403, even with the key", async () => {
  const bor = await startPresence();
  for (const host of [
    "evil.example",
    `evil.example:${bor.port}`,
    `127.0.0.1.evil.example:${bor.port}`,
    `203.0.113.7:${bor.port}`,
  ]) {
    for (const path of ["/api/status", "/api/health", "/"])
      expect([host, await statusWith(bor, { host }, path)]).toEqual([host, 403]);
  }
  for (const origin of [
    "https://evil.example",
    "null",
    `http://127.0.0.1:${bor.port + 1}`,
    `${bor.url}.evil.example`,
  ]) {
    expect([origin, await statusWith(bor, { origin })]).toEqual([origin, 403]);
  }
  expect(await statusWith(bor, { origin: bor.url })).toBe(200);
  expect(await statusWith(bor, { host: `localhost:${bor.port}`, origin: `http://localhost:${bor.port}` })).toBe(200);
});

test("publicUrl adds one Host and one Origin", async () => {
  const bor = await startPresence({ config: { gateway: { publicUrl: "https://bor.example" } } });
  expect(await statusWith(bor, { host: "bor.example", origin: "https://bor.example" })).toBe(200);
  expect(await statusWith(bor, { host: "bor.example", origin: "http://bor.example" })).toBe(403);
  expect((await bor.api("POST", "/api/sign-in-link", {})).publicUrl).toMatch(/^https:\/\/bor\.example\/#code=/);
});

test("a signed URL opens one resource for a while, and no other route", async () => {
  const clock = manualClock();
  const bor = await startPresence({ clock, files: { "files/a b.txt": "A", "files/b.txt": "B" } });
  const get = async (path) => (await bor.request("GET", path, { token: null })).status;
  const { url } = await bor.api("POST", "/api/sign", { path: "/api/files/raw?path=a b.txt" });
  expect(await get(url)).toBe(200);
  expect(await get(url.replace("a%20b", "b"))).toBe(401);
  expect(await get((await bor.api("POST", "/api/sign", { path: "/api/config" })).url)).toBe(401);
  await clock.advance(11 * 60_000);
  expect(await get(url)).toBe(401);
});

test("a sign-in code expires after ten minutes", async () => {
  const clock = manualClock();
  const bor = await startPresence({ clock });
  const [, code] = (await bor.api("POST", "/api/sign-in-link", {})).url.split("#code=");
  await clock.advance(11 * 60_000);
  await expect(bor.api("POST", "/auth/session", { code }, { token: null })).rejects.toMatchObject({ status: 401 });
});

test.each([
  ["broken JSON", '{"uri": ', 400, "is not valid JSON: it ends too early"],
  ["bytes that are not UTF-8", Buffer.from([0x7b, 0xff, 0x7d]), 400, "is not UTF-8"],
  ["a missing field", {}, 400, '"uri" is required'],
  ["an unknown service", { uri: "bos://system/presence/statu" }, 404, 'Did you mean "bos://system/presence/status"'],
  ["deep nesting", `${"[".repeat(100_000)}${"]".repeat(100_000)}`, 413, "deeper than 64 levels"],
  ["an oversized body", { uri: "x".repeat(9 * 1024 * 1024) }, 413, "limit of 8 MB"],
])("%s is refused with its cause, and the next request works", async (_name, body, status, cause) => {
  const bor = await startPresence();
  await expect(bor.api("POST", "/api/bus/resolve", body)).rejects.toMatchObject({
    status,
    message: expect.stringContaining(cause),
  });
  expect((await bor.call("bos://system/presence/status")).pid).toBe(bor.pid);
});

test("the shell's files come with their policy, and no other file can be reached through them", async () => {
  const bor = await startPresence();
  const page = await bor.request("GET", "/", { token: null });
  expect(page.headers.get("content-security-policy")).toContain("require-trusted-types-for 'script'");
  for (const path of ["/shell/..%2Fbor.cjs", "/shell/..%2F..%2Fpackage.json", "/shell/%00"]) {
    expect((await bor.request("GET", path, { token: null })).status).toBe(404);
  }
});

test("a key with spaces opens the API, and a stream that it opened ends when the key is replaced", async () => {
  const bor = await startPresence({ files: { "secrets.json": { BOR_API_KEY: "four plain english words" } } });
  expect((await bor.request("GET", "/api/status", { token: "words" })).status).toBe(401);
  const stream = await bor.request("GET", "/api/events");
  await bor.api("PATCH", "/api/config", { name: "Rose" });
  await bor.api("PATCH", "/api/config", { secrets: { BOR_API_KEY: "another-key" } });
  expect((await stream.text()).match(/^event: .*/gm)).toEqual(["event: config"]);
});
