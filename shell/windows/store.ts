import { changeLayout, EMPTY_LAYOUT, type LayoutChange, type WindowRecord } from "../../common/layout.ts";
import type { Layout } from "../../server/features/layout/plugin.ts";
import { toast } from "../controls/toast.ts";
import { offered, type SystemApp, type WindowKind } from "../feature.ts";
import { isPhone } from "../kernel/media.ts";
import { batch, derived, state, untracked } from "../kernel/reactive.ts";
import { api, messageOf } from "../link/api.ts";
import { remote } from "../link/remote.ts";
import { cascade, type Size } from "./geometry.ts";

const SYSTEM = "system";
const DEFAULT_SIZE = { width: 760, height: 580 };

const saved = remote((signal) => api.get<Layout>("/api/system-apps", { signal }), { reloadOn: ["layout"] });
const unsaved = state<LayoutChange[]>([]);
let saving = Promise.resolve();

/** A phone shows one window at a time. Which one is this tab's own affair, so a desktop's windows never cover it. */
const phoneWindow = state(sessionStorage.getItem("bor.window") ?? "");

export const layout = derived(() => unsaved.get().reduce(changeLayout, saved.value() ?? EMPTY_LAYOUT));
/** The area in which windows lie. */
export const stageSize = state<Size>({ width: innerWidth, height: innerHeight });
/** The window that the user has just asked for, which takes the keyboard's focus. */
export const summoned = state<{ id: string; argument?: string }>();

export const systemApps = (): SystemApp[] => offered((feature) => feature.apps);
export const appWindowId = (appId: string): string => `${SYSTEM}:${appId}`;
export const windowNamed = (id: string): WindowRecord | undefined => layout().windows.find((each) => each.id === id);

export const shownWindows = derived(() =>
  layout().windows.filter(({ id, minimised }) => kindOf(id) && (isPhone() ? id === phoneWindow.get() : !minimised)),
);

/** What the windows leave for the home or the chat. */
export const room = derived((): "all" | "left" | "right" | "none" => {
  const snaps = shownWindows().map(({ snap }) => (isPhone() ? "full" : snap));
  const [isLeftTaken, isRightTaken] = [snaps.includes("left"), snaps.includes("right")];
  if (snaps.includes("full") || (isLeftTaken && isRightTaken)) return "none";
  return isLeftTaken ? "right" : isRightTaken ? "left" : "all";
});

export const keyOf = (id: string): string => id.slice(id.indexOf(":") + 1);
export const appOf = (id: string): SystemApp | undefined => systemApps().find((app) => appWindowId(app.id) === id);

export function kindOf(id: string): WindowKind | undefined {
  const app = appOf(id);
  if (app) return { kind: SYSTEM, look: () => app, load: app.load };
  return offered((feature) => feature.windows).find(({ kind }) => id.startsWith(`${kind}:`));
}

/** Shows at once, and is saved in order. One that cannot be saved still holds in this tab, until the next load. */
function change(next: LayoutChange): void {
  unsaved.update((all) => [...all, next]);
  saving = saving.then(async () => {
    const result = await api.patch<Layout>("/api/system-apps", next).catch((error: unknown) => {
      toast(`The layout was not saved. ${messageOf(error)}`, { tone: "danger" });
      return changeLayout(saved.value() ?? EMPTY_LAYOUT, next);
    });
    batch(() => {
      saved.set(result);
      unsaved.update((all) => all.slice(1));
    });
  });
}

export function showOnPhone(id: string): void {
  sessionStorage.setItem("bor.window", id);
  phoneWindow.set(id);
}

/** Opens the window `<kind>:<key>`, or brings it to the front. */
export function openWindow(id: string, argument?: string): void {
  untracked(() =>
    batch(() => {
      const app = appOf(id);
      const box = cascade(app?.size ?? DEFAULT_SIZE, stageSize.get(), shownWindows().length);
      const open = windowNamed(id);
      const record = open ?? { id, ...box, snap: app ? undefined : "right", minimised: true };
      const window = { ...record, argument: argument ?? record.argument, minimised: isPhone() && record.minimised };
      // A launch reaches every device at once, and a phone must not put away what a desktop has just opened.
      change({ window, onlyIfNew: isPhone() && !open });
      showOnPhone(id);
      summoned.set({ id, argument });
    }),
  );
}

/** Opens a system app. The argument of `settings` is a section's id. */
export function openApp(appId: string, argument?: string): void {
  openWindow(appWindowId(appId), argument);
}

export function closeWindow(id: string): void {
  if (untracked(() => windowNamed(id))) change({ close: id });
}

/** Changes a window, which also raises it. */
export function placeWindow(id: string, fields: Partial<WindowRecord>): void {
  const record = windowNamed(id);
  if (record) change({ window: { ...record, ...fields } });
}

export function raiseWindow(id: string): void {
  if (!isPhone() && shownWindows().at(-1)?.id !== id) placeWindow(id, {});
}

export function minimiseWindow(id: string): void {
  if (isPhone()) showOnPhone("");
  else placeWindow(id, { minimised: true });
}

/** Puts away the windows that leave the chat no room. */
export function uncoverChat(): void {
  untracked(() => {
    showOnPhone("");
    for (const side of ["full", "left"]) {
      if (room() === "none") for (const { id, snap } of shownWindows()) if (snap === side) minimiseWindow(id);
    }
  });
}

/** A window's argument. Its readers also run when the same one is passed again, since the user may have moved on. */
export function argumentOf(id: string): () => string | undefined {
  const argument = derived(() => windowNamed(id)?.argument);
  let last: object | undefined;
  const request = derived(() => {
    const now = summoned.get();
    return (last = now?.id === id && now.argument !== undefined ? now : last);
  });
  return () => {
    request();
    return argument();
  };
}

export function isDocked(id: string): boolean {
  return layout().dock.find((entry) => entry.id === id)?.docked ?? appOf(id)?.docked ?? false;
}

export function setDocked(id: string, docked: boolean): void {
  change({ dock: { id, docked } });
}
