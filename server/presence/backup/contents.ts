// What a backup holds. Paths are relative to the data folder, and a supervisor's presences follow the same rules.
import { posix, resolve } from "node:path";
import { isObject, parseJson } from "../../platform/json.ts";
import { ifPresent } from "../../platform/path-errors.ts";
import type { Root } from "../../platform/root.ts";
import { decodeText } from "../../platform/text.ts";
import { mapSecrets } from "../config-secrets.ts";

/** Where a restore puts what the folder held. Inside the folder, it stays as private and as hidden as the rest. */
export const REPLACED = "replaced";
/** What belongs to a running process, is made again on demand, or was replaced. */
const TRANSIENT =
  /^(run|tmp|commands|models|replaced|gateway\.state|history\/index|logs\/presence\.log.*|(?!files\/)(.*\/)?\.[^/]*\.(draft|spare))$/;
const SECRET =
  /^(secrets\.json|vault\.json|tokens\.json|\.env(\..*)?|mcp\/(oauth\.json|stdio-token)|webhooks\/hooks\.json)$/;
/** What an editor or a careful owner leaves beside those files, such as `config.json.bak` or `.secrets.json.swp`. */
const STRAY_COPY = /^\.?(secrets|vault|tokens|config|mcp|services)\.json.+$/;
const HOLDS_SECRETS = /^(config|mcp|services)\.json$/;

/** A URL's password, or the value of a parameter that is named like a key. A `${NAME}` reference is neither. */
const SECRET_IN_URL =
  /(:\/\/[^\s:/@]*:)(?!\$\{)[^\s/@]+(?=@)|([?&][\w-]{0,40}(?:key|token|secret|password)=)(?!\$\{)[^&#\s]+/gi;

export type Treatment = "copy" | "omit" | "strip";

export interface BackupRules {
  withSecrets: boolean;
  /** The env files that the configs name. */
  envFiles: ReadonlySet<string>;
}

/** Where a supervisor keeps its presences, and those that were deleted. */
const NESTS = ["presences", "presences-trash"];
const MAX_SETTINGS_BYTES = 16 * 1024 * 1024;

/** A path as the presence that owns it sees it. */
export function withinPresence(fullPath: string): string {
  const [nest = "", , ...rest] = fullPath.split("/");
  return NESTS.includes(nest) && rest.length > 0 ? rest.join("/") : fullPath;
}

export function rulesFor(root: Root, { withSecrets }: { withSecrets: boolean }): BackupRules {
  const nested = NESTS.flatMap((nest) =>
    (ifPresent(() => root.list(nest)) ?? []).flatMap((entry) => (entry.isDirectory() ? `${nest}/${entry.name}` : [])),
  );
  const envFiles = (withSecrets ? [] : ["", ...nested]).flatMap((folder) => {
    const name = envFileOf(root, posix.join(folder, "config.json"));
    return name ? root.relative(resolve(root.path, folder, name)) : [];
  });
  return { withSecrets, envFiles: new Set(envFiles) };
}

export function treatmentOf(fullPath: string, { withSecrets, envFiles }: BackupRules): Treatment {
  const path = withinPresence(fullPath);
  if (TRANSIENT.test(path)) return "omit";
  if (withSecrets) return "copy";
  if (SECRET.test(path) || STRAY_COPY.test(path) || envFiles.has(fullPath)) return "omit";
  return HOLDS_SECRETS.test(path) ? "strip" : "copy";
}

/** A settings file with each secret emptied, so that its name still shows what to fill in. */
export function withoutSecrets(content: Buffer, path: string): Buffer {
  const settings = mapSecrets(parseJson(decodeText(content, path), path), () => "");
  const inUrls = (_key: string, value: unknown): unknown =>
    typeof value === "string" ? value.replace(SECRET_IN_URL, "$1$2") : value;
  return Buffer.from(`${JSON.stringify(settings, inUrls, 2)}\n`);
}

function envFileOf(root: Root, configPath: string): string | undefined {
  const config = ifPresent(() => root.read(configPath, MAX_SETTINGS_BYTES));
  const parsed = config && parseJson(decodeText(config, configPath), configPath);
  return isObject(parsed) && typeof parsed.envFile === "string" ? parsed.envFile : undefined;
}
