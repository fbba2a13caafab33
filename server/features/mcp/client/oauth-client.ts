// Who BOR is to an authorization server.
import { s } from "../../../bus/schema.ts";
import { parse } from "../../../bus/schema-check.ts";
import { BorError } from "../../../platform/errors.ts";
import { isObject } from "../../../platform/json.ts";
import type { ServerEntry } from "../config.ts";
import type { OAuthClient } from "../logins.ts";
import type { AuthorizationServer, FetchJson } from "./oauth-discovery.ts";

export interface ClientSources {
  server: AuthorizationServer;
  settings: ServerEntry["oauth"];
  /** From an earlier sign-in. */
  known: OAuthClient | undefined;
  metadataUrl: string | undefined;
  redirectUri: string;
  /** A server may hold a client to the scopes that it registered with. */
  scope: string | undefined;
}

const optionalText = s.optional(s.string());
const registration = s.object(
  { client_id: s.string(), client_secret: optionalText, token_endpoint_auth_method: optionalText },
  { open: true },
);
const MAX_REASON_CHARACTERS = 200;
const SECRET_METHODS = ["client_secret_basic", "client_secret_post"];

/** In the protocol's order: the owner's own client, a metadata document, and else a new registration. */
export async function obtainClient(sources: ClientSources, fetchJson: FetchJson): Promise<OAuthClient> {
  const { server, settings, known, metadataUrl, redirectUri, scope } = sources;
  const supported = server.token_endpoint_auth_methods_supported ?? SECRET_METHODS;
  const secretMethod = SECRET_METHODS.find((method) => supported.includes(method)) ?? "none";
  if (settings?.clientId) {
    const { clientId: id, clientSecret: secret } = settings;
    return { id, secret, authMethod: secret ? secretMethod : "none" };
  }
  if (metadataUrl && server.client_id_metadata_document_supported) return { id: metadataUrl, authMethod: "none" };
  if (known) return known;
  if (!server.registration_endpoint) {
    throw new BorError(
      "failed",
      `Its authorization server lets no client register itself. Register BOR there with the redirect URI ${redirectUri}, and set "oauth": {"clientId", "clientSecret"} in mcp.json.`,
    );
  }
  const endpoint = new URL(server.registration_endpoint);
  const { status, json } = await fetchJson(endpoint, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({
      client_name: "BOR",
      application_type: redirectUri.startsWith("https:") ? "web" : "native",
      redirect_uris: [redirectUri],
      grant_types: ["authorization_code", "refresh_token"],
      response_types: ["code"],
      scope,
      token_endpoint_auth_method: supported.includes("none") ? "none" : secretMethod,
    }),
  });
  if (status >= 300)
    throw new BorError("failed", `${endpoint.host} refused to register BOR: ${reasonIn(status, json)}.`);
  const reply = parse(registration, json, `The registration at ${endpoint.host}`);
  const secret = reply.client_secret;
  const method = reply.token_endpoint_auth_method ?? secretMethod;
  return { id: reply.client_id, secret, authMethod: secret ? method : "none" };
}

/** Why an authorization server refused, in its own words if it has any. */
export function reasonIn(status: number, reply: unknown): string {
  const words = isObject(reply)
    ? [reply.error, reply.error_description].filter((part) => typeof part === "string")
    : [];
  return words.join(", ").replace(/\.$/, "").slice(0, MAX_REASON_CHARACTERS) || `HTTP ${status}`;
}

/** What proves the client in a token request. */
export function authenticate({
  id,
  secret = "",
  authMethod,
}: OAuthClient): Record<"headers" | "form", Record<string, string>> {
  if (authMethod === "client_secret_basic") {
    const credentials = Buffer.from(`${encodeURIComponent(id)}:${encodeURIComponent(secret)}`).toString("base64");
    return { headers: { authorization: `Basic ${credentials}` }, form: {} };
  }
  return {
    headers: {},
    form: { client_id: id, ...(authMethod === "client_secret_post" && { client_secret: secret }) },
  };
}
