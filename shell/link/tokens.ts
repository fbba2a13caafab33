import type {} from "../../server/features/system/sign-in.ts";
import type { TokenInfo } from "../../server/http/credentials.ts";
import { api } from "./api.ts";
import { type Remote, remote } from "./remote.ts";

/** A client's token is limited to its scopes. A device's has none, and all the owner's rights. */
export function loadTokens(holders: "devices" | "clients"): Remote<TokenInfo[]> {
  async function load(signal: AbortSignal): Promise<TokenInfo[]> {
    const { tokens } = await api.get<{ tokens: TokenInfo[] }>("/api/tokens", { signal });
    return tokens.filter(({ scopes }) => (scopes ? "clients" : "devices") === holders);
  }
  return remote(load, { reloadOn: ["tokens"] });
}

export const revokeToken = (id: string): Promise<unknown> => api.delete(`/api/tokens/${id}`);

/** A one-time link for another device. */
export async function createSignInLink(): Promise<string> {
  const { url, publicUrl } = await api.post<{ url: string; publicUrl?: string }>("/api/sign-in-link");
  // The address that this browser uses may reach further than the one that the presence listens on.
  return publicUrl ?? location.origin + url.slice(url.indexOf("/#"));
}

/** Whether an address works only on the machine that it is opened on. */
export const isLoopback = (url: string): boolean => /^(127\.|localhost$|\[::1\]$)/.test(new URL(url).hostname);
