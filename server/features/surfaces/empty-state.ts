import { isContainer, isObject, type JsonObject } from "../../../common/json-value.ts";

/**
 * The state for a copy without the data. Most pages count on their lists being there, so those stay, emptied. Only a key
 * that the page itself names is kept, since any other may be the user's data.
 */
export function emptyStateFor(html: string, state: unknown): JsonObject | unknown[] {
  if (Array.isArray(state)) return [];
  const words = new Set(html.match(/[\p{L}_$][\p{L}\p{N}_$]*/gu));
  const containers = Object.entries(isObject(state) ? state : {}).filter(
    ([key, value]) => words.has(key) && isContainer(value),
  );
  return Object.fromEntries(containers.map(([key, value]) => [key, Array.isArray(value) ? [] : {}]));
}
