// Turns an entry of services.json into a service.
import { resolve } from "node:path";
import { mcpModelView } from "../../../common/mcp-content.ts";
import type { CallContext, Service } from "../../bus/service.ts";
import { MAX_REPLY_BYTES, programEnv, statusError } from "../../bus/transport.ts";
import type { Host } from "../../extensions/host.ts";
import { BorError, type ErrorCode, toBorError } from "../../platform/errors.ts";
import { exchange } from "../../platform/exchange.ts";
import { isObject, parseJson } from "../../platform/json.ts";
import { parseRetryAfter } from "../../platform/retry.ts";
import { decodeText } from "../../platform/text.ts";
import type { ServiceEntry } from "./service-file.ts";

const DEFAULT_TIMEOUT_SECONDS = 60;
const MAX_COMPLAINT_LENGTH = 500;
const OWN_VERDICTS: readonly ErrorCode[] = ["invalid", "denied", "not_found", "conflict", "too_large"];

export function entryService(entry: ServiceEntry, host: Host): Service {
  const { uri, description, status, cacheSeconds, idempotent, effect = "write" } = entry;
  for (const secret of Object.values({ ...entry.env, ...entry.headers })) host.secrets.redactor.protect(secret);
  return {
    uri,
    description,
    status,
    cacheSeconds,
    idempotent,
    effect,
    isConfigured: true,
    input: entry.input ?? { type: "object" },
    callers: entry.callers ?? ["model", "surface", "mcp"],
    outside: true,
    throttle: "always",
    ...(entry.transport === "mcp_proxy" ? mcpProxy(entry, host) : direct(entry, host)),
  };
}

/** The tool keeps its own approval, breaker and retries. */
function mcpProxy({ server, tool }: ServiceEntry, { bus }: Host): Pick<Service, "needs" | "run" | "forModel"> {
  const target = (uri: string): string => `bos://mcp/${server}/${tool ?? uri.slice(uri.lastIndexOf("/") + 1)}`;
  return {
    async needs(input, context) {
      const service = await bus.registry.resolve(target(context.uri), context.signal);
      if (!service.callers?.includes("model")) throw new BorError("denied", `${service.uri} serves only its own app.`);
      return (await service.needs?.(input, context)) ?? [];
    },
    run: (input, context) => context.callAsSystem(target(context.uri), input),
    forModel: mcpModelView,
  };
}

function direct(entry: ServiceEntry, host: Host): Pick<Service, "circuit" | "run"> {
  const timeoutSeconds = entry.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS;
  const carry = entry.transport === "http" ? post : spawn;
  return {
    circuit: () => entry.uri,
    async run(input, context) {
      if (entry.effect !== "read") context.irreversible(`Called ${context.uri}`);
      const request = { entry, host, context, body: JSON.stringify(input), timeoutMs: timeoutSeconds * 1000 };
      const reply = await carry(request).catch((cause: unknown) => {
        if (toBorError(cause).code !== "timeout" || context.signal.aborted) throw cause;
        const message = `${context.uri} did not answer in ${timeoutSeconds} s. "timeoutSeconds" allows more.`;
        throw new BorError("timeout", message, { cause, transient: true });
      });
      return resultOf(reply, `The reply of ${context.uri}`);
    },
  };
}

interface Call {
  entry: ServiceEntry;
  host: Host;
  context: CallContext;
  body: string;
  timeoutMs: number;
}

async function post({ entry, host, context, body, timeoutMs }: Call): Promise<Buffer> {
  const headers = { "content-type": "application/json", "x-bos-uri": encodeURI(context.uri), ...entry.headers };
  const request = { url: new URL(entry.url ?? ""), method: "POST", headers, body, signal: context.signal };
  const { status, bytes, headers: replied } = await exchange({ ...request, timeoutMs, maxBytes: MAX_REPLY_BYTES });
  if (status < 300) return bytes;
  const message = `${context.uri} answered HTTP ${status}. ${complaint(bytes.toString(), host)}`.trim();
  throw statusError(status, message, parseRetryAfter(replied["retry-after"], host.clock.now()));
}

async function spawn({ entry, host, context, body, timeoutMs }: Call): Promise<Buffer> {
  const { runProgram } = await import("../../platform/run-program.ts");
  const [program = "", ...args] = entry.command ?? [];
  const { code, signal, stdout, stderr } = await runProgram(program, args, {
    cwd: resolve(host.paths.root, entry.cwd ?? "."),
    env: programEnv(host.secrets.env, { ...entry.env, BOS_URI: context.uri }),
    input: `${body}\n`,
    signal: context.signal,
    timeoutMs,
    maxBytes: MAX_REPLY_BYTES,
  });
  if (code === 0) return stdout;
  const message = `${context.uri} ended with ${signal ?? `exit code ${code}`}. ${complaint(stderr, host)}`.trim();
  throw statedError(stdout) ?? new BorError("failed", message, { transient: true });
}

/** A program that prints `{error: {code, message}}` has given an answer, which is not a transport fault. */
function statedError(stdout: Buffer): BorError | undefined {
  try {
    const reply = resultOf(stdout, "The reply");
    const error = isObject(reply) ? reply.error : undefined;
    if (!isObject(error) || typeof error.message !== "string") return undefined;
    return new BorError(OWN_VERDICTS.find((code) => code === error.code) ?? "failed", error.message);
  } catch {
    return undefined; // A program that crashed may have printed anything.
  }
}

/** Redacted before it is cut, since half a secret would no longer be recognised. */
function complaint(text: string, { secrets }: Host): string {
  return secrets.redactor.text(text).trim().slice(-MAX_COMPLAINT_LENGTH);
}

function resultOf(reply: Buffer, source: string): unknown {
  try {
    const text = decodeText(reply, source);
    return text.trim() === "" ? null : parseJson(text, source);
  } catch (cause) {
    throw new BorError("failed", toBorError(cause).message, { cause });
  }
}
