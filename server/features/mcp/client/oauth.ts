// OAuth for one server: the authorization code flow with PKCE, and the refresh of its tokens.
import { hash } from "node:crypto";
import { s } from "../../../bus/schema.ts";
import { parse } from "../../../bus/schema-check.ts";
import { statusError } from "../../../bus/transport.ts";
import type { Host } from "../../../extensions/host.ts";
import { addressPolicy } from "../../../platform/address-guard.ts";
import { BorError } from "../../../platform/errors.ts";
import { guardedFetch } from "../../../platform/guarded-fetch.ts";
import { newSecret } from "../../../platform/ids.ts";
import { isObject } from "../../../platform/json.ts";
import { hostAndPort } from "../../../platform/url.ts";
import type { ServerEntry } from "../config.ts";
import type { Login, Logins } from "../logins.ts";
import { withoutNulls } from "../protocol.ts";
import type { Authorizer } from "./http.ts";
import { authenticate, obtainClient, reasonIn } from "./oauth-client.ts";
import { type AuthorizationServer, discover, type FetchJson } from "./oauth-discovery.ts";

export interface OAuthParts {
  host: Host;
  logins: Logins;
  id: string;
  url: URL;
  settings: ServerEntry["oauth"];
  /** Makes the error that asks the owner to sign in. */
  signInNeeded(): BorError;
}

/** A sign-in that waits for the browser to come back. */
export interface SignIn {
  url: string;
  state: string;
  finish(query: URLSearchParams): Promise<void>;
}

const tokenReply = s.object({ access_token: s.string({ pattern: "^[!-~]+$" }) }, { open: true });
const MAX_REPLY_BYTES = 1024 * 1024;
const EXPIRY_MARGIN_MS = 10_000;
/** OpenID Connect gives a refresh token only for this scope, and only with `prompt=consent`. */
const OFFLINE_ACCESS = "offline_access";

export class OAuth implements Authorizer {
  readonly #parts: OAuthParts;
  #challenge = "";
  #refreshing: Promise<boolean> | undefined;

  constructor(parts: OAuthParts) {
    this.#parts = parts;
  }

  async token(): Promise<string | undefined> {
    const expiresAtMs = this.#login?.expiresAtMs ?? Number.POSITIVE_INFINITY;
    if (this.#refreshing || expiresAtMs - EXPIRY_MARGIN_MS < this.#parts.host.clock.now()) await this.#refresh();
    return this.#login?.accessToken;
  }

  async recover({ status, challenge, token, isRepeat }: Parameters<Authorizer["recover"]>[0]): Promise<void> {
    if (status === 401 && !isRepeat) {
      const current = this.#login?.accessToken;
      if ((current && current !== token) || (await this.#refresh())) return;
    }
    this.#challenge = challenge;
    throw this.#parts.signInNeeded();
  }

  async begin(redirectUri: string): Promise<SignIn> {
    const { host, logins, id, url, settings } = this.#parts;
    const { server, resource, scopes: asked } = await discover(url, this.#challenge, this.#fetchJson);
    const earlier = this.#login?.issuer === server.issuer ? this.#login : undefined;
    const scopes = scopesFor(server, [...(earlier?.scopes ?? []), ...(settings?.scopes ?? asked)]);
    const scope = scopes.join(" ") || undefined;
    // A client whose tokens were refused may itself be forgotten there, so only a working one is used again.
    const isFit =
      earlier?.accessToken && earlier.redirectUri === redirectUri && earlier.scopes.length === scopes.length;
    const known = isFit ? earlier.client : undefined;
    const metadataUrl = host.config.current.mcp?.clientMetadataUrl;
    const client = await obtainClient({ server, settings, known, metadataUrl, redirectUri, scope }, this.#fetchJson);
    const [state, verifier] = [newSecret(), newSecret()];
    const page = new URL(server.authorization_endpoint);
    const query = {
      response_type: "code",
      client_id: client.id,
      redirect_uri: redirectUri,
      code_challenge: hash("sha256", verifier, "base64url"),
      code_challenge_method: "S256",
      state,
      resource,
      ...(scope && { scope }),
      ...(scopes.includes(OFFLINE_ACCESS) && { prompt: "consent" }),
    };
    for (const [name, value] of Object.entries(query)) page.searchParams.set(name, value);
    const { issuer, token_endpoint: tokenEndpoint } = server;
    const login = { url: url.href, issuer, tokenEndpoint, resource, redirectUri, client, scopes };
    const finish = async (back: URLSearchParams): Promise<void> => {
      if ((back.get("iss") ?? (server.authorization_response_iss_parameter_supported ? "" : issuer)) !== issuer) {
        throw new BorError("denied", "The answer came from another issuer than the one that was asked.");
      }
      const code = back.get("code");
      if (!code) throw new BorError("denied", `The sign-in was refused: ${back.get("error") ?? "no code came back"}.`);
      const grant = { grant_type: "authorization_code", code, code_verifier: verifier, redirect_uri: redirectUri };
      logins.set(id, await this.#requestTokens(login, grant));
    };
    return { url: page.href, state, finish };
  }

  get #login(): Login | undefined {
    const login = this.#parts.logins.get(this.#parts.id);
    return login?.url === this.#parts.url.href ? login : undefined;
  }

  /** Whoever finds the token expired shares one refresh, because a refresh token may be good for one use only. */
  #refresh(): Promise<boolean> {
    this.#refreshing ??= this.#refreshNow().finally(() => (this.#refreshing = undefined));
    return this.#refreshing;
  }

  async #refreshNow(): Promise<boolean> {
    const { logins, id } = this.#parts;
    const login = this.#login;
    if (!login?.refreshToken) return false;
    const grant = { grant_type: "refresh_token", refresh_token: login.refreshToken };
    const next = await this.#requestTokens(login, grant).catch((error: unknown): Login => {
      if (!(error instanceof GrantRefused)) throw error;
      return { ...login, accessToken: undefined, refreshToken: undefined, expiresAtMs: undefined };
    });
    // The owner may have signed in anew, or removed the server, in the meantime.
    if (this.#login?.refreshToken === login.refreshToken) logins.set(id, next);
    return this.#login?.accessToken !== undefined;
  }

  async #requestTokens(login: Login, grant: Record<string, string>): Promise<Login> {
    const endpoint = new URL(login.tokenEndpoint);
    const { headers, form } = authenticate(login.client);
    const { status, json } = await this.#fetchJson(endpoint, {
      method: "POST",
      headers: { "content-type": "application/x-www-form-urlencoded", ...headers },
      body: new URLSearchParams({ ...grant, ...form, resource: login.resource }).toString(),
    });
    const reply = isObject(json) ? json : {};
    if (status !== 200 || typeof reply.error === "string") {
      const error = statusError(status, `${endpoint.host} gave no token: ${reasonIn(status, reply)}.`);
      throw error.transient ? error : new GrantRefused("failed", error.message);
    }
    const lifetimeMs = Number(reply.expires_in) * 1000;
    return {
      ...login,
      accessToken: parse(tokenReply, reply, `The token from ${endpoint.host}`).access_token,
      refreshToken: typeof reply.refresh_token === "string" ? reply.refresh_token : login.refreshToken,
      expiresAtMs: lifetimeMs > EXPIRY_MARGIN_MS ? this.#parts.host.clock.now() + lifetimeMs : undefined,
    };
  }

  /** The server's own address is exempt from the guard, since the owner configured it. */
  readonly #fetchJson: FetchJson = async (url, init) => {
    const { host } = this.#parts;
    const policy = addressPolicy(host);
    const { status, body } = await guardedFetch(
      {
        ...init,
        url,
        headers: { accept: "application/json", ...init?.headers },
        redirect: init ? "manual" : "follow",
        signal: host.lifecycle.stopSignal,
        maxBytes: MAX_REPLY_BYTES,
      },
      { ...policy, allowPrivate: [...policy.allowPrivate, hostAndPort(this.#parts.url)] },
    );
    try {
      return { status, json: withoutNulls(JSON.parse(new TextDecoder().decode(body))) };
    } catch {
      return { status, json: undefined }; // Many servers answer an unknown path with a page.
    }
  };
}

/** Where no scope is named the server grants its usual ones, which a lone `offline_access` would replace. */
function scopesFor(server: AuthorizationServer, wanted: string[]): string[] {
  const staysSignedIn = wanted.length > 0 && server.scopes_supported?.includes(OFFLINE_ACCESS);
  return [...new Set(staysSignedIn ? [...wanted, OFFLINE_ACCESS] : wanted)];
}

/** The authorization server said no, so the same grant will never work. */
class GrantRefused extends BorError {}
