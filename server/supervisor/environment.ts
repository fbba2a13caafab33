import { join } from "node:path";
import type { Host } from "../extensions/host.ts";
import { isContainer } from "../platform/json.ts";
import { PRESETS } from "../providers/presets.ts";
import { peekAt } from "./folder.ts";

/** The supervisor's own, whether or not its config names them. */
const NEVER_INHERITED = /^(BOR_API_KEY|BOR_MCP_TOKEN)$|^(TELEGRAM|LARK|FEISHU)_/;

export const PROVIDER_KEY_NAMES: readonly string[] = Object.values(PRESETS).flatMap(({ apiKeyEnv }) => apiKeyEnv ?? []);

/** The environment names that settings point to, as `apiKeyEnv` and `tokenEnv` do. */
export function keyNamesIn(settings: unknown): string[] {
  if (!isContainer(settings)) return [];
  return Object.entries(settings).flatMap(([key, value]) =>
    key.endsWith("Env") && typeof value === "string" ? value : keyNamesIn(value),
  );
}

/**
 * What a presence starts with: the environment that the supervisor was started in, and its keys for the built-in
 * providers. The supervisor's key and channel tokens are left out under any name, and the presence's own secrets win.
 */
export function environmentFor(dataDir: string, host: Host, launchEnv: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const { config, secrets } = host;
  const providerKeys = PROVIDER_KEY_NAMES.map((name) => [name, secrets.get(name)] as const);
  const ownNames = [config.apiKeyName, ...keyNamesIn(config.current.channels)];
  const ownValues = new Set(ownNames.flatMap((name) => secrets.get(name) ?? []));
  const withheld = new Set([...ownNames, ...Object.keys(peekAt(join(dataDir, "secrets.json")))]);
  const inherited = [...Object.entries(launchEnv), ...providerKeys].filter(
    ([name, value]) =>
      value !== undefined && !NEVER_INHERITED.test(name) && !withheld.has(name) && !ownValues.has(value.trim()),
  );
  return { ...Object.fromEntries(inherited), BOR_DATA_DIR: dataDir };
}
