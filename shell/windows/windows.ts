// Windows stay where they are in the DOM and are raised by `z-index`, since moving a frame reloads it.
import type { Box } from "../../common/layout.ts";
import { Lazy } from "../controls/remote-view.ts";
import { type Child, each, h, listen, onResize, when } from "../kernel/dom.ts";
import { isPhone } from "../kernel/media.ts";
import { derived, effect, onDispose } from "../kernel/reactive.ts";
import { drag, startDrag } from "./drag.ts";
import { boxOf, type Grip, snapBox } from "./geometry.ts";
import * as store from "./store.ts";
import { TitleBar, titleOf } from "./title-bar.ts";
import "./windows.css";

const EDGES: Grip[] = ["n", "e", "s", "w", "ne", "se", "sw", "nw"];

function boxStyle(box: () => Box | undefined): Record<string, () => string> {
  const pixels = (side: keyof Box) => () => `${box()?.[side] ?? 0}px`;
  return { "--x": pixels("x"), "--y": pixels("y"), "--width": pixels("width"), "--height": pixels("height") };
}

export function Windows(): HTMLElement {
  const ids = (): string[] =>
    store
      .layout()
      .windows.flatMap(({ id }) => (store.kindOf(id) ? id : []))
      .sort();
  const layer = h(
    "div",
    { className: "windows", dataset: { dragging: () => (drag.get() ? "" : undefined) } },
    when(
      () => drag.get()?.snap,
      (snap) => h("div", { className: "snap-preview", style: boxStyle(() => snapBox(snap, store.stageSize.get())) }),
    ),
    each(ids, (id) => id, Window),
  );
  onResize(layer, () => store.stageSize.set({ width: layer.clientWidth, height: layer.clientHeight }));
  // A click in a frame shows only as this page losing the focus to it.
  listen(window, "blur", () =>
    setTimeout(() => {
      const id = document.activeElement?.closest<HTMLElement>(".window:has(iframe)")?.dataset.id;
      if (id && document.activeElement instanceof HTMLIFrameElement) store.raiseWindow(id);
    }),
  );
  return layer;
}

function Window(id: string): HTMLElement {
  const depth = derived(() => store.shownWindows().findIndex((shown) => shown.id === id));
  const isShown = derived(() => depth() !== -1);
  const box = derived(() => {
    const [record, moving] = [store.windowNamed(id), drag.get()];
    return moving?.id === id ? moving.box : record && boxOf(record, store.stageSize.get());
  });
  let wasEverShown = false;
  const element = h(
    "section",
    {
      className: "window",
      role: "dialog",
      tabIndex: -1,
      ariaLabel: () => titleOf(id),
      hidden: () => !isShown(),
      dataset: { id, front: () => (depth() === store.shownWindows().length - 1 ? "" : undefined) },
      style: { ...boxStyle(box), "z-index": () => String(depth() + 1) },
      onpointerdown: () => store.raiseWindow(id),
      onkeyup: (event) => event.key === "Tab" && store.raiseWindow(id),
    },
    TitleBar(id),
    h(
      "div",
      { className: "window-body" },
      when(
        () => (wasEverShown ||= isShown()),
        () => Content(id),
      ),
    ),
    EDGES.map((grip) =>
      h("div", { className: "window-edge", dataset: { grip }, onpointerdown: (event) => startDrag(id, grip, event) }),
    ),
  );
  moveFocusWith(element, id, isShown);
  return element;
}

/** The focus goes to a window that was asked for, unless the user is typing, and returns when it is put away. */
function moveFocusWith(element: HTMLElement, id: string, isShown: () => boolean): void {
  let opener: Element | null = null;
  const giveBack = (): void => {
    const isLost = element.contains(document.activeElement) || document.activeElement === document.body;
    if (isLost && opener instanceof HTMLElement) opener.focus();
    opener = null;
  };
  effect(() => {
    if (store.summoned.get()?.id !== id) return;
    queueMicrotask(() => {
      const active = document.activeElement;
      if (element.contains(active) || (!isPhone() && active instanceof HTMLTextAreaElement && active.value)) return;
      opener = active;
      element.focus();
    });
  });
  effect(() => isShown() || giveBack());
  onDispose(giveBack);
}

function Content(id: string): Child {
  const kind = store.kindOf(id);
  const handle = {
    key: store.keyOf(id),
    argument: store.argumentOf(id),
    close: () => store.closeWindow(id),
  };
  return kind && Lazy(kind.load, (view) => view(handle));
}
