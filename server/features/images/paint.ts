import type { Host } from "../../extensions/host.ts";
import { BorError } from "../../platform/errors.ts";
import { own } from "../../platform/json.ts";
import { withRetry } from "../../platform/retry.ts";
import { withinTime } from "../../platform/within-time.ts";
import { connect, enabledProviders } from "../../providers/endpoints.ts";
import { newestFirst } from "../../providers/pick-model.ts";
import { PRESETS } from "../../providers/presets.ts";
import { costOf, isFree } from "../../providers/prices.ts";
import { soundUsage } from "../../providers/reported-usage.ts";
import type { Spender } from "../../providers/types.ts";

export interface Wish {
  prompt: string;
  size?: string;
  signal: AbortSignal;
  spender: Spender;
}

const TIMEOUT_MS = 300_000;
const MAX_ATTEMPTS = 3;
/** Booked for an image whose provider counts no tokens, so that the token budget bounds those too. */
const ASSUMED_USAGE = { inputTokens: 0, outputTokens: 4000 };
/** Booked for an image with no known price. The token budget alone would pay for thousands a day. */
const ASSUMED_USD = 0.25;

export async function paint(host: Host, { prompt, size, spender, ...wish }: Wish): Promise<Buffer> {
  const { catalog, ledger } = host.models;
  const { provider, endpoint, name, id, price } = await catalog.profile(
    host.config.current.imageModel ?? (await pick(host)),
  );
  const generate = provider.generateImage?.bind(provider);
  if (!generate)
    throw new BorError("invalid", `${endpoint.name} makes no images. Set "imageModel" to an OpenAI or Gemini model.`);
  await ledger.checkBudget({ isFree: isFree(price) });
  const { base64, usage } = await withinTime({ timeoutMs: TIMEOUT_MS, signal: wish.signal, source: name }, (signal) => {
    const retry = { clock: host.clock, maxAttempts: MAX_ATTEMPTS, signal };
    return withRetry(() => generate({ endpoint, signal, model: id, prompt, size }), retry);
  });
  const reported = soundUsage(usage);
  const counted = reported.outputTokens > 0 ? reported : ASSUMED_USAGE;
  const costUsd = costOf(counted, price);
  ledger.record({
    model: name,
    inputTokens: counted.inputTokens,
    outputTokens: counted.outputTokens,
    costUsd: costUsd ?? ASSUMED_USD,
    estimated: counted !== reported || costUsd === null || undefined,
    ...spender,
  });
  return Buffer.from(base64, "base64");
}

async function pick(host: Host): Promise<string> {
  for (const name of enabledProviders(host)) {
    const kind = own(PRESETS, name)?.paints;
    if (!kind) continue;
    const listed = await host.models.catalog.list(await connect(host, name));
    const [newest] = newestFirst(listed.filter(({ id }) => kind.test(id)));
    if (newest) return `${name}/${newest.id}`;
  }
  throw new BorError(
    "unavailable",
    'No image model is connected. Add an OpenAI or Gemini key in Settings, or set "imageModel".',
  );
}
