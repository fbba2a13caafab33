import { h } from "./elements.ts";

const TOAST_MS = 6000;

let shownToast: HTMLElement | undefined;

/** A passing message, with a button if `action` and `onAction` are given. */
export function toast(text: string, { action, onAction }: { action?: string; onAction?: () => unknown } = {}): void {
  const act = (): unknown => {
    element.remove();
    return onAction?.();
  };
  const element = h(
    "div",
    { class: "kit-toast", role: "status", popover: "manual" },
    text,
    action && h("button", { onclick: act }, action),
  );
  shownToast?.remove();
  shownToast = document.body.appendChild(element);
  // As a popover it lies above an open dialog too.
  element.showPopover();
  setTimeout(() => element.remove(), TOAST_MS);
}
