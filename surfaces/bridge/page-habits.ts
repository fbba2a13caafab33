// Makes ordinary HTML behave in a frame that cannot navigate, and keeps it in step with the shell.
import { isPaletteKey, type Look, PALETTE } from "../protocol.ts";
import type { Link } from "./link.ts";

export function followLook(link: Link): void {
  const wear = ({ theme, scheme }: Look): unknown => Object.assign(document.documentElement.dataset, { theme, scheme });
  const [theme, scheme] = window.name.split(" ");
  wear({ theme: theme || "paper", scheme: scheme ?? "light" });
  link.on("look", wear);
}

export function reportHeight(link: Link): void {
  const root = document.documentElement;
  new ResizeObserver(() => link.post({ type: "size", height: root.getBoundingClientRect().height })).observe(root);
}

export function reportFirstUse(link: Link): void {
  for (const type of ["pointerdown", "click", "keydown", "input", "drop"]) {
    addEventListener(type, () => link.post({ type: "used" }), { capture: true, once: true });
  }
}

export function passOnPaletteKey(): void {
  addEventListener("keydown", (event) => {
    if (!isPaletteKey(event) || event.defaultPrevented) return;
    event.preventDefault();
    parent.postMessage(PALETTE, "*");
  });
}

/** A form that navigated the frame would leave it blank. */
export function keepFormsOnPage(): void {
  function keep(event: SubmitEvent): void {
    const method = event.submitter?.getAttribute("formmethod") ?? (event.target as Element).getAttribute("method");
    if (method?.toLowerCase() !== "dialog") event.preventDefault();
  }
  addEventListener("submit", keep, { capture: true });
  HTMLFormElement.prototype.submit = function submit(this: HTMLFormElement): void {
    this.requestSubmit();
  };
}

/** So would a link. One that the page does not handle itself goes to the shell, which asks before it opens a tab. */
export function handLinksToShell(link: Link): void {
  addEventListener("click", (event) => {
    const anchor = event.composedPath().find((node) => node instanceof HTMLAnchorElement);
    const href = anchor?.getAttribute("href");
    if (event.defaultPrevented || !anchor || typeof href !== "string" || /^(#|javascript:)/i.test(href)) return;
    if (anchor.hasAttribute("download") && /^(data|blob):/.test(href)) return;
    event.preventDefault();
    if (/^\s*(https?|mailto|tel):/i.test(href)) void link.call("openLink", { url: anchor.href });
  });
  window.open = (url) => {
    void link.call("openLink", { url: String(url) });
    return null;
  };
}

/** Browsers leave `randomUUID` out over plain HTTP on a LAN, where an app that passed its trial would then fail. */
export function provideUuids(): void {
  if (isSecureContext) return;
  crypto.randomUUID = () => {
    const hex = (bytes: number): string =>
      Array.from(crypto.getRandomValues(new Uint8Array(bytes)), (byte) => byte.toString(16).padStart(2, "0")).join("");
    return `${hex(4)}-${hex(2)}-4${hex(2).slice(1)}-a${hex(2).slice(1)}-${hex(6)}`;
  };
}
