// Finds a server's authorization server. All but the first address come from outside, so each passes the address guard.
import { type Infer, s } from "../../../bus/schema.ts";
import { findFaults, parse } from "../../../bus/schema-check.ts";
import { parseWebUrl } from "../../../platform/address-guard.ts";
import { BorError } from "../../../platform/errors.ts";

export type FetchJson = (
  url: URL,
  init?: { method: string; headers: Record<string, string>; body: string },
) => Promise<{ status: number; json: unknown }>;

const names = s.optional(s.array(s.string()));
const flag = s.optional(s.boolean());
const resourceMetadata = s.object(
  { resource: s.string(), authorization_servers: names, scopes_supported: names },
  { open: true },
);
const serverMetadata = s.object(
  {
    issuer: s.string(),
    authorization_endpoint: s.string(),
    token_endpoint: s.string(),
    registration_endpoint: s.optional(s.string()),
    code_challenge_methods_supported: names,
    token_endpoint_auth_methods_supported: names,
    scopes_supported: names,
    client_id_metadata_document_supported: flag,
    authorization_response_iss_parameter_supported: flag,
  },
  { open: true },
);

export type AuthorizationServer = Infer<typeof serverMetadata>;

export interface Discovered {
  server: AuthorizationServer;
  /** What the tokens are to be good for. */
  resource: string;
  scopes: string[];
}

/** A parameter of a `WWW-Authenticate` header. */
function challengeParameter(challenge: string, name: "scope" | "resource_metadata"): string | undefined {
  const match = new RegExp(`(?:^|[\\s,])${name}=(?:"([^"]*)"|([^\\s,]+))`, "i").exec(challenge);
  return match?.[1] ?? match?.[2];
}

export async function discover(url: URL, challenge: string, fetchJson: FetchJson): Promise<Discovered> {
  const named = challengeParameter(challenge, "resource_metadata");
  const places = named
    ? [parseWebUrl(named)]
    : [wellKnown("oauth-protected-resource", url), wellKnown("oauth-protected-resource", new URL(url.origin))];
  const found = await firstFound(places, fetchJson);
  const described = findFaults(resourceMetadata, found).length === 0 ? parse(resourceMetadata, found, "") : undefined;
  const resource = described?.resource ?? url.origin + url.pathname;
  if (!isWithin(url, parseWebUrl(resource))) {
    throw new BorError("failed", "Its metadata asks for tokens for another server, so the sign-in was stopped.");
  }
  const issuer = described?.authorization_servers?.[0];
  const server = await findServer(parseWebUrl(issuer ?? url.origin), issuer !== undefined, fetchJson);
  const { authorization_endpoint, token_endpoint, registration_endpoint } = server;
  for (const endpoint of [authorization_endpoint, token_endpoint, registration_endpoint]) requireTls(endpoint);
  if (server.code_challenge_methods_supported?.includes("S256") === false) {
    throw new BorError("failed", "Its authorization server lacks PKCE with S256, which a safe sign-in needs.");
  }
  const scopes = challengeParameter(challenge, "scope")?.match(/\S+/g) ?? described?.scopes_supported ?? [];
  return { server, resource, scopes };
}

async function findServer(issuer: URL, isNamed: boolean, fetchJson: FetchJson): Promise<AuthorizationServer> {
  const places = [
    wellKnown("oauth-authorization-server", issuer),
    wellKnown("openid-configuration", issuer),
    new URL(`${issuer.origin}${pathOf(issuer)}/.well-known/openid-configuration`),
  ];
  const found = await firstFound(places, fetchJson);
  if (found === undefined && isNamed) throw new BorError("failed", `${issuer.host} publishes no OAuth metadata.`);
  if (found === undefined) {
    // The paths that the revision of 2025-03-26 sets for a server without metadata.
    const { origin } = issuer;
    return {
      issuer: origin,
      authorization_endpoint: `${origin}/authorize`,
      token_endpoint: `${origin}/token`,
      registration_endpoint: `${origin}/register`,
    };
  }
  const server = parse(serverMetadata, found, `The OAuth metadata of ${issuer.host}`);
  if (isNamed && server.issuer.replace(/\/$/, "") !== issuer.origin + pathOf(issuer)) {
    throw new BorError(
      "failed",
      `The OAuth metadata of ${issuer.host} names another issuer, so the sign-in was stopped.`,
    );
  }
  return server;
}

async function firstFound(places: URL[], fetchJson: FetchJson): Promise<unknown> {
  for (const place of new Set(places.map(String))) {
    const { status, json } = await fetchJson(new URL(place));
    if (status === 200 && json !== undefined) return json;
  }
  return undefined;
}

const pathOf = (url: URL): string => url.pathname.replace(/\/$/, "");

function wellKnown(name: string, url: URL): URL {
  return new URL(`${url.origin}/.well-known/${name}${pathOf(url)}`);
}

function isWithin(url: URL, resource: URL): boolean {
  return url.origin === resource.origin && `${pathOf(url)}/`.startsWith(`${pathOf(resource)}/`);
}

function requireTls(endpoint: string | undefined): void {
  const url = endpoint === undefined ? undefined : parseWebUrl(endpoint);
  if (url?.protocol === "http:" && !["localhost", "127.0.0.1", "[::1]"].includes(url.hostname)) {
    throw new BorError("failed", `Its sign-in at ${url.host} is not over https, so it was stopped.`);
  }
}
