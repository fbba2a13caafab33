// `bor mcp serve`: relays the lines of an MCP client on stdio to the presence, under a token that can be revoked.
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { messagesIn } from "../features/mcp/client/messages.ts";
import { readLines } from "../features/mcp/lines.ts";
import { errorResponse, RPC, RpcError } from "../features/mcp/protocol.ts";
import { BorError, toBorError, unlessMissing } from "../platform/errors.ts";
import { readBody } from "../platform/read-body.ts";
import { resolveDataDir } from "../presence/paths.ts";
import { makeFolder } from "../store/disk.ts";
import type { Client } from "./client.ts";
import { findGateway } from "./connect.ts";
import { startDetached } from "./detach.ts";
import { printExactly } from "./output.ts";
import { wakeIfSupervised } from "./presence-wake.ts";

const MAX_REPLY_BYTES = 64 * 1024 * 1024;

export async function serveOverStdio(): Promise<void> {
  const dataDir = resolveDataDir(process.env);
  await wakeIfSupervised(dataDir);
  const { client } = (await findGateway(dataDir)) ?? (await startDetached(dataDir));
  const tokenPath = join(dataDir, "mcp", "stdio-token");
  const given = process.env.BOR_MCP_TOKEN?.trim();
  const headers = { authorization: `Bearer ${given || (await storedToken(client, tokenPath))}` };
  const running = new Map<AbortController, { id: unknown; done: Promise<void> }>();

  async function relay(line: string, id: string | number | null | undefined, signal: AbortSignal): Promise<void> {
    try {
      const response = await client.send({
        method: "POST",
        path: "/mcp/relay",
        body: Buffer.from(line),
        headers,
        signal,
      });
      const reply = await readBody(response, MAX_REPLY_BYTES, "The reply");
      if (reply.length > 0) printExactly(reply.toString());
    } catch (cause) {
      const { code, message } = toBorError(cause);
      const hint = code === "unauthorized" && !given ? ` For a new one, delete ${tokenPath} and connect again.` : "";
      if (!signal.aborted && id !== undefined)
        printExactly(JSON.stringify(errorResponse(id, new BorError(code, message + hint))));
    }
  }

  function receive(line: string): void {
    const [message] = messagesIn(line);
    if (message?.method === "notifications/cancelled") {
      for (const [stop, { id }] of running) if (id !== undefined && id === message.params?.requestId) stop.abort();
      return;
    }
    const stop = new AbortController();
    const done = relay(line, message?.id, stop.signal).finally(() => running.delete(stop));
    running.set(stop, { id: message?.id, done });
  }

  const tooLong = errorResponse(null, new RpcError(RPC.invalidRequest, "A message was too long, and was dropped."));
  readLines(process.stdin, receive, () => printExactly(JSON.stringify(tooLong)));
  await once(process.stdin, "end");
  await Promise.all([...running.values()].map(({ done }) => done));
  client.close();
}

/** Issued once and kept, so that revoking it also holds when the client connects again. */
async function storedToken(client: Client, path: string): Promise<string> {
  const stored = unlessMissing(() => readFileSync(path, "utf8").trim());
  if (stored) return stored;
  const { token } = await client.call<{ token: string }>("bos://marketplace/clients/issue", { label: "bor mcp serve" });
  makeFolder(dirname(path));
  writeFileSync(path, token, { mode: 0o600 });
  return token;
}
