import { isRelative } from "../../common/markdown/links.ts";
import { h, when } from "../kernel/dom.ts";
import { state } from "../kernel/reactive.ts";
import { signedUrl } from "../link/api.ts";
import { homePathOf } from "../link/paths.ts";
import { Button } from "./button.ts";
import { openDialog } from "./dialog.ts";
import { NEW_TAB } from "./new-tab.ts";
import { attempt } from "./toast.ts";
import { Badge } from "./views.ts";

const GENERATED = /^\/api\/images\/[\w-][\w.-]*$/;

/**
 * An image by URL or BOR Home path, which a click enlarges. A remote one loads only when asked, since its address
 * alone can carry data away.
 */
export function Picture({ src, alt, folder }: { src: string; alt: string; folder?: string }): HTMLElement {
  const url = state(src.startsWith("data:") ? src : "");
  const hasFailed = state(false);
  const fail = (): void => hasFailed.set(true);
  const sign = (): Promise<string> =>
    GENERATED.test(src) ? signedUrl(src) : signedUrl("/api/files/raw", { path: homePathOf(src, folder) });
  if (isRelative(src)) sign().then(url.set, fail);

  async function enlarge(): Promise<void> {
    const fresh = isRelative(src) ? await sign() : src;
    void openDialog({ title: alt || "Image", wide: true }, () => h("img", { src: fresh, alt }));
  }
  const Shown = (address: string): HTMLElement =>
    h(
      "button",
      { type: "button", ariaLabel: `Enlarge ${alt || "the image"}`, onclick: () => attempt(enlarge) },
      h("img", { src: address, alt, onerror: fail }),
    );
  function Offer(): HTMLElement | false {
    if (isRelative(src)) return false;
    if (!src.toLowerCase().startsWith("https://") || !URL.canParse(src)) {
      return h("a", { href: src, ...NEW_TAB }, alt || src);
    }
    return Button({
      label: `Load ${alt ? `“${alt}”` : "an image"} from ${new URL(src).host}`,
      icon: "image",
      small: true,
      onClick: () => url.set(src),
    });
  }
  return h(
    "span",
    { className: "picture" },
    when(
      hasFailed.get,
      () => Badge(`${alt || "The image"} did not load`),
      () => when(url.get, Shown, Offer),
    ),
  );
}
