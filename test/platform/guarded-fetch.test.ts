import { once } from "node:events";
import { request } from "node:http";
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from "node:zlib";
import { expect, test, vi } from "vitest";
import { startGuardProxy } from "../../server/features/browser/guard-proxy.ts";
import { guardedFetch } from "../../server/platform/guarded-fetch.ts";
import { makeCertificate } from "../support/certificate.ts";
import { onCleanup } from "../support/cleanup.ts";
import { startPresence } from "../support/presence.ts";
import { startProxy } from "../support/proxy.ts";
import { startServer } from "../support/server.ts";
import { redirectTo, startSite } from "../support/site.ts";

const get = (url, policy, options) =>
  guardedFetch(
    { url: new URL(url), signal: new AbortController().signal, maxBytes: 1000, ...options },
    { ownPorts: [], ...policy },
  );

test("the name is looked up once, and that address is the one dialled", async () => {
  const site = await startSite({ "/": "here" });
  const asked = [];
  const resolve = async (name) => asked.push(name) && [{ address: "127.0.0.1", family: 4 }];
  const { body } = await get(`http://localhost:${site.port}/`, { allowPrivate: [`localhost:${site.port}`], resolve });
  expect([body.toString(), asked]).toEqual(["here", ["localhost"]]);

  // The kept connection of the first request would still reach the site.
  const moved = async () => [{ address: "127.0.0.2", family: 4 }];
  const second = await startServer();
  await new Promise((done) => second.server.close(done));
  await once(second.server.listen(site.port, "127.0.0.2"), "listening");
  await get(`http://localhost:${site.port}/`, { allowPrivate: [`localhost:${site.port}`], resolve: moved });
  expect([site.hits, second.hits]).toEqual([["/"], ["/"]]);
});

test("each redirect is judged, and credentials stay with their origin", async () => {
  const other = await startSite({ "/caf%C3%A9": "arrived" });
  const site = await startSite({
    "/away": redirectTo(Buffer.from(`${other.url}/café`).toString("latin1"), 303),
    "/loop": redirectTo("/loop"),
    "/file": redirectTo("file:///notes.txt"),
  });
  const policy = { allowPrivate: [site.host] };
  await expect(get(`${site.url}/away`, policy)).rejects.toMatchObject({ code: "denied" });
  expect(other.hits).toEqual([]);
  await expect(get(`${site.url}/loop`, policy)).rejects.toThrow("more than 10 times");
  await expect(get(`${site.url}/file`, policy)).rejects.toThrow("not a web address");
  expect((await get(`${site.url}/away`, policy, { redirect: "manual" })).status).toBe(303);

  const post = { method: "POST", body: "data", headers: { "x-api-key": "key", accept: "text/html" } };
  const { body } = await get(`${site.url}/away`, { allowPrivate: [site.host, other.host] }, post);
  expect(body.toString()).toBe("arrived");
  expect(other.requests[0]).toMatchObject({ method: "GET", body: "", headers: { accept: "text/html" } });
  expect(other.requests[0].headers).not.toHaveProperty("x-api-key");
});

test("a body arrives whole, whatever the method", async () => {
  const site = await startSite({ "/": "done" });
  const methods = ["DELETE", "OPTIONS", "POST"];
  for (const method of methods) await get(site.url, { allowPrivate: [site.host] }, { method, body: "Zoë" });
  expect(site.requests).toMatchObject(methods.map((method) => ({ method, body: "Zoë" })));
});

test("the limit counts the body after decompression, and a reply that never ends times out", async () => {
  const site = await startSite();
  const policy = { allowPrivate: [site.host] };
  const encodings = [
    ["gzip", gzipSync],
    ["br", brotliCompressSync],
    ["deflate", deflateSync],
    ["deflate", deflateRawSync],
    ["identity", String],
  ];
  for (const [encoding, compress] of encodings) {
    site.pages["/"] = ({ url }) => ({
      headers: { "content-encoding": encoding },
      body: compress("a".repeat(Number(url.slice(2)))),
    });
    expect((await get(`${site.url}/?1000`, policy)).body.toString()).toBe("a".repeat(1000));
    await expect(get(`${site.url}/?1001`, policy)).rejects.toMatchObject({ code: "too_large" });
  }
  site.pages["/"] = { headers: { "content-encoding": "gzip" }, body: "plain" };
  await expect(get(site.url, policy)).rejects.toThrow("could not be decompressed");

  const odd = await startServer((_request, response) =>
    response.writeHead(101, { connection: "upgrade", upgrade: "other" }).end(),
  );
  await expect(get(odd.url, { allowPrivate: [odd.host] })).rejects.toThrow("another protocol");

  const slow = await startServer((_request, response) => response.write("…"));
  await expect(get(slow.url, { allowPrivate: [slow.host] }, { timeoutMs: 50 })).rejects.toMatchObject({
    code: "timeout",
  });
});

test("requests travel through the proxy of the environment, with its login, and check the certificate", async () => {
  const certificate = makeCertificate("search.test");
  const reply = (_request, response) =>
    response.end(JSON.stringify({ results: [{ title: "Found", url: "https://found.test/" }] }));
  const { port } = await startServer(reply, { certificate });
  const proxy = await startProxy((target) => (target.startsWith("refused") ? { status: 407 } : { port }), reply);
  const env = {
    HTTPS_PROXY: `http://ann:p%40ss@${proxy.host}`,
    HTTP_PROXY: proxy.url,
    NODE_EXTRA_CA_CERTS: certificate.path,
  };
  const bor = await startPresence({ env });
  const searchAt = async (baseUrl) => {
    await bor.api("PATCH", "/api/config", { web: { search: { provider: "searxng", baseUrl } } });
    return (await bor.call("bos://web/search/query", { query: "q" })).results[0].title;
  };

  expect([await searchAt("https://search.test"), await searchAt("https://search.test")]).toEqual(["Found", "Found"]);
  expect([proxy.tunnels, proxy.logins]).toEqual([["search.test:443"], ["ann:p@ss"]]);
  const asked = once(proxy.server, "request");
  expect(await searchAt("http://bob:pw@search.test")).toBe("Found");
  expect((await asked)[0].headers.authorization).toBe(`Basic ${btoa("bob:pw")}`);
  expect(proxy.hits).toEqual(["http://search.test/search?q=q&format=json"]);
  await expect(searchAt("https://other.test")).rejects.toThrow("does not match certificate");
  await expect(searchAt("https://refused.test")).rejects.toThrow("user name and password");
});

/** Here site.test is `site`. By the time that the proxy looks the name up, it leads to `inner`. */
async function startBehindProxy() {
  const [site, inner] = [await startSite({ "/": "site" }), await startSite({ "/": "inner" })];
  const route = (target) => ({ port: target === site.host ? site.port : inner.port, status: proxy.status });
  const proxy = await startProxy(route, (_request, response) => response.end("inner"));
  for (const name of ["http_proxy", "https_proxy"]) vi.stubEnv(name, proxy.url);
  vi.stubEnv("no_proxy", "none.test");
  onCleanup(() => vi.unstubAllEnvs());
  return {
    site,
    inner,
    proxy,
    name: `site.test:${site.port}`,
    resolve: async () => [{ address: "127.0.0.1", family: 4 }],
  };
}

test("behind a proxy, plain http reaches the address that was checked, or nothing", async () => {
  const { site, inner, proxy, name, resolve } = await startBehindProxy();
  const policy = { allowPrivate: [name], resolve };
  expect((await get(`http://${name}/?q`, policy, { method: "POST", body: "data" })).body.toString()).toBe("site");
  expect(site.requests).toMatchObject([{ url: "/?q", body: "data", headers: { host: name } }]);
  proxy.status = 403;
  await expect(get(`http://${name}/`, policy)).rejects.toThrow("forbids a tunnel");
  expect([proxy.tunnels, proxy.hits, inner.hits]).toEqual([[site.host, site.host], [], []]);
});

// The tunnel's own limit is 30 s, which is past this test's.
test("a proxy that never opens its tunnel holds a request no longer than its time limit", async () => {
  const { proxy, name, resolve } = await startBehindProxy();
  proxy.server.removeAllListeners("connect").on("connect", (_request, client) => {
    onCleanup(() => client.destroy());
    client.on("error", () => client.destroy());
  });
  for (const scheme of ["http", "https"]) {
    const waiting = get(`${scheme}://${name}/`, { allowPrivate: [name], resolve }, { timeoutMs: 50 });
    await expect(waiting).rejects.toMatchObject({ code: "timeout" });
  }
}, 20_000);

test("a name that only the proxy can look up is fetched over https, or if the owner lists it", async () => {
  const { proxy } = await startBehindProxy();
  const policy = { allowPrivate: [], resolve: () => Promise.reject(new Error("No such name")) };
  proxy.status = 403;
  for (const url of ["http://site.test/", "https://wiki.corp/"])
    await expect(get(url, policy)).rejects.toThrow("only the proxy can look up");
  await expect(get("https://site.test/", policy)).rejects.toThrow("did not connect");
  await get("http://site.test/", { ...policy, allowPrivate: ["site.test"] });
  expect([proxy.tunnels, proxy.hits]).toEqual([["site.test:443"], ["http://site.test/"]]);
});

test("behind a proxy, a tab's plain requests and WebSockets go to the checked address, and TLS goes by name", async () => {
  const { site, proxy, name, resolve } = await startBehindProxy();
  const closing = new AbortController();
  onCleanup(() => closing.abort());
  const login = { username: "tab", password: "pw" };
  const port = await startGuardProxy({ login, check: resolve, onFailure: () => undefined, signal: closing.signal });
  const ask = (options, event) => {
    const headers = { "proxy-authorization": `Basic ${btoa("tab:pw")}` };
    return once(request({ host: "127.0.0.1", port, headers, agent: false, ...options }).end(), event);
  };
  await ask({ path: `http://${name}/page` }, "response");
  for (const opening of [`GET /socket HTTP/1.1\r\nhost: ${name}\r\n\r\n`, "\x16\x03\x01"]) {
    const [, socket] = await ask({ method: "CONNECT", path: name }, "connect");
    socket.on("error", () => socket.destroy()).write(opening);
    await once(socket, "data");
  }
  expect(proxy.tunnels).toEqual([site.host, site.host, name]);
  expect(site.hits).toEqual(["/page", "/socket"]);
});
