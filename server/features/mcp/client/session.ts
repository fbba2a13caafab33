// A connection to one server, which hides the generation of the protocol that it speaks.
import { type Clock, sleep } from "../../../platform/clock.ts";
import { BorError } from "../../../platform/errors.ts";
import { isObject, type JsonObject } from "../../../platform/json.ts";
import { withinTime } from "../../../platform/within-time.ts";
import {
  HANDSHAKE_VERSIONS,
  IMPLEMENTATION,
  META,
  type Message,
  objectAt,
  RPC,
  RpcError,
  STATELESS_VERSION,
} from "../protocol.ts";
import { type OpenTransport, Peer, type RequestOptions, withMeta } from "./peer.ts";

export interface SessionOptions {
  open: OpenTransport;
  clock: Clock;
  signal: AbortSignal;
  timeoutMs: number;
  /** A program may ignore the probe for the stateless revision, or die of it. */
  isProgram: boolean;
  /** What it spoke last time. An older server is then spared the probe. */
  knownVersion?: string;
  onNotification(notification: Message): void;
  onClose(session: Session, error: BorError): void;
}

const CAPABILITIES = {
  elicitation: { form: {}, url: {} },
  extensions: { "io.modelcontextprotocol/ui": { mimeTypes: ["text/html;profile=mcp-app"] } },
};
const ENVELOPE = {
  [META.version]: STATELESS_VERSION,
  [META.clientInfo]: IMPLEMENTATION,
  [META.clientCapabilities]: CAPABILITIES,
  [META.logLevel]: "info",
};
const PROBE_PATIENCE_MS = 3000;
const MAX_INPUT_ROUNDS = 10;
const ROUND_PAUSE_MS = 250;
const MAX_PAGES = 200;

export class Session {
  version = "";
  capabilities: JsonObject = {};
  readonly #options: SessionOptions;
  readonly #peer: Peer;

  private constructor(options: SessionOptions) {
    this.#options = options;
    this.#peer = new Peer(options.open, options.clock, {
      onRequest: answerServer,
      onNotification: (notification) => options.onNotification(notification),
      onClose: (error) => this.version && options.onClose(this, error),
    });
  }

  /** If the first way fails as only the other generation would make it, that one gets a try on a new connection. */
  static async open(options: SessionOptions): Promise<Session> {
    const probes = options.knownVersion === undefined || options.knownVersion === STATELESS_VERSION;
    try {
      return await new Session(options).#start(probes);
    } catch (error) {
      const diedOfProbe =
        options.isProgram && error instanceof BorError && error.code === "unavailable" && error.transient;
      if (!(probes ? diedOfProbe : error instanceof RpcError)) throw error;
      return await new Session(options).#start(!probes);
    }
  }

  /** A stateless server asks its questions by replying `input_required`, and gets the request again with the answers. */
  async request(method: string, params: JsonObject, given: RequestOptions = {}): Promise<JsonObject> {
    const options = { timeoutMs: this.#options.timeoutMs, ...given };
    if (this.version !== STATELESS_VERSION) return await this.#peer.request(method, params, options);
    let answers: JsonObject = {};
    for (let round = 0; round <= MAX_INPUT_ROUNDS; round++) {
      const reply = await this.#peer.request(method, withMeta({ ...params, ...answers }, ENVELOPE), options);
      const { resultType, ...result } = reply;
      if (resultType !== "input_required") return result;
      answers = { requestState: result.requestState, inputResponses: await this.#answerAll(result, options) };
    }
    throw new BorError("failed", `It still wanted more input after ${MAX_INPUT_ROUNDS} rounds.`);
  }

  /** Every page of a list, such as the `tools` of `tools/list`. */
  async list(method: string, key: string, signal?: AbortSignal): Promise<JsonObject[]> {
    const pages: unknown[] = [];
    const cursors = new Set<unknown>();
    for (let cursor: unknown; !cursors.has(cursor) && cursors.size < MAX_PAGES; ) {
      cursors.add(cursor);
      const page = await this.request(method, { cursor }, { signal });
      pages.push(page[key]);
      cursor = page.nextCursor || undefined;
    }
    return pages.flat().filter(isObject);
  }

  close(): Promise<void> {
    return this.#peer.close();
  }

  closeWhenIdle(): void {
    this.#peer.closeWhenIdle();
  }

  async #start(probes: boolean): Promise<Session> {
    try {
      await (probes ? this.#negotiate() : this.#initialize());
      return this;
    } catch (error) {
      await this.close();
      throw error;
    }
  }

  async #negotiate(): Promise<void> {
    const { clock, isProgram } = this.#options;
    const probe = this.#probe();
    const patience = new AbortController();
    const silence = isProgram ? [sleep(clock, PROBE_PATIENCE_MS, patience.signal)] : [];
    const found = await Promise.race([probe, ...silence]).finally(() => patience.abort());
    if (found) return this.#beStateless(found);
    try {
      await this.#initialize();
    } catch (error) {
      // A program that was only slow to start has answered the probe by now.
      const late = error instanceof RpcError && (await Promise.race([probe, Promise.resolve(undefined)]));
      if (!late) throw error;
      this.#beStateless(late);
    }
  }

  /** What a stateless server says of itself. One that refuses our version and yet lists it is asked once more. */
  async #probe(isRepeat = false): Promise<JsonObject | undefined> {
    const { signal, timeoutMs } = this.#options;
    try {
      const found = await this.#peer.request("server/discover", { _meta: ENVELOPE }, { signal, timeoutMs });
      return listsStateless(found.supportedVersions) ? found : undefined;
    } catch (error) {
      const supported = error instanceof RpcError && isObject(error.data) ? error.data.supported : undefined;
      if (listsStateless(supported) && !isRepeat) return await this.#probe(true);
      if (error instanceof BorError && meansOlderServer(error)) return undefined;
      throw error;
    }
  }

  #beStateless(discovered: JsonObject): void {
    this.version = this.#peer.transport.version = STATELESS_VERSION;
    this.capabilities = objectAt(discovered, "capabilities");
    if (objectAt(this.capabilities, "tools").listChanged !== true) return;
    // It lasts as long as the connection. If it breaks, the tools are listed again at the next start.
    const params = { notifications: { toolsListChanged: true } };
    this.request("subscriptions/listen", params, { timeoutMs: undefined }).catch(() => undefined);
  }

  async #initialize(): Promise<void> {
    const { signal, timeoutMs } = this.#options;
    const params = { protocolVersion: HANDSHAKE_VERSIONS[0], capabilities: CAPABILITIES, clientInfo: IMPLEMENTATION };
    const result = await this.#peer.request("initialize", params, { signal, timeoutMs });
    const version = HANDSHAKE_VERSIONS.find((known) => known === result.protocolVersion);
    if (!version) {
      throw new BorError("failed", `It speaks MCP ${JSON.stringify(result.protocolVersion)}, which BOR does not.`);
    }
    this.#peer.transport.version = version;
    await withinTime({ timeoutMs, signal, source: "It" }, (limited) =>
      this.#peer.notify("notifications/initialized", limited),
    );
    this.version = version;
    this.capabilities = objectAt(result, "capabilities");
  }

  async #answerAll(result: JsonObject, options: RequestOptions): Promise<JsonObject | undefined> {
    const requests = Object.entries(objectAt(result, "inputRequests"));
    if (requests.length === 0) await sleep(this.#options.clock, ROUND_PAUSE_MS, options.signal);
    const answers: [string, JsonObject][] = [];
    for (const [key, request] of requests) {
      const asked = { method: isObject(request) ? String(request.method) : "", params: objectAt(request, "params") };
      answers.push([key, await answerServer(asked, options, options.signal ?? this.#options.signal)]);
    }
    return answers.length > 0 ? Object.fromEntries(answers) : undefined;
  }
}

const listsStateless = (versions: unknown): boolean => [versions].flat().includes(STATELESS_VERSION);

/** An older server refuses the probe in many ways, HTTP 500 among them. Silence or a call for sign-in is no refusal. */
function meansOlderServer({ transient, code }: BorError): boolean {
  return code === "unavailable" ? transient : code !== "cancelled" && code !== "timeout";
}

async function answerServer(
  { method, params = {} }: Pick<Message, "method" | "params">,
  during: RequestOptions | undefined,
  signal: AbortSignal,
): Promise<JsonObject> {
  if (method !== "elicitation/create") throw new RpcError(RPC.methodNotFound, `BOR does not offer ${method}.`);
  return (await during?.onElicit?.(params, signal)) ?? { action: "cancel" };
}
