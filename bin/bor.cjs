#!/usr/bin/env node
// Runs the built server from code that V8 compiled earlier, which saves most of the start-up time.
// scripts/build-server.mjs explains its two scripts.
const { existsSync, readFileSync, writeFileSync } = require("node:fs");
const { dirname, sep } = require("node:path");
const { Script } = require("node:vm");

const dist = `${dirname(__dirname)}${sep}dist`;
const cacheOf = (name) => `${dist}${sep}${name}.${process.version}.cache`;
const scripts = new Map();

const link = {
  async importFromRest(path) {
    if (!link.rest) run("rest");
    return await link.rest[path]();
  },
};

function run(name) {
  const filename = `${dist}${sep}${name}.cjs`;
  const cachedData = existsSync(cacheOf(name)) ? readFileSync(cacheOf(name)) : undefined;
  if (!cachedData && require.main === module) makeCaches();
  const source = readFileSync(filename);
  const script = new Script(source.toString("latin1"), { filename, cachedData });
  // An idle process may never collect these. From Node 21 on, their memory can be given back at once.
  for (const bytes of [source, cachedData]) if (bytes?.length > Buffer.poolSize) bytes.buffer.transfer?.(0);
  scripts.set(name, script);
  script.runInThisContext()(process.getBuiltinModule, dist, link);
}

/** A cache fits one version of Node, so a package holds none, and the first run on a version makes them for the next. */
function makeCaches() {
  if (!existsSync(`${dist}${sep}core.cjs`)) {
    console.error("BOR is not built yet. Run: npm run build");
    process.exit(1);
  }
  try {
    writeFileSync(cacheOf("core"), "", { flag: "wx" });
  } catch {
    return; // Another process is making them, or the package is read-only. BOR runs without, only more slowly.
  }
  const options = { detached: true, stdio: "ignore", windowsHide: true, env: { PATH: process.env.PATH } };
  require("node:child_process")
    .spawn(process.execPath, [`${__dirname}${sep}warm-up.cjs`], options)
    .unref();
}

module.exports = { scripts, cacheOf };
run("core");
