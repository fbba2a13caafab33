import { readFileSync } from "node:fs";
import { join } from "node:path";
import { PROJECT_ROOT } from "./cli.ts";

export const FENCE = /^```(\w*)\n(.*?)^```/gms;

export const read = (path) => readFileSync(join(PROJECT_ROOT, path), "utf8");

/** The code of a page's fenced blocks in one language. */
export const blocks = (page, language) =>
  [...read(page).matchAll(FENCE)].flatMap(([, tag, code]) => (tag === language ? code : []));

/** The first block of a page under docs/ that holds these words. */
export const example = (name, language, words) =>
  blocks(`docs/${name}.md`, language).find((code) => code.includes(words));

/** The manual's extensions by name. Each gives its path in its first line. */
export const EXAMPLE_CODE = new Map(
  [...read("docs/extending.md").matchAll(/```js\n\/\/ extensions\/(\S+)\.mjs\n(.*?)```/gs)].map(([, name, code]) => [
    name,
    code,
  ]),
);

/** Those examples, as `files` for a data folder. */
export function examples(...names) {
  return Object.fromEntries(names.map((name) => [`extensions/${name}.mjs`, EXAMPLE_CODE.get(name).trim()]));
}
