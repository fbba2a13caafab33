import { estimateTokens } from "../agent/tokens.ts";
import type { Host } from "../extensions/host.ts";
import { BorError } from "../platform/errors.ts";
import { multipart, type Upload } from "../platform/multipart.ts";
import { withRetry } from "../platform/retry.ts";
import { withinTime } from "../platform/within-time.ts";
import { connect, isLocal, splitModel } from "../providers/endpoints.ts";
import { bearer, requestJson } from "../providers/protocols/http.ts";
import { soundUsage } from "../providers/reported-usage.ts";

interface Transcript {
  text?: unknown;
  usage?: { input_tokens?: number; output_tokens?: number };
}

const TIMEOUT_MS = 120_000;
const MAX_ATTEMPTS = 3;

/** `listen` gives the audio, and is called only once there is a model for it. */
export async function transcribe(host: Host, listen: () => Promise<Upload>, stop: AbortSignal): Promise<string> {
  const { config, models, clock } = host;
  const model = config.current.transcriptionModel;
  if (!model) {
    throw new BorError("unavailable", "A voice note needs a transcription model. Choose one in Settings, Channels.");
  }
  const { providerName, id } = splitModel(model);
  const { endpoint } = await connect(host, providerName);
  if (!endpoint.protocol.startsWith("openai-")) {
    throw new BorError("invalid", `transcriptionModel needs an OpenAI-style provider, which ${providerName} is not.`);
  }
  const isFree = isLocal(endpoint);
  await models.ledger.checkBudget({ isFree });
  const { contentType, body } = multipart({ model: id, file: await listen() });
  const request = {
    path: "/audio/transcriptions",
    headers: { ...bearer(endpoint), "content-type": contentType },
    body,
  };
  const limit = { timeoutMs: TIMEOUT_MS, signal: stop, source: model, transient: true };
  const ask = () => withinTime(limit, (signal) => requestJson<Transcript>({ endpoint, signal }, request));
  const { text, usage } = await withRetry(ask, { clock, maxAttempts: MAX_ATTEMPTS, signal: stop });
  const words = typeof text === "string" ? text.trim() : "";
  const reported = soundUsage({ inputTokens: Number(usage?.input_tokens), outputTokens: Number(usage?.output_tokens) });
  models.ledger.record({
    model,
    inputTokens: reported.inputTokens,
    outputTokens: reported.outputTokens || estimateTokens(words),
    costUsd: isFree ? 0 : null,
    estimated: reported.outputTokens === 0 || undefined,
  });
  if (!words) throw new BorError("invalid", "No words were heard in that voice note.");
  return words;
}
