import { json } from "node:stream/consumers";
import { onCleanup } from "./cleanup.ts";
import { DIALECTS } from "./model-dialects.ts";
import { faultsOf, transcriptOf } from "./model-requests.ts";
import { startServer } from "./server.ts";

export const PROTOCOLS = Object.keys(DIALECTS);

export const says = (text) => ({ text });
export const calls = (name, input = {}) => ({ calls: [{ name, input }] });
/** A call of a service that has no tool of its own. */
export const through = (uri, input) => calls("resolve_bos_uri", { uri, arguments: input });
/** An HTTP error. 429 and 5xx are retried; 400 and 401 end the turn at once. */
export const fails = (status, message, headers) => ({ status, body: { error: { message } }, headers });

/** A step that sends its text and then waits. `reached` resolves at that point, and `release()` sends the rest. */
export function held(step = {}) {
  let release;
  let arrive;
  const until = new Promise((resolve) => (release = resolve));
  const reached = new Promise((resolve) => (arrive = resolve));
  return { ...step, until, arrive, reached, release };
}

/**
 * A scripted model on loopback. The script is a list of steps, or one function that answers every request. A step
 * is one of these, or a function from the request's body and its transcript to one:
 * - `{text?, reasoning?, calls?: [{name, input}], usage?: {input, output}, finish?: "length"}`. `text` may be a list
 *   of deltas, and a call may have raw `arguments`. `breaks: "drop" | "end" | "error"` cuts the stream before its end.
 * - `fails(…)` or `held(…)`.
 * - `{raw: [bytes, …]}`, written one piece at a time.
 *
 * It is strict: a request that the real provider would refuse gets a 400, and fails the test. `requests` has the
 * bodies, and `transcripts` the same in one shape for all protocols: `{system, tools, messages: [{role, text, …}]}`.
 * With `apiKey` it demands that key, and with `contextTokens` it refuses a longer request, at four bytes a token.
 */
export async function startModel(script = [], options = {}) {
  const { protocol = "openai-chat", apiKey, contextTokens, models = ["test"], shown = {} } = options;
  const dialect = DIALECTS[protocol];
  const steps = typeof script === "function" ? [] : [...script];
  const model = {
    protocol,
    requests: [],
    transcripts: [],
    headers: [],
    faults: [],
    push: (...more) => steps.push(...more),
  };

  async function stepFor(request) {
    const path = request.url.replace(/^\/v1/, "");
    if (apiKey && dialect.keyOf(request.headers) !== apiKey) {
      return fails(401, `Incorrect API key provided: ${dialect.keyOf(request.headers)}`);
    }
    if (request.method === "GET") return { status: 200, body: dialect.list(models) };
    const body = await json(request);
    if (path === "/api/show") return { status: 200, body: shown };
    if (!dialect.path.test(path)) return fails(404, `No route ${path}`);
    const transcript = transcriptOf(protocol, body);
    model.requests.push(body);
    model.transcripts.push(transcript);
    model.headers.push(request.headers);
    const faults = faultsOf({ protocol, body, transcript, headers: request.headers });
    model.faults.push(...faults);
    if (faults.length > 0) return fails(400, faults.join("; "));
    const tokens = Math.ceil(Number(request.headers["content-length"]) / 4);
    if (tokens > contextTokens) return fails(400, `This model's maximum context length is ${contextTokens} tokens.`);
    const next = typeof script === "function" ? script : (steps.shift() ?? says("The script has ended."));
    const step = typeof next === "function" ? await next(body, transcript) : next;
    return { ...step, usage: { input: tokens, output: 10, ...step.usage } };
  }

  const server = await startServer(async (request, response) => {
    const step = await stepFor(request);
    if (step.status) {
      response.writeHead(step.status, { "content-type": "application/json", ...step.headers });
      return response.end(typeof step.body === "string" ? step.body : JSON.stringify(step.body));
    }
    response.writeHead(200, { "content-type": "text/event-stream" }).flushHeaders();
    if (step.raw) return writeRaw(response, step.raw);
    await play(response, dialect, { ...step, signature: `signature-${model.requests.length}` });
  });
  onCleanup(() => {
    if (model.faults.length > 0) throw new Error(`The model got invalid requests: ${model.faults.join("; ")}`);
  });
  return Object.assign(model, server, { baseUrl: protocol === "ollama" ? server.url : `${server.url}/v1` });
}

async function play(response, dialect, step) {
  const write = (frames) => {
    for (const frame of frames) response.write(dialect.frame(frame));
  };
  const made = (step.calls ?? []).map((call, index) => ({
    id: call.id ?? `call_${index}`,
    name: call.name,
    json: call.arguments ?? JSON.stringify(call.input ?? {}),
  }));
  const reply = { ...step, deltas: [step.text || []].flat(), calls: made };
  write(dialect.text(reply));
  step.arrive?.();
  if (step.until) await step.until;
  write(dialect.calls(reply));
  // A newer Node holds writes back until the next tick, and they must be out before the connection ends.
  if (step.breaks === "drop") return void setImmediate(() => response.socket?.end());
  if (step.breaks === "error") write([dialect.error]);
  else if (!step.breaks) write(dialect.end(reply));
  response.end();
}

async function writeRaw(response, pieces) {
  for (const piece of pieces) await new Promise((resolve) => response.write(piece, () => setImmediate(resolve)));
  response.end();
}
