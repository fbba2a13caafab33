// How the built-in channels read their settings.
import type { Schema } from "../bus/schema.ts";
import { describeFault, findFaults, invalidValue } from "../bus/schema-check.ts";
import { isHttpUrl } from "../bus/transport.ts";
import { BorError } from "../platform/errors.ts";
import type { JsonObject } from "../platform/json.ts";
import type { ChannelLink } from "./types.ts";

/** As in the rest of the config, an unknown key is only a warning. */
export function readSettings<T>(schema: Schema<T>, settings: JsonObject, { log }: ChannelLink): T {
  const faults = findFaults(schema, settings);
  const wrong = faults.filter(({ isUnknownKey }) => !isUnknownKey);
  if (wrong.length > 0) throw invalidValue("The channel's settings", wrong);
  for (const fault of faults) log.warn(`A channel's settings: ${describeFault(fault)}`);
  return settings as T;
}

export function cleanApiBase(apiBase: string): string {
  const base = apiBase.trim().replace(/\/$/, "");
  if (isHttpUrl(base)) return base;
  throw new BorError("invalid", "The channel's apiBase is not an http or https URL.");
}
