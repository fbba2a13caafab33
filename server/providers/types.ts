import type { JsonSchema } from "../bus/schema.ts";
import type { Media } from "../bus/service.ts";
import type { Catalog } from "./catalog.ts";
import type { Connectivity } from "./connectivity.ts";
import type { Ledger } from "./ledger.ts";

export interface ToolSpec {
  name: string;
  description: string;
  input: JsonSchema;
}

export interface ToolCall {
  /** Ours, and unique: nine letters and digits, a form that every provider accepts. */
  id: string;
  name: string;
  /** JSON text exactly as the model wrote it, so it may be empty or broken. */
  arguments: string;
  /** The output limit was reached inside this call, which therefore must not run. */
  cutOff?: boolean;
}

export interface UserMessage {
  role: "user";
  text: string;
  media?: Media[];
}

export interface AssistantMessage {
  role: "assistant";
  text: string;
  reasoning?: string;
  calls?: ToolCall[];
  /** Signatures and the like, as JSON. They are stored, and sent back only to the model that made them. */
  replay?: { model: string; data: unknown };
}

export interface ToolMessage {
  role: "tool";
  callId: string;
  name: string;
  ok: boolean;
  text: string;
  media?: Media[];
}

/** Never changed once made, so a protocol may cache its wire form by identity. */
export type Message = UserMessage | AssistantMessage | ToolMessage;

export type Delta =
  | { type: "text"; delta: string }
  | { type: "reasoning"; delta: string }
  | { type: "tool_start"; callId: string; name: string }
  | { type: "tool_input"; callId: string; delta: string };

export interface Usage {
  inputTokens: number;
  outputTokens: number;
  /** `null` when the price is unknown. */
  costUsd: number | null;
}

export interface ModelRequest {
  /** `<provider>/<id>`; by default the configured model. */
  model?: string;
  system: string;
  messages: readonly Message[];
  tools?: readonly ToolSpec[];
  maxOutputTokens?: number;
}

/** What a request's cost is booked to. */
export interface Spender {
  turnId?: string;
  chatId?: string;
  jobId?: string;
  surfaceId?: string;
}

export interface RetryNotice {
  attempt: number;
  reason: string;
  delayMs: number;
}

export interface CompleteOptions {
  signal: AbortSignal;
  spender: Spender;
  /** Receives the merged deltas of one network chunk at a time. */
  onDeltas?: (deltas: readonly Delta[]) => void;
  /** Calls begun before a retry are void, and will not be in the reply. Text already given stands, and is continued. */
  onRetry?: (notice: RetryNotice) => void;
}

export interface Reply {
  message: AssistantMessage;
  usage: Usage;
  /** The model that answered, which differs from the one asked after a fallback. */
  model: string;
  /** `length`: the output limit cut the reply short. */
  finish: "stop" | "length";
}

export interface ModelInfo {
  id: string;
  contextTokens: number;
  maxOutputTokens: number;
}

/** Every use of a model goes through here, and so meets the budgets, retries, fallbacks and the usage ledger. */
export interface Models {
  /** Throws `unavailable`, saying how to connect one, when no model is set. */
  describe(model?: string): ModelInfo | Promise<ModelInfo>;
  /** Throws a `ModelError` (model-error.ts), or `cancelled` when the signal aborts. */
  complete(request: ModelRequest, options: CompleteOptions): Promise<Reply>;
  readonly catalog: Catalog;
  readonly ledger: Ledger;
  readonly connectivity: Connectivity;
}
