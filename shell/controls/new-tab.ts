// Another site opens in a tab of its own, and learns nothing of this one.
export const NEW_TAB = { target: "_blank", rel: "noopener noreferrer" } as const;

export function openInNewTab(url: string | URL): void {
  window.open(url, "_blank", "noopener,noreferrer");
}
