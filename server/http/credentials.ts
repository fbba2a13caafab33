import { createHmac, timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { OWNER } from "../bus/caller.ts";
import { type Infer, s } from "../bus/schema.ts";
import { parser } from "../bus/schema-check.ts";
import type { Caller } from "../bus/service.ts";
import { type Clock, isoNow } from "../platform/clock.ts";
import { BorError } from "../platform/errors.ts";
import { newId, newSecret, sha256 } from "../platform/ids.ts";
import { rememberLast } from "../platform/remember-last.ts";
import type { Disk } from "../store/disk.ts";
import { JsonDocument } from "../store/document.ts";

const storedToken = s.object({
  id: s.string(),
  label: s.string(),
  createdAt: s.string(),
  hash: s.string(),
  scopes: s.optional(s.array(s.string())),
});

/** A signed-in device, or with `scopes` an outside MCP client. Only the token's hash is stored. */
type StoredToken = Infer<typeof storedToken>;
export type TokenInfo = Omit<StoredToken, "hash">;

const CODE_LIFETIME_MS = 10 * 60_000;
const SIGNED_URL_LIFETIME_MS = 10 * 60_000;

/** The owner's key may hold spaces, as a passphrase does. */
export function bearerToken({ headers }: IncomingMessage): string | undefined {
  return /^Bearer +(\S.*)$/i.exec(headers.authorization ?? "")?.[1];
}

/** Turns what a request presents into a caller. */
export class Credentials {
  readonly #tokens: JsonDocument<{ tokens: StoredToken[] }>;
  readonly #clock: Clock;
  readonly #ownerKey: () => string | undefined;
  readonly #surfaceTokens = new Map<string, string>();
  readonly #codeExpiries = new Map<string, number>();
  readonly #hashOfKey = rememberLast(sha256);
  #signingKey: string | undefined;

  constructor({
    disk,
    path,
    clock,
    ownerKey,
  }: { disk: Disk; path: string; clock: Clock; ownerKey: () => string | undefined }) {
    const parse = parser(s.object({ tokens: s.array(storedToken) }));
    this.#tokens = new JsonDocument(disk, { path, parse, empty: { tokens: [] } });
    this.#clock = clock;
    this.#ownerKey = ownerKey;
  }

  identify(token: string): Caller | undefined {
    // Comparing hashes tells a guesser nothing about the token through timing.
    const hash = sha256(token);
    const key = this.#ownerKey();
    if (key && hash === this.#hashOfKey(key)) return OWNER;
    const surfaceId = token.slice(0, token.indexOf("."));
    const surfaceToken = this.#surfaceTokens.get(surfaceId);
    if (surfaceToken && hash === sha256(surfaceToken)) return { kind: "surface", id: surfaceId };
    const stored = this.#tokens.get().tokens.find((candidate) => candidate.hash === hash);
    return stored && (stored.scopes ? { kind: "mcp", id: stored.id, scopes: stored.scopes } : OWNER);
  }

  /** A token that lasts until it is revoked. With `scopes` it is an MCP client's; without, it has the owner's rights. */
  issue(label: string, scopes?: string[]): TokenInfo & { token: string } {
    const token = newSecret();
    const info = { id: newId(scopes ? "client" : "device"), label, createdAt: isoNow(this.#clock), scopes };
    this.#tokens.set({ tokens: [...this.#tokens.get().tokens, { ...info, hash: sha256(token) }] });
    return { ...info, token };
  }

  list(): TokenInfo[] {
    return this.#tokens.get().tokens.map(({ hash: _hash, ...info }) => info);
  }

  revoke(id: string): void {
    const { tokens } = this.#tokens.get();
    if (!tokens.some((token) => token.id === id)) throw new BorError("not_found", `There is no token "${id}".`);
    this.#tokens.set({ tokens: tokens.filter((token) => token.id !== id) });
  }

  /** A token that calls as this surface. It lasts until it is revoked or the process ends. */
  surfaceToken(surfaceId: string): string {
    const token = this.#surfaceTokens.get(surfaceId) ?? `${surfaceId}.${newSecret()}`;
    this.#surfaceTokens.set(surfaceId, token);
    return token;
  }

  revokeSurfaceToken(surfaceId: string): void {
    this.#surfaceTokens.delete(surfaceId);
  }

  /** A one-time code that a browser trades for a device token. */
  newSignInCode(): string {
    const now = this.#clock.now();
    for (const [hash, expiresAt] of this.#codeExpiries) if (expiresAt < now) this.#codeExpiries.delete(hash);
    const code = newSecret();
    this.#codeExpiries.set(sha256(code), now + CODE_LIFETIME_MS);
    return code;
  }

  useSignInCode(code: string): boolean {
    const hash = sha256(code);
    const isValid = (this.#codeExpiries.get(hash) ?? 0) >= this.#clock.now();
    this.#codeExpiries.delete(hash);
    return isValid;
  }

  /** Signs a path and query for `GET` on a route that accepts signed URLs. */
  signUrl(target: string, lifetimeMs: number = SIGNED_URL_LIFETIME_MS): string {
    // A browser normalises a URL before it sends it, so the normal form is what gets signed.
    const { pathname, search } = new URL(target, "http://localhost");
    const unsigned = `${pathname}${search ? `${search}&` : "?"}expires=${this.#clock.now() + lifetimeMs}`;
    return `${unsigned}&signature=${this.#signatureOf(unsigned)}`;
  }

  isSigned(target: string): boolean {
    const [, unsigned, expires, signature] = /^(.*[?&]expires=(\d+))&signature=([0-9a-f]{64})$/.exec(target) ?? [];
    if (!unsigned || !signature || Number(expires) < this.#clock.now()) return false;
    return timingSafeEqual(Buffer.from(signature), Buffer.from(this.#signatureOf(unsigned)));
  }

  #signatureOf(unsigned: string): string {
    this.#signingKey ??= newSecret();
    return createHmac("sha256", this.#signingKey).update(unsigned).digest("hex");
  }
}
