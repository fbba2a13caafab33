// Decides which addresses a fetch or the browser may dial. The caller dials exactly those that it is given.
import type { LookupAddress } from "node:dns";
import { lookup } from "node:dns/promises";
import { isIP } from "node:net";
import { networkInterfaces } from "node:os";
import type { Kernel } from "../extensions/host.ts";
import { addressKind, plainAddress } from "./address-kind.ts";
import { BorError } from "./errors.ts";
import { transportError } from "./http-client.ts";
import { proxyFor } from "./proxy.ts";
import { supervisedPorts } from "./supervision.ts";
import { bareHostname, hostAndPort, portOf } from "./url.ts";

export interface AddressPolicy {
  /** Private addresses that may be reached, each as `host:port`. */
  allowPrivate: readonly string[];
  /** Ports on this machine that are BOR's own. */
  ownPorts: readonly number[];
  /** Asked about a private address that is not listed. Without it, or on `false`, that is refused. */
  admitPrivate?(url: URL): boolean | Promise<boolean>;
  resolve?(hostname: string): Promise<LookupAddress[]>;
}

/** A name that only a local network can know. */
const LOCAL_NAME = /^[^.]*\.?$|\.(localhost|local|localdomain|internal|lan|home|corp|home\.arpa)\.?$/;

/** The owner's settings as they are now. */
export function addressPolicy({
  config,
  lifecycle,
  paths,
}: Pick<Kernel, "config" | "lifecycle" | "paths">): AddressPolicy {
  return {
    allowPrivate: config.current.web?.allowPrivate ?? [],
    ownPorts: [...(lifecycle.url ? [portOf(new URL(lifecycle.url))] : []), ...supervisedPorts(paths.root)],
  };
}

/** Parses an address from outside. Only plain `http` and `https` URLs pass. */
export function parseWebUrl(text: string, base?: URL): URL {
  const url = URL.canParse(text, base?.href) ? new URL(text, base) : undefined;
  if (url?.protocol !== "http:" && url?.protocol !== "https:") {
    throw new BorError(
      "invalid",
      `"${text.slice(0, 100)}" is not a web address. It must begin with https:// or http://.`,
    );
  }
  if (url.username || url.password) {
    throw new BorError("invalid", "A URL may not hold a user name or a password. Send an Authorization header.");
  }
  return url;
}

/** Looks the host up once, and gives the addresses to dial. Throws `denied` unless the policy admits them all. */
export async function checkAddress(url: URL, policy: AddressPolicy, signal: AbortSignal): Promise<LookupAddress[]> {
  const target = hostAndPort(url);
  const addresses = await addressesOf(url, policy, signal);
  const ips = addresses.map(({ address }) => address);
  if (ips.some((ip) => addressKind(ip) === "forbidden")) {
    throw new BorError("denied", `${target} is a link-local or reserved address, which is never fetched.`);
  }
  if (policy.ownPorts.includes(portOf(url)) && ips.some(isThisMachine)) {
    throw new BorError("denied", `${target} is BOR's own port, which is never fetched.`);
  }
  // Of a name that only the proxy can look up, nothing but a certificate shows where it led.
  const isPublic =
    ips.length > 0
      ? ips.every((ip) => addressKind(ip) === "public")
      : url.protocol === "https:" && !LOCAL_NAME.test(url.hostname);
  if (isPublic || isListed(url, policy.allowPrivate) || (await policy.admitPrivate?.(url))) return addresses;
  const what =
    ips.length > 0 ? "is a private address" : "is a name that only the proxy can look up, and may be private";
  throw new BorError(
    "denied",
    `${target} ${what}. The owner can allow it by adding "${target}" to web.allowPrivate, which is in Settings under Web search.`,
  );
}

async function addressesOf(url: URL, policy: AddressPolicy, signal: AbortSignal): Promise<LookupAddress[]> {
  const name = bareHostname(url);
  if (isIP(name)) return [{ address: name, family: isIP(name) }];
  try {
    return await (policy.resolve ? policy.resolve(name) : lookup(name, { all: true }));
  } catch (error) {
    if (proxyFor(url)) return []; // On some networks the proxy alone can look up outside names.
    throw transportError(error, url, signal);
  }
}

function isThisMachine(ip: string): boolean {
  const own = Object.values(networkInterfaces()).flatMap((entries) => entries ?? []);
  return addressKind(ip) === "loopback" || own.some(({ address }) => plainAddress(address) === plainAddress(ip));
}

/** An entry may be written as a URL. One without a port stands for the ports of http and https. */
function isListed(url: URL, entries: readonly string[]): boolean {
  return entries.some((entry) => {
    const written = entry.includes("://") ? entry.trim() : `${url.protocol}//${entry.trim()}`;
    return URL.canParse(written) && hostAndPort(new URL(written)) === hostAndPort(url);
  });
}
