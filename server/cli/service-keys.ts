// A service does not see the shell's environment, so the keys that are set only there would be lost to it.
import { join } from "node:path";
import { keyNamesIn, PROVIDER_KEY_NAMES } from "../supervisor/environment.ts";
import { peekAt } from "../supervisor/folder.ts";
import { withPresence } from "./connect.ts";
import { print } from "./output.ts";
import { confirm } from "./question.ts";

const OTHER_KEY_NAMES = ["BOR_API_KEY", "BRAVE_API_KEY", "TAVILY_API_KEY", "TELEGRAM_BOT_TOKEN"];

/** Stores them in `secrets.json`, if `consent` or an answer on the terminal says so. */
export async function offerToStoreKeys(dataDir: string, consent: boolean): Promise<void> {
  const stored = peekAt(join(dataDir, "secrets.json"));
  const known = new Set([
    ...PROVIDER_KEY_NAMES,
    ...OTHER_KEY_NAMES,
    ...keyNamesIn(peekAt(join(dataDir, "config.json"))),
  ]);
  const found = Object.entries(process.env).filter(
    ([name, value]) => known.has(name) && value && value !== stored[name],
  );
  if (found.length === 0) return;
  const names = found.map(([name]) => name).join(", ");
  const question = `The service will not see ${names}. Store in secrets.json?`;
  if (!consent && !(process.stdin.isTTY && (await confirm(question, { byDefault: true })))) {
    return print(`The service will not see ${names}. To store them, run this again with --store-keys.`);
  }
  await withPresence((client) => client.call("bos://system/config/patch", { secrets: Object.fromEntries(found) }));
  print(`Stored ${names} in ${join(dataDir, "secrets.json")}.`);
}
