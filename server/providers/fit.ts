// Fits a request to one model, and gives way when the provider objects to a part of it. This is what keeps a single
// image, signature or setting from making a provider refuse a chat for good.
import type { Media } from "../bus/service.ts";
import type { Profile } from "./catalog.ts";
import { ModelError } from "./model-error.ts";
import type { ModelCall } from "./provider.ts";
import { asTextMessage, textToolPrompt } from "./text-tools.ts";
import type { Message, ModelRequest, ToolSpec } from "./types.ts";

const NO_TOOLS: readonly ToolSpec[] = [];
const IMAGE_TYPE = /^image\/(png|jpeg|gif|webp)$/;
/** Mistral refuses a user's message straight after a tool's result. */
const BRIDGE: Message = { role: "assistant", text: "I have read the results." };

/** Kept so that a fitted message is the same object each time, and its wire form stays cached. */
const fitted = new WeakMap<Message, { shape: string; message: Message }>();
/** The media lists and replays that a provider has refused. */
const refused = new WeakSet<object>();

export function fitRequest(request: ModelRequest, profile: Profile, signal: AbortSignal): ModelCall {
  const { endpoint, id, contextTokens, effort, plain } = profile;
  const { system, tools = NO_TOOLS } = request;
  const inText = profile.toolProtocol === "text";
  const shape = `${profile.name} ${inText} ${profile.images} ${profile.pdfs}`;
  const messages = request.messages.map((message) => fitMessage(message, profile, shape));
  return {
    endpoint,
    signal,
    model: id,
    system: inText && tools.length > 0 ? `${system}\n\n${textToolPrompt(tools)}` : system,
    messages: profile.needsBridge ? messages.flatMap(bridged) : messages,
    tools: inText ? NO_TOOLS : tools,
    contextTokens,
    maxOutputTokens: Math.min(request.maxOutputTokens ?? profile.maxOutputTokens, profile.maxOutputTokens),
    limitsOutput: profile.limitsOutput || request.maxOutputTokens !== undefined,
    effort,
    plain,
  };
}

function fitMessage(original: Message, profile: Profile, shape: string): Message {
  const extra = original.role === "assistant" ? original.replay : original.media;
  if (!extra && profile.toolProtocol !== "text") return original;
  const known = fitted.get(original);
  if (known?.shape === shape) return known.message;
  const trimmed = withoutUnfit(original, profile);
  const message = profile.toolProtocol === "text" ? asTextMessage(trimmed) : trimmed;
  fitted.set(original, { shape, message });
  return message;
}

function withoutUnfit(message: Message, { name, images, pdfs }: Profile): Message {
  if (message.role === "assistant") {
    const { replay, ...rest } = message;
    return replay?.model === name && !refused.has(replay) ? message : rest;
  }
  const all = message.media ?? [];
  const fits = ({ mimeType }: Media): boolean =>
    !refused.has(all) && (mimeType === "application/pdf" ? pdfs : images && IMAGE_TYPE.test(mimeType));
  const notes = all
    .filter((media) => !fits(media))
    .map((media) => `\n[${media.name ?? "A file"} (${media.mimeType}) is left out: this model cannot read it.]`);
  if (notes.length === 0) return message;
  return { ...message, text: message.text + notes.join(""), media: all.filter(fits) };
}

function bridged(message: Message, index: number, messages: Message[]): Message[] {
  return message.role === "user" && messages[index - 1]?.role === "tool" ? [BRIDGE, message] : [message];
}

const UNSUPPORTED =
  /not support|unsupported|not enabled|only supported|no endpoints found|unknown variant|requires --/i;
const WINDOW =
  /(?:maximum context length is|n_ctx"?:|n_ctx \(|context size \(|> |maximum prompt length is|context length of only|too large for model with|tokens allowed \(?|maximum model length of) ?(\d{4,})/;

/** What an overflow error reveals of the window. */
export function windowIn({ said }: ModelError): number | undefined {
  return Number(WINDOW.exec(said)?.[1]) || undefined;
}

/** What to change about the model so that the request may pass, or `undefined` when nothing would help. */
export function concession(error: unknown, request: ModelRequest, profile: Profile): Partial<Profile> | undefined {
  if (!(error instanceof ModelError) || (error.fault !== "rejected" && error.fault !== "transport")) return undefined;
  const { said } = error;
  const isUnsupported = UNSUPPORTED.test(said);
  // llama.cpp reports what it lacks as a 500.
  if (error.fault === "transport" && !isUnsupported) return undefined;
  const holds = (type: string): boolean =>
    request.messages.some(
      (one) => one.role !== "assistant" && one.media?.some(({ mimeType }) => mimeType.includes(type)),
    );

  if (
    !profile.plain &&
    /stream_options|cache_control|"include"|encrypted content is not|reasoning.summar/i.test(said)
  ) {
    return { plain: true };
  }
  if (/signature|encrypted.content|reasoning(_content)?\W+ is unsupported/i.test(said) && refuse(request, "replay"))
    return {};
  if (profile.effort && /reasoning|thinking|effort/i.test(said)) return { effort: undefined };
  if (!profile.needsBridge && /role 'user' after role 'tool'/.test(said)) return { needsBridge: true };
  if (
    profile.pdfs &&
    holds("pdf") &&
    ((isUnsupported && /file|pdf|document/i.test(said)) || /content.*type/i.test(said))
  )
    return { pdfs: false };
  if (profile.images && holds("image") && isUnsupported && /image|vision|multimodal/i.test(said))
    return { images: false };
  if (/image|pdf|\bdocument\b|must be a string/i.test(said) && refuse(request, "media")) return {};
  const lacksTools = isUnsupported && /\btools\b|tool[ _](use|choice|call)|function.call/i.test(said);
  if (lacksTools && profile.toolProtocol !== "text" && request.tools?.length) return { toolProtocol: "text" };
  const maxOutputTokens = Number(/max_\w*tokens.*?(?:> |at most |equal to `?|\[1, )(\d{3,})/.exec(said)?.[1]);
  return maxOutputTokens < profile.maxOutputTokens ? { maxOutputTokens } : undefined;
}

/** Leaves out every replay, or the newest media that is still being sent. Says whether there was any. */
function refuse({ messages }: ModelRequest, what: "replay" | "media"): boolean {
  let found = false;
  for (const message of messages.toReversed()) {
    const part = message.role === "assistant" ? what === "replay" && message.replay : what === "media" && message.media;
    if (!part || refused.has(part)) continue;
    refused.add(part);
    fitted.delete(message);
    found = true;
    if (what === "media") break;
  }
  return found;
}
