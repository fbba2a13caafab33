// Keeps secrets out of an import: those that OpenClaw holds, and text that has the shape of one.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { unlessMissing } from "../../platform/errors.ts";
import { isContainer } from "../../platform/json.ts";
import { parseEnvFile } from "../../presence/env-file.ts";
import { REDACTED, Redactor } from "../../store/redactor.ts";
import { type OpenClaw, readText } from "./openclaw.ts";

const SECRET_NAME = /(?:key|token|secret|password|authorization|^access|^refresh)$/i;

const SHAPES = new RegExp(
  [
    /-----BEGIN [A-Z ]*PRIVATE KEY-----[^]*?(?:-----END [A-Z ]*-----|$)/,
    /\b(?:sk-|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|AKIA|AIza|eyJ)(?=[\w.-]{0,80}\d)[\w.-]{16,}/,
    /\b\d{8,10}:[\w-]{35}/,
    /(?<=(?:(?:[Kk]ey|KEY|[Tt]oken|TOKEN|[Ss]ecret|SECRET|[Pp]assword|PASSWORD)["']? ?[:=] ?["']|Bearer ))(?=[\w+/-]{0,80}\d)[\w+/=.-]{16,}/,
    /(?<=:\/\/[\w.-]{1,80}:)[^\s/@${<]{1,200}(?=@)/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "g",
);

/** As in "the password: x" or "her PIN is 1234". Too loose for code, so it is tried on prose alone. */
const STATED_IN_PROSE =
  /(?:\b|_)(?:password|passphrase|passcode|pin|api[ _-]?key|token|secret)(?:\**\s?[:=]\**\s?[^\s*]|\b[^.\n]{0,40} is \S*\d)/i;

export const SECRET_FILE =
  /^\.env|\.(?:env|pem|key|p12)$|^id_[a-z\d]+$|^(?:secrets?|credentials?|tokens?|auth)(?:\.(?:json|txt|ya?ml|toml))?$/i;

export class SecretFilter {
  readonly #known = new Redactor();

  constructor({ config, stateDir, workspace }: OpenClaw) {
    this.#learn(config);
    for (const folder of [stateDir, workspace]) this.#learn(parseEnvFile(readText(join(folder, ".env")) ?? "").values);
    const folder = join(stateDir, "credentials");
    for (const file of unlessMissing(() => readdirSync(folder, { withFileTypes: true })) ?? []) {
      const text = file.isFile() ? readFileSync(join(folder, file.name), "utf8") : "";
      for (const [, name = "", value] of text.matchAll(/"(\w+)"\s*:\s*"([^"]*)"/g)) this.#learn({ [name]: value });
    }
  }

  redact(text: string): string {
    return this.#known.text(text).replace(SHAPES, REDACTED);
  }

  isInProse(text: string): boolean {
    return this.redact(text).includes(REDACTED) || STATED_IN_PROSE.test(text);
  }

  #learn(holder: object): void {
    for (const [name, value] of Object.entries(holder)) {
      if (isContainer(value)) this.#learn(value);
      else if (typeof value === "string" && SECRET_NAME.test(name)) this.#known.protect(value);
    }
  }
}
