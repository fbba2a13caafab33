import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { BorError } from "../platform/errors.ts";
import { packageRoot } from "../platform/package-root.ts";
import { presenceLogIn, resolveDataDir } from "../presence/paths.ts";
import { makeFolder } from "../store/disk.ts";
import { presenceIds } from "../supervisor/folder.ts";
import { command } from "./command.ts";
import { print, printError } from "./output.ts";
import { offerToStoreKeys } from "./service-keys.ts";
import { attempt, isFor, managerFor, mustRun, type ServiceManager, type ServiceSpec } from "./service-managers.ts";
import { stopPresence } from "./stop.ts";
import { refuseNesting } from "./supervise.ts";

/** Settings that the service would otherwise lose. Its file is not private, so no secret is among them. */
const RECORDED =
  /^(PATH|LANG|TZ|NODE_EXTRA_CA_CERTS|(HTTPS?|NO)_PROXY|(https?|no)_proxy|BOR_(MODEL|TOOL_MAX_ATTEMPTS|INCLUDE_DEPRECATED))$/;

export default command({
  help: `
Usage: bor service install [--supervise] [--store-keys] [--no-start] [--print] [--name NAME]
       bor service uninstall [--name NAME]

Has the system run the presence of BOR_DATA_DIR: as a systemd user unit on Linux, as a launchd agent on macOS.

  --supervise    Run \`bor supervise\`, which is the default where there are presences
  --store-keys   Store the keys that are in the environment in secrets.json, without asking
  --no-start     Only write the file
  --print        Only print the file
  --name NAME    The service's name, for a second data folder; bor`,
  options: {
    supervise: { type: "boolean" },
    "store-keys": { type: "boolean" },
    "no-start": { type: "boolean" },
    print: { type: "boolean" },
    name: { type: "string" },
  },
  maxWords: 1,
  async run(flags, [action]) {
    if (action !== "install" && action !== "uninstall")
      throw new BorError("invalid", "Say `bor service install` or `bor service uninstall`. See --help.");
    const manager = managerFor(flags.name ?? "bor");
    if (action === "uninstall") return uninstall(manager);

    const dataDir = resolveDataDir(process.env);
    refuseNesting(dataDir);
    const spec = specFor(dataDir, flags.supervise || presenceIds(dataDir).length > 0);
    if (flags.print) return print(manager.render(spec).trimEnd());
    if (existsSync(manager.file) && !isFor(manager, dataDir))
      throw new BorError("conflict", `${manager.file} is not for ${dataDir}. Give this service another --name.`);

    await offerToStoreKeys(dataDir, flags["store-keys"] === true);
    makeFolder(dirname(spec.logFile));
    mkdirSync(dirname(manager.file), { recursive: true });
    writeFileSync(manager.file, manager.render(spec));
    print(`Wrote ${manager.file}.`);
    if (flags["no-start"]) print(`Start it with: ${manager.load.join(" ")}`);
    else await activate(manager);
    checkLingering(manager);
  },
});

function specFor(dataDir: string, supervises: boolean): ServiceSpec {
  const env: Record<string, string> = { BOR_DATA_DIR: dataDir, BOR_SERVICE: "1" };
  for (const [name, value] of Object.entries(process.env)) {
    if (!value || !RECORDED.test(name)) continue;
    if (/proxy/i.test(name) && value.includes("@"))
      printError(`${name} holds a password. Put it in ${join(dataDir, ".env")}.`);
    else env[name] = value;
  }
  return {
    command: [process.execPath, join(packageRoot, "bin/bor.cjs"), supervises ? "supervise" : "start", "--no-open"],
    env,
    logFile: presenceLogIn(dataDir),
  };
}

async function activate({ prepare, unload, load, logs }: ServiceManager): Promise<void> {
  const prepared = attempt(prepare);
  if (!prepared.ok) {
    return print(
      `It was not started, since ${prepare[0]} failed: ${prepared.output}\nIn a login session, run: ${load.join(" ")}`,
    );
  }
  attempt(unload);
  if (await stopPresence()) print("Stopped the running presence, so that the service can take over.");
  mustRun(load);
  print(`Started. Its log: ${logs}`);
}

function checkLingering({ lingering }: ServiceManager): void {
  if (!lingering || attempt(lingering.check).output === "Linger=yes") return;
  print(`Without lingering it runs only while you are logged in. Turn that on with: ${lingering.enable.join(" ")}`);
}

function uninstall({ file, unload }: ServiceManager): void {
  if (!existsSync(file)) return print(`There is no ${file}.`);
  const { ok, output } = attempt(unload);
  if (!ok) print(`It may still be running, since ${unload[0]} failed: ${output}`);
  rmSync(file);
  print(`Removed ${file}. The data folder stays.`);
}
