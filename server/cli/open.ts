import { resolveDataDir } from "../presence/paths.ts";
import type { SignInLink } from "../supervisor/messages.ts";
import { command } from "./command.ts";
import { requireGateway } from "./connect.ts";
import { printJson } from "./output.ts";
import { openInBrowser, printLink } from "./sign-in.ts";

export default command({
  help: `
Usage: bor open [--json]

Signs a browser in to the running presence. With no display it prints the link and an ssh -L line.

  --json   Print the link and open nothing`,
  options: { json: { type: "boolean" } },
  async run({ json }) {
    const { client } = await requireGateway();
    const newLink = (): Promise<SignInLink> => client.call("bos://system/auth/link");
    if (json) return printJson(await newLink());
    const hasDisplay = await openInBrowser(newLink, resolveDataDir(process.env));
    printLink(await newLink(), { hasDisplay });
  },
});
