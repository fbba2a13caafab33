// Builds the server as two scripts, because loading code that is never run was a large part of the start-up time.
// `core` holds what a start and a plain first turn need. `rest` holds all that is only reached by a later `import()`,
// and takes the modules that it shares from `core`, so that each exists once. bin/bor.cjs loads them.
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { build } from "esbuild";

const MAIN = "server/main.ts";
const LENDER = "lender:";
/** The lazy modules on the way to a first reply. `bin/warm-up.cjs` warns if that way ever leads into `rest`. */
const ALSO_IN_CORE = [
  "server/cli/start.ts",
  "server/cli/ask.ts",
  "server/presence/boot.ts",
  "server/cli/supervise.ts",
  "server/supervisor/services.ts",
  "server/supervisor/supervised.ts",
  "server/providers/protocols/openai-chat.ts",
  "server/providers/protocols/anthropic.ts",
  "server/platform/text-search.ts",
  "server/features/skills/skill-files.ts",
];

export const forNode = {
  bundle: true,
  platform: "node",
  format: "cjs",
  target: "node20.19",
  minify: !process.env.BOR_BUILD_READABLE,
  lineLimit: 200,
  logLevel: "warning",
  legalComments: "none",
  define: { "import.meta.dirname": "__dirname" },
};

const pathFrom = (folder, name) => relative(".", resolve(folder, name)).replaceAll(sep, "/");
const tableOf = (paths, load) => `{${[...paths].map((path) => `"${path}": () => ${load(path)}`).join()}}`;

export async function buildServer() {
  const { inputs } = (await build({ ...forNode, entryPoints: [MAIN], write: false, metafile: true })).metafile;
  const importsOf = (paths) => [...paths].flatMap((path) => inputs[path].imports.filter(({ external }) => !external));
  const core = new Set([MAIN, ...ALSO_IN_CORE]);
  for (const path of core)
    for (const edge of importsOf([path])) if (edge.kind !== "dynamic-import") core.add(edge.path);
  const rest = Object.keys(inputs).filter((path) => !core.has(path));
  const shared = new Set(
    importsOf(rest)
      .map(({ path }) => path)
      .filter((path) => core.has(path) && path.endsWith(".ts")),
  );
  const lazy = new Set(
    importsOf(core)
      .map(({ path }) => path)
      .filter((path) => !core.has(path)),
  );

  const exportsOf = await exportsBy(shared);
  const lenders = tableOf(shared, (path) => `require("${LENDER}${path}")`);
  await Promise.all([
    buildScript("core", `__link.core = ${lenders}; require("./${MAIN}");`, [lends(exportsOf), callsIntoRest(lazy)]),
    buildScript("rest", `__link.rest = ${tableOf(lazy, (path) => `import("./${path}")`)};`, [borrows(exportsOf)]),
  ]);
}

/** Each script is one function expression, in ASCII, since the loader reads one byte as one character. */
async function buildScript(name, contents, setups) {
  const { outputFiles } = await build({
    ...forNode,
    stdin: { contents, resolveDir: "." },
    write: false,
    plugins: setups.map((setup) => ({ name, setup })),
  });
  // esbuild escapes everything but regular expressions.
  const ascii = outputFiles[0].text.replace(
    /[\u0080-\uffff]/g,
    (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
  writeFileSync(join("dist", `${name}.cjs`), `(function (require, __dirname, __link) {"use strict";\n${ascii}})`);
}

function callsIntoRest(lazy) {
  return (plugin) =>
    plugin.onLoad({ filter: /\.ts$/ }, ({ path }) => ({
      loader: "ts",
      contents: readFileSync(path, "utf8").replace(/(?<!typeof )\bimport\(\s*"(\.[^"]+)"\s*\)/g, (call, name) => {
        const target = pathFrom(dirname(path), name);
        return lazy.has(target) ? `__link.importFromRest("${target}")` : call;
      }),
    }));
}

async function exportsBy(paths) {
  const alone = { entryPoints: [...paths], outdir: "dist", format: "esm", write: false, metafile: true };
  const outputs = Object.values((await build(alone)).metafile.outputs);
  return new Map(outputs.map(({ entryPoint, exports }) => [entryPoint, exports]));
}

/** A lender hands a module's exports over when asked. To `require` the module itself would build them all at each start. */
function lends(exportsOf) {
  return (plugin) => {
    plugin.onResolve({ filter: new RegExp(`^${LENDER}`) }, ({ path }) => ({ path: `${path}.js`, namespace: "lender" }));
    plugin.onLoad({ filter: /./, namespace: "lender" }, ({ path }) => {
      const lent = path.slice(LENDER.length, -".js".length);
      const fields = exportsOf.get(lent).map((name) => `${name}: all.${name}`);
      return { resolveDir: ".", contents: `import * as all from "./${lent}"; module.exports = {${fields.join()}};` };
    });
  };
}

function borrows(exportsOf) {
  return (plugin) =>
    plugin.onLoad({ filter: /\.ts$/ }, ({ path }) => {
      const borrowed = pathFrom(".", path);
      const lines = exportsOf
        .get(borrowed)
        ?.map((name) => `export ${name === "default" ? name : `const ${name} =`} lent.${name};`);
      return lines && { contents: `const lent = __link.core["${borrowed}"]();${lines.join("")}` };
    });
}
