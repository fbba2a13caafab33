// The MCP registry behind a cache, with the bundled catalog beside it.
import { type Infer, s } from "../../../bus/schema.ts";
import { parse } from "../../../bus/schema-check.ts";
import { statusError } from "../../../bus/transport.ts";
import type { Host } from "../../../extensions/host.ts";
import { BorError, messageOf } from "../../../platform/errors.ts";
import { exchange } from "../../../platform/exchange.ts";
import { parseJson } from "../../../platform/json.ts";
import { decodeText } from "../../../platform/text.ts";
import { TextIndex } from "../../../platform/text-search.ts";
import { objectAt, withoutNulls } from "../protocol.ts";
import type { CatalogPage, CatalogServer } from "../views.ts";
import { BUNDLED } from "./bundled.ts";
import { catalogServer, isListing, type Listing, listingSchema } from "./listing.ts";

const pageSchema = s.object({
  url: s.string(),
  fetchedAtMs: s.number(),
  listings: s.array(listingSchema),
  nextCursor: s.optional(s.string()),
});
type Page = Infer<typeof pageSchema>;

const DEFAULT_REGISTRY = "https://registry.modelcontextprotocol.io";
const PAGE_SIZE = 30;
const FRESH_MS = 6 * 3_600_000;
const MAX_CACHED_PAGES = 20;
const MAX_PAGE_BYTES = 2 * 1024 * 1024;
const TIMEOUT_MS = 10_000;

export class Catalog {
  readonly #host: Host;
  readonly #path: string;
  /** Newest first. */
  #pages: Page[];

  constructor(host: Host) {
    this.#host = host;
    this.#path = host.paths.at("mcp", "catalog.json");
    this.#pages = this.#readCache();
  }

  /** The registry matches names alone, so what is known here is also searched by its description. */
  async search(query: string, cursor: string | undefined, signal: AbortSignal): Promise<CatalogPage> {
    let page: Page | undefined;
    let offline: string | undefined;
    try {
      page = await this.#page(query.trim(), cursor, signal);
    } catch (error) {
      signal.throwIfAborted();
      offline = messageOf(error);
    }
    const matches = cursor ? [] : match(this.#known({ evenOld: offline !== undefined }), query);
    const listings = unique([...matches.filter(isBundled), ...(page?.listings ?? []), ...matches]);
    return { servers: listings.map(describeListing), nextCursor: page?.nextCursor, offline };
  }

  /** The listing that a search showed, at that version if one is named. */
  async get(id: string, version: string | undefined, signal: AbortSignal): Promise<Listing> {
    const find = (evenOld: boolean): Listing | undefined =>
      this.#known({ evenOld }).find((each) => each.name === id && (version === undefined || each.version === version));
    const offline = find(false) ? undefined : (await this.search(id, undefined, signal)).offline;
    const listing = find(offline !== undefined);
    if (listing) return listing;
    const wanted = version === undefined ? id : `${id} ${version}`;
    throw new BorError("not_found", `The catalog has no server ${wanted}. ${offline ?? ""}`.trim());
  }

  get #base(): string {
    const configured = this.#host.config.current.mcp?.registryUrl ?? DEFAULT_REGISTRY;
    return `${configured.replace(/(\/v0\.1(\/servers)?)?\/?$/, "")}/v0.1/servers`;
  }

  /** An old page may hold a version that was replaced, or a server that the registry has since taken down. */
  #known({ evenOld }: { evenOld: boolean }): Listing[] {
    const pages = this.#pages.filter((page) => page.url.startsWith(this.#base) && (evenOld || this.#isFresh(page)));
    return [...BUNDLED, ...pages.flatMap(({ listings }) => listings)];
  }

  #isFresh({ fetchedAtMs }: Page): boolean {
    return this.#host.clock.now() - fetchedAtMs < FRESH_MS;
  }

  async #page(search: string, cursor: string | undefined, signal: AbortSignal): Promise<Page> {
    const { clock, disk } = this.#host;
    const query = { version: "latest", limit: String(PAGE_SIZE), ...(search && { search }), ...(cursor && { cursor }) };
    const url = `${this.#base}?${new URLSearchParams(query).toString()}`;
    const cached = this.#pages.find((page) => page.url === url);
    if (cached && this.#isFresh(cached)) return cached;
    const page = { url, fetchedAtMs: clock.now(), ...(await fetchPage(new URL(url), signal)) };
    this.#pages = [page, ...this.#pages.filter((other) => other.url !== url)].slice(0, MAX_CACHED_PAGES);
    disk.replace(this.#path, JSON.stringify(this.#pages));
    return page;
  }

  #readCache(): Page[] {
    try {
      const bytes = this.#host.disk.read(this.#path);
      return bytes ? parse(s.array(pageSchema), parseJson(bytes.toString(), this.#path), this.#path) : [];
    } catch (error) {
      this.#host.log.warn("The MCP catalog will be fetched anew", error);
      return [];
    }
  }
}

async function fetchPage(url: URL, signal: AbortSignal): Promise<Pick<Page, "listings" | "nextCursor">> {
  const source = `The reply from ${url.host}`;
  const headers = { accept: "application/json" };
  const { status, bytes } = await exchange({ url, headers, signal, timeoutMs: TIMEOUT_MS, maxBytes: MAX_PAGE_BYTES });
  if (status !== 200) throw statusError(status, `${url.host} answered HTTP ${status}.`);
  const reply = parse(
    s.object({ servers: s.array(s.json()) }, { open: true }),
    parseJson(decodeText(bytes, source), source),
    source,
  );
  const isListed = (row: unknown): boolean =>
    objectAt(objectAt(row, "_meta"), "io.modelcontextprotocol.registry/official").status !== "deleted";
  const listings = reply.servers.filter(isListed).map((row) => withoutNulls(objectAt(row, "server")));
  const { nextCursor } = objectAt(reply, "metadata");
  return {
    listings: listings.filter(isListing),
    nextCursor: typeof nextCursor === "string" && nextCursor ? nextCursor : undefined,
  };
}

function match(listings: readonly Listing[], query: string): Listing[] {
  const known = unique(listings);
  if (query.trim() === "") return known.slice(0, PAGE_SIZE);
  const index = new TextIndex<Listing>();
  for (const listing of known) {
    index.set(listing, `${listing.name.split("/").at(-1)} ${listing.title ?? ""} ${listing.description ?? ""}`);
  }
  return index.search(query, { limit: PAGE_SIZE }).map(({ key }) => key);
}

const isBundled = (listing: Listing): boolean => BUNDLED.includes(listing);

export function describeListing(listing: Listing): CatalogServer {
  return catalogServer(listing, isBundled(listing) ? "bundled" : "registry");
}

function unique(listings: readonly Listing[]): Listing[] {
  const byName = new Map<string, Listing>();
  for (const listing of listings) if (!byName.has(listing.name)) byName.set(listing.name, listing);
  return [...byName.values()];
}
