import type { ChannelView } from "../channels/types.ts";
import { command } from "./command.ts";
import { withPresence } from "./connect.ts";
import { report } from "./output.ts";

export default command({
  help: `
Usage: bor pair [CODE] [--json]
       bor pair --revoke CHANNEL SENDER

Lets in the account that a channel gave this code. That account can then do all that you can in a chat, so approve only
a code that you see on your own device. With no code, it lists the channels, their accounts and the waiting codes.

  --revoke   Shut a paired account out`,
  options: { revoke: { type: "boolean" }, json: { type: "boolean" } },
  maxWords: Infinity,
  run: ({ revoke, json }, words) =>
    withPresence(async (client) => {
      if (revoke) {
        const [id, sender] = words;
        await client.call("bos://channels/pairing/revoke", { id, sender });
        return report(json, { channel: id, sender }, `${sender} is no longer paired with ${id}.`);
      }
      if (words.length === 0) {
        const listing = await client.call<{ channels: ChannelView[] }>("bos://channels/gateway/list");
        return report(
          json,
          listing,
          listing.channels.map(describe).join("\n") || "There is no channel. Add one in Settings.",
        );
      }
      const paired = await client.call<Account & { channel: string }>("bos://channels/pairing/approve", {
        code: words.join(""),
      });
      return report(json, paired, `Paired ${nameOf(paired)} with ${paired.channel}.`);
    }),
});

type Account = ChannelView["owners"][number];

function nameOf({ name, sender }: Account): string {
  return name ? `${name}, ${sender}` : sender;
}

function describe({ id, type, state, account, error, owners, pairings }: ChannelView): string {
  return [
    `${id} (${type}${account ? `, ${account}` : ""}): ${state}${error ? `. ${error}` : ""}`,
    ...owners.map((owner) => `  paired    ${nameOf(owner)}`),
    ...pairings.map((pairing) => `  ${pairing.code}  ${nameOf(pairing)}`),
  ].join("\n");
}
