import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import { join } from "node:path";
import { json as readJson, text } from "node:stream/consumers";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { expect, test } from "vitest";
import { startServer } from "../../support/server.ts";
import { statelessServer } from "./servers/stateless.mjs";
import { startWithServers } from "./support.ts";

/** An MCP server that is also its own authorization server, with refresh tokens that work once. */
async function startProtected(overrides = {}) {
  const mcp = toNodeHandler(createMcpHandler(statelessServer));
  const state = { clients: [], issued: 0, refreshes: 0, access: undefined, refresh: undefined, onUse: () => undefined };
  let authorization;
  function grant(form) {
    const proof = createHash("sha256")
      .update(form.get("code_verifier") ?? "")
      .digest("base64url");
    const isRefresh = form.get("grant_type") === "refresh_token";
    const isValid = isRefresh
      ? form.get("refresh_token") === state.refresh
      : proof === authorization.get("code_challenge");
    if (!isValid || form.get("resource") !== `${url}/mcp`)
      return [{ error: "invalid_grant" }, overrides.refusal ?? 400];
    state.refreshes += isRefresh ? 1 : 0;
    state.access = `access-token-${++state.issued}`;
    state.refresh = `refresh-token-${state.issued}`;
    return [{ access_token: state.access, refresh_token: state.refresh, token_type: "Bearer", expires_in: 3600 }];
  }
  const { url, hits } = await startServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, url);
    const json = (body, status = 200) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    if (pathname === "/.well-known/oauth-protected-resource/mcp") {
      return json({ resource: `${url}/mcp`, authorization_servers: [url], ...overrides.resource });
    }
    if (pathname === "/.well-known/oauth-authorization-server") {
      const endpoints = ["authorization", "token", "registration"].map((name) => [
        `${name}_endpoint`,
        `${url}/${name}`,
      ]);
      return json({
        issuer: url,
        ...Object.fromEntries(endpoints),
        code_challenge_methods_supported: ["S256"],
        ...overrides.server,
      });
    }
    if (pathname === "/registration") {
      if (overrides.registration) return json(overrides.registration, 400);
      return json({ client_id: `client-${state.clients.push(await readJson(request))}` }, 201);
    }
    if (pathname === "/token") {
      const reply = grant(new URLSearchParams(await text(request)));
      await state.beforeToken?.();
      return json(...reply);
    }
    if (pathname === "/authorization") {
      authorization = searchParams;
      const back = new URLSearchParams({ code: "c", state: searchParams.get("state"), iss: overrides.iss ?? url });
      return response.writeHead(302, { location: `${searchParams.get("redirect_uri")}?${back}` }).end();
    }
    if (request.headers.authorization !== `Bearer ${state.access}`) {
      return response.writeHead(401, { "www-authenticate": 'Bearer scope="notes"' }).end();
    }
    if (state.wantedScope && !authorization.get("scope").includes(state.wantedScope)) {
      const challenge = `Bearer error="insufficient_scope", scope="${state.wantedScope}"`;
      return response.writeHead(403, { "www-authenticate": challenge }).end();
    }
    state.onUse();
    await mcp(request, response);
  });
  return { url, hits, state };
}

const beginSignIn = async (bor) => (await bor.api("POST", "/api/mcp/installed/far/sign-in")).url;

test("three requests that meet an expired token share one refresh, which is saved before it is used", async () => {
  const { url, state } = await startProtected();
  const bor = await startWithServers();
  const { servers } = await bor.api("POST", "/api/mcp/install", { mcpServers: { far: { url: `${url}/mcp` } } });
  expect(servers[0].state).toBe("needs_sign_in");
  await expect(bor.text("far/add")).rejects.toThrow("bor mcp login far");

  const page = await beginSignIn(bor);
  expect(new URL(page).searchParams.get("scope")).toBe("notes");
  const back = await fetch(page);
  expect(await back.text()).toContain("signed in to far");
  expect((await fetch(back.url)).status).toBe(401);
  expect((await bor.server("far")).state).toBe("running");

  const savedWhenUsed = [];
  state.access = "expired";
  state.onUse = () => savedWhenUsed.push(bor.read("mcp/oauth.json").includes(state.refresh));
  expect(await Promise.all([1, 2, 3].map((a) => bor.text("far/add", { a, b: 1 })))).toEqual(["2", "3", "4"]);
  expect(state.refreshes).toBe(1);
  expect(savedWhenUsed).toEqual([true, true, true]);

  await bor.restart("SIGKILL");
  expect(await bor.text("far/route", { region: state.access })).toBe("[secret]");
  expect(statSync(join(bor.dataDir, "mcp/oauth.json")).mode & 0o777).toBe(0o600);

  Object.assign(state, { access: "expired", refresh: "revoked", onUse: () => undefined });
  await expect(bor.text("far/add", { a: 1, b: 1 })).rejects.toThrow("sign in");
  await fetch(await beginSignIn(bor));
  expect(await bor.text("far/add", { a: 1, b: 1 })).toBe("2");

  await bor.api("DELETE", "/api/mcp/installed/far");
  expect(JSON.parse(bor.read("mcp/oauth.json"))).toEqual({});
});

test.each([
  [403, "sign in", "needs_sign_in"],
  [404, "sign in", "needs_sign_in"],
  [503, "gave no token", "running"],
])("a refresh that meets HTTP %i says %j", async (refusal, message, serverState) => {
  const { url, state } = await startProtected({ refusal });
  const bor = await startWithServers({ far: { url: `${url}/mcp` } });
  await fetch(await beginSignIn(bor));
  const { refresh } = state;
  Object.assign(state, { access: "expired", refresh: "revoked" });
  await expect(bor.text("far/add", { a: 1, b: 1 })).rejects.toThrow(message);
  expect((await bor.server("far")).state).toBe(serverState);
  expect(bor.read("mcp/oauth.json").includes(refresh)).toBe(serverState === "running");
});

test("a refresh that is refused late does not undo a sign-in made in the meantime", async () => {
  const { url, state } = await startProtected();
  const bor = await startWithServers({ far: { url: `${url}/mcp` } });
  await fetch(await beginSignIn(bor));
  const page = await beginSignIn(bor);
  Object.assign(state, { access: "expired", refresh: "revoked" });
  let back = Promise.resolve(new Response(null, { status: 500 }));
  state.beforeToken = async () => {
    state.beforeToken = undefined;
    back = fetch(page);
    await expect.poll(() => bor.read("mcp/oauth.json")).toContain("access-token-2");
  };
  // The sign-in starts the server anew, which ends this call.
  await expect(bor.text("far/add", { a: 1, b: 1 })).rejects.toMatchObject({ code: "cancelled" });
  expect((await back).status).toBe(200);
  expect(await bor.text("far/add", { a: 1, b: 1 })).toBe("2");
});

test("a sign-in asks for a refresh token where that takes a scope, and its client is registered for what it asks", async () => {
  const { url, state } = await startProtected({ server: { scopes_supported: ["notes", "offline_access"] } });
  const bor = await startWithServers({ far: { url: `${url}/mcp` } });
  async function signIn() {
    const page = await beginSignIn(bor);
    await fetch(page);
    return Object.fromEntries(new URL(page).searchParams);
  }
  const first = { client_id: "client-1", scope: "notes offline_access", prompt: "consent" };
  expect([await signIn(), await signIn()]).toMatchObject([first, first]);

  state.wantedScope = "sums";
  await expect(bor.text("far/add", { a: 1, b: 1 })).rejects.toThrow("sign in");
  expect(await signIn()).toMatchObject({ client_id: "client-2", scope: "notes offline_access sums" });
  expect(state.clients.map(({ scope }) => scope)).toEqual(["notes offline_access", "notes offline_access sums"]);
  expect(await bor.text("far/add", { a: 1, b: 1 })).toBe("2");
});

test("a sign-in stops at metadata that points somewhere it should not", async () => {
  const bystander = await startServer();
  const cases = [
    [{ resource: { authorization_servers: [bystander.url] } }, "is a private address"],
    [{ server: { registration_endpoint: `${bystander.url}/register` } }, "is a private address"],
    [{ resource: { resource: `${bystander.url}/mcp` } }, "tokens for another server"],
    [{ server: { issuer: bystander.url } }, "names another issuer"],
    [{ server: { authorization_endpoint: "javascript:alert(1)" } }, "is not a web address"],
    [{ server: { code_challenge_methods_supported: ["plain"] } }, "lacks PKCE"],
    [
      { registration: { error: "invalid_redirect_uri", error_description: "Use https." } },
      "invalid_redirect_uri, Use https.",
    ],
  ];
  const bor = await startWithServers();
  for (const [overrides, message] of cases) {
    await bor.api("POST", "/api/mcp/install", {
      mcpServers: { far: { url: `${(await startProtected(overrides)).url}/mcp` } },
    });
    await expect(beginSignIn(bor)).rejects.toThrow(message);
    await bor.api("DELETE", "/api/mcp/installed/far");
  }
  expect(bystander.hits).toEqual([]);
});

test("a code from another issuer is never redeemed", async () => {
  const { url, hits } = await startProtected({ iss: "https://elsewhere.invalid" });
  const bor = await startWithServers({ far: { url: `${url}/mcp` } });
  expect((await fetch(await beginSignIn(bor))).status).toBe(403);
  expect(hits).not.toContain("/token");
});
