// What a frame may put before the owner: only after a click in it, and one thing at a time.
import { confirmDialog } from "../../controls/dialog.ts";
import { openInNewTab } from "../../controls/new-tab.ts";
import { h } from "../../kernel/dom.ts";

let isOffering = false;

export async function offer(question: Parameters<typeof confirmDialog>[0]): Promise<boolean> {
  if (isOffering || !navigator.userActivation.isActive) return false;
  isOffering = true;
  const isWanted = await confirmDialog(question);
  isOffering = false;
  return isWanted;
}

/** An address can carry data out, so it opens only once the owner has seen it. */
export async function offerLink(given: unknown): Promise<void> {
  const url = typeof given === "string" && URL.canParse(given) ? new URL(given) : undefined;
  if (!url || !/^(https?|mailto|tel):$/.test(url.protocol)) return;
  const text = h("p", { className: "surface-address" }, url.href);
  if (await offer({ title: `Open ${url.host || "this link"}?`, text, action: "Open" })) openInNewTab(url);
}
