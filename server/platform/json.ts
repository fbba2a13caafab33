import { isContainer, isObject, own, setOwn } from "../../common/json-value.ts";
import { closingQuote } from "../../common/partial-json.ts";
import { BorError, messageOf } from "./errors.ts";
import { Pace } from "./pace.ts";
import { decodeText } from "./text.ts";

export { isContainer, isObject, type JsonObject, own, setOwn } from "../../common/json-value.ts";

export const MAX_JSON_DEPTH = 64;
const LONG_TEXT_CHARACTERS = 256 * 1024;

/** Parses JSON from outside. `source` names it in the error, as in "The request body" or "config.json". */
export function parseJson(text: string, source: string): unknown {
  // Parsed, a long run of brackets would take forty times its size in memory.
  const isLong = text.length > LONG_TEXT_CHARACTERS;
  if (isLong && isNestedTooDeep(text)) throw tooDeep(source);
  const value = parseAnyDepth(text, source);
  if (!isLong) checkDepth(value, source);
  return value;
}

/** `parseJson` on UTF-8. Each pass over a long text gets a turn of the event loop to itself. */
export async function parseJsonBytes(bytes: Uint8Array, source: string): Promise<unknown> {
  if (bytes.length <= LONG_TEXT_CHARACTERS) return parseJson(decodeText(bytes, source), source);
  const pace = new Pace();
  await pace.rest();
  const text = decodeText(bytes, source);
  await pace.rest();
  if (isNestedTooDeep(text)) throw tooDeep(source);
  await pace.rest();
  const value = parseAnyDepth(text, source);
  await pace.rest();
  return value;
}

function parseAnyDepth(text: string, source: string): unknown {
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw new BorError("invalid", `${source} is not valid JSON: ${describeSyntaxError(text, messageOf(cause))}`);
  }
}

/** Whether the text is a complete JSON object, and not the beginning of one. */
export function isWholeJson(text: string): boolean {
  try {
    return text.trim().endsWith("}") && isObject(JSON.parse(text.trim()));
  } catch {
    return false;
  }
}

/** Applies an RFC 7386 merge patch: objects merge, `null` removes a key, and anything else replaces. */
export function mergePatch(target: unknown, patch: unknown): unknown {
  if (!isObject(patch)) return patch;
  const merged = isObject(target) ? { ...target } : {};
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) delete merged[key];
    else if (value !== undefined) setOwn(merged, key, mergePatch(own(merged, key), value));
  }
  return merged;
}

export function checkDepth(value: unknown, source: string, levelsLeft: number = MAX_JSON_DEPTH): void {
  if (!isContainer(value)) return;
  if (levelsLeft === 0) throw tooDeep(source);
  for (const child of Array.isArray(value) ? value : Object.values(value)) checkDepth(child, source, levelsLeft - 1);
}

function tooDeep(source: string): BorError {
  return new BorError("too_large", `${source} is nested deeper than ${MAX_JSON_DEPTH} levels.`);
}

function isNestedTooDeep(text: string): boolean {
  let depth = 0;
  for (let at = 0; at < text.length && depth <= MAX_JSON_DEPTH; at++) {
    const character = text[at];
    if (character === '"') at = closingQuote(text, at);
    else if (character === "[" || character === "{") depth++;
    else if (character === "]" || character === "}") depth--;
    if (at === -1) break;
  }
  return depth > MAX_JSON_DEPTH;
}

/** The engine's message may quote the text, which may hold a secret, so only the place and the expectation are kept. */
function describeSyntaxError(text: string, message: string): string {
  if (text.trim() === "") return "it is empty.";
  const position = faultPosition(text, message);
  if (position === undefined) return "it holds an unexpected character.";
  const before = text.slice(0, position);
  const lines = before.split("\n");
  const place = `line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}`;
  if (message.startsWith("Unexpected end")) return `it ends too early, at ${place}.`;
  const found = text.charAt(position);
  if (/[/#]/.test(found)) return `remove the comment at ${place}.`;
  if (/[}\]]/.test(found) && before.trimEnd().endsWith(",")) return `remove the trailing comma before ${place}.`;
  if (/['\u2018\u2019\u201c\u201d]/.test(found)) return `use straight double quotes at ${place}.`;
  const expectation = /^([^"]*?)(?: in JSON)? at position/.exec(message)?.[1] ?? "Unexpected character";
  return `${expectation} at ${place}.`;
}

function faultPosition(text: string, message: string): number | undefined {
  const stated = /at position (\d+)/.exec(message)?.[1];
  if (stated) return Number(stated);
  if (message.startsWith("Unexpected end")) return text.length;
  if (text.length > LONG_TEXT_CHARACTERS) return undefined; // The search parses it some twenty times.
  // An unexpected token comes with no position: it is the end of the shortest prefix that has one.
  let [good, bad] = [0, text.length];
  while (bad - good > 1) {
    const middle = (good + bad) >>> 1;
    if (hasUnexpectedToken(text.slice(0, middle))) bad = middle;
    else good = middle;
  }
  return good;
}

function hasUnexpectedToken(prefix: string): boolean {
  try {
    JSON.parse(prefix);
    return false;
  } catch (error) {
    return messageOf(error).startsWith("Unexpected token");
  }
}
