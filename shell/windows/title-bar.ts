import { IconButton } from "../controls/button.ts";
import { MenuButton, type MenuItem } from "../controls/menu.ts";
import { Glyph } from "../controls/views.ts";
import { h, when } from "../kernel/dom.ts";
import { isPhone } from "../kernel/media.ts";
import { derived } from "../kernel/reactive.ts";
import { dragByKey, startDrag } from "./drag.ts";
import * as store from "./store.ts";

export const titleOf = (id: string): string => store.kindOf(id)?.look(store.keyOf(id))?.title ?? store.keyOf(id);

export function TitleBar(id: string): HTMLElement {
  const isFull = (): boolean => store.windowNamed(id)?.snap === "full";
  const toggleFull = (): void => store.placeWindow(id, { snap: isFull() ? undefined : "full" });
  const icon = derived(() => store.kindOf(id)?.look(store.keyOf(id))?.icon ?? "window");
  return h(
    "div",
    { className: "window-bar" },
    h(
      "button",
      {
        type: "button",
        className: "window-title",
        ariaLabel: () => `${titleOf(id)} window. Arrow keys move it; with Shift they resize it.`,
        onpointerdown: (event) => isPhone() || startDrag(id, "nesw", event),
        onkeydown: (event) => dragByKey(id, event),
        ondblclick: toggleFull,
      },
      () => Glyph(icon()),
      h("span", { className: "truncate" }, () => titleOf(id)),
    ),
    MenuButton({ label: "Window menu", items: () => menuOf(id) }),
    IconButton({ label: "Minimise", icon: "minus", small: true, onClick: () => store.minimiseWindow(id) }),
    when(
      () => !isPhone(),
      () =>
        IconButton({
          label: () => (isFull() ? "Restore" : "Maximise"),
          icon: "maximise",
          small: true,
          onClick: toggleFull,
        }),
    ),
    IconButton({ label: "Close window", icon: "close", small: true, onClick: () => store.closeWindow(id) }),
  );
}

export function dockMenuItem(id: string): MenuItem {
  const isDocked = store.isDocked(id);
  return {
    label: isDocked ? "Remove from the dock" : "Keep in the dock",
    icon: "pin",
    run: () => store.setDocked(id, !isDocked),
  };
}

function menuOf(id: string): MenuItem[] {
  const placements: MenuItem[] = [
    { label: "Snap left", icon: "arrow-left", run: () => store.placeWindow(id, { snap: "left" }) },
    { label: "Snap right", icon: "arrow-right", run: () => store.placeWindow(id, { snap: "right" }) },
    { label: "Float", icon: "window", run: () => store.placeWindow(id, { snap: undefined }) },
  ];
  return [...(isPhone() ? [] : placements), dockMenuItem(id), ...(store.kindOf(id)?.menu?.(store.keyOf(id)) ?? [])];
}
