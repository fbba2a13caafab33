// /mcp: Streamable HTTP, with plain JSON replies.
import type { IncomingHttpHeaders } from "node:http";
import type { Caller } from "../../../bus/service.ts";
import type { Host } from "../../../extensions/host.ts";
import { bearerToken } from "../../../http/credentials.ts";
import { sendJson } from "../../../http/respond.ts";
import type { Exchange } from "../../../http/router.ts";
import { BorError } from "../../../platform/errors.ts";
import {
  errorResponse,
  fromHeaderValue,
  HANDSHAKE_VERSIONS,
  isMessage,
  type Message,
  nameOf,
  RPC,
  RpcError,
  STATELESS_VERSION,
} from "../protocol.ts";
import { answer, claimedVersion, envelopeFault, unsupportedVersion } from "./answer.ts";
import { DEFAULT_SCOPES } from "./scopes.ts";

const MAX_BATCH = 50;

/** `bor mcp serve` relays the lines of a pipe, which come without HTTP's headers and go back without its statuses. */
export async function serveMcp(host: Host, exchange: Exchange, transport: "http" | "relay"): Promise<void> {
  const { request, response, signal } = exchange;
  const origin = { caller: clientOf(host, exchange), signal };
  const reply = (body: unknown, status = 200): void => sendJson(response, body, transport === "http" ? status : 200);
  const body = await exchange.json().catch((error: unknown) => {
    if (error instanceof BorError && error.code === "invalid") return new RpcError(RPC.parseError, error.message);
    throw error;
  });
  if (body instanceof RpcError) return reply(errorResponse(null, body), 400);
  const messages = [body].flat();
  if (messages.length === 0 || messages.length > MAX_BATCH || !messages.every(isMessage)) {
    const error = new RpcError(RPC.invalidRequest, `Send a JSON-RPC 2.0 message, or a batch of up to ${MAX_BATCH}.`);
    return reply(errorResponse(null, error), 400);
  }
  for (const message of transport === "http" ? messages : []) {
    const fault = faultOf(message, request.headers);
    if (fault) return reply(errorResponse(message.id, fault), 400);
  }
  const answers = (await Promise.all(messages.map((message) => answer(message, host.bus, origin)))).filter(Boolean);
  if (answers.length === 0) return void response.writeHead(202).end();
  if (Array.isArray(body)) return reply(answers);
  const isStateless = messages.some((message) => claimedVersion(message) !== undefined);
  reply(answers[0], isStateless && answers[0]?.error?.code === RPC.methodNotFound ? 404 : 200);
}

/**
 * Behind an MCP client is a model, so it never has the owner's rights: the owner's key has the default scopes and
 * services.json. The local socket asks for no token, and so the one that a relay brings is checked here.
 */
function clientOf({ credentials, bus }: Host, { request, caller }: Exchange): Caller {
  const token = bearerToken(request);
  const client = token === undefined ? caller : credentials.identify(token);
  if (client?.kind === "mcp") return client;
  if (client?.kind !== "owner") throw new BorError("unauthorized", "This token was revoked, or is not one for MCP.");
  const configured = bus.registry.list().flatMap(({ uri, isConfigured }) => (isConfigured ? uri : []));
  return { kind: "mcp", id: "owner-key", scopes: [...DEFAULT_SCOPES, ...configured] };
}

function faultOf(message: Message, headers: IncomingHttpHeaders): RpcError | undefined {
  if (message.method === undefined || message.id === undefined) return undefined;
  const [version, claimed] = [headers["mcp-protocol-version"], claimedVersion(message)];
  if (claimed === undefined) {
    if (version === STATELESS_VERSION) return new RpcError(RPC.invalidParams, "_meta lacks the protocol version.");
    const isKnown = version === undefined || HANDSHAKE_VERSIONS.some((known) => known === version);
    return isKnown || message.method === "initialize" ? undefined : unsupportedVersion(version);
  }
  const mirrored = { "MCP-Protocol-Version": claimed, "Mcp-Method": message.method, "Mcp-Name": nameOf(message) };
  const [wrong] =
    Object.entries(mirrored).find(
      ([name, value]) => value !== undefined && fromHeaderValue(String(headers[name.toLowerCase()] ?? "")) !== value,
    ) ?? [];
  return wrong
    ? new RpcError(RPC.headerMismatch, `The header ${wrong} is missing, or differs from the body.`)
    : envelopeFault(message);
}
