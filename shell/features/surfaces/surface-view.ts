// A running surface, in a window or on a card, with a strip above it for whatever goes wrong.
import { describeFault } from "../../../common/describe-fault.ts";
import type { Replica } from "../../../surfaces/host/replica.ts";
import type { Failure, Fault } from "../../../surfaces/protocol.ts";
import { sendToChat } from "../../chat/actions.ts";
import { Button, IconButton } from "../../controls/button.ts";
import { RemoteView } from "../../controls/remote-view.ts";
import { Empty, Notice } from "../../controls/views.ts";
import type { WindowHandle } from "../../feature.ts";
import { type Child, h, when } from "../../kernel/dom.ts";
import { state, untracked } from "../../kernel/reactive.ts";
import { api, messageOf } from "../../link/api.ts";
import { SurfaceClient } from "./client.ts";
import { liveReplica } from "./live-state.ts";
import { MissingSecrets } from "./missing-secrets.ts";
import { outwardCalls } from "./outward.ts";
import { SurfacePage } from "./page.ts";
import { library, surfaceNamed } from "./store.ts";
import "./surfaces.css";

interface Trouble {
  text: string;
  remedy?: "fix" | "reload";
}

const UNSAVED = "Your last change was not saved.";
/** Failed calls that are no mistake in the page's code. */
const NOT_THE_CODE = new Set(["denied", "rate_limited", "unavailable", "cancelled", "timeout"]);

export function SurfaceWindow({ key: id }: WindowHandle): Child {
  const Missing = (): Child => {
    const damage = library.value()?.damaged.find((entry) => entry.id === id)?.message;
    return Empty({ icon: "alert", title: damage ? "This app's files are damaged" : "This app is gone", text: damage });
  };
  return when(
    () => surfaceNamed(id)?.createdAt,
    () => SurfaceView({ id }),
    () => RemoteView(library, Missing),
  );
}

export function SurfaceView({ id, onHeight }: { id: string; onHeight?: (height: number) => void }): HTMLElement {
  const client = new SurfaceClient(id);
  const trouble = state<Trouble>();
  const loads = state(0);
  const reload = (): void => loads.update((count) => count + 1);
  const report = (fault: string): Promise<unknown> => api.post(`/api/surfaces/${id}/faults`, { fault });

  function onFault(fault: Fault): void {
    if (trouble.get()) return;
    if (fault.code && NOT_THE_CODE.has(fault.code)) return trouble.set({ text: fault.message });
    const text = describeFault(fault);
    trouble.set({ text, remedy: "fix" });
    // "Fix it" reports it again, and shows what goes wrong then.
    void Promise.allSettled([report(text)]);
  }

  function onWritten(failure?: Failure): void {
    if (failure?.code === "conflict")
      trouble.set({ text: `${UNSAVED} The data had changed elsewhere.`, remedy: "reload" });
    // An invalid patch is a mistake in the code, which shows as a fault unless the page deals with it.
    else if (failure && failure.code !== "invalid") trouble.set({ text: `${UNSAVED} ${failure.message}` });
    else if (!failure && trouble.get()?.text.startsWith(UNSAVED)) trouble.set(undefined);
  }

  /** The error is the page's text, so it reaches the model as a note and never as the owner's words. */
  async function fix(text: string): Promise<void> {
    await report(text);
    await sendToChat(`Fix the error in ${id}.`);
  }

  const Page = (replica: Replica, url: string): Child =>
    SurfacePage({
      url,
      title: () => surfaceNamed(id)?.name ?? id,
      listensAs: id,
      onLost: () => trouble.set({ text: "This app left its page.", remedy: "reload" }),
      host: (signal) => ({
        replica,
        perform: outwardCalls(client, signal),
        onFault,
        onHeight,
        onWritten,
      }),
    });

  function Running(): Child {
    trouble.set(undefined);
    const page = state<[Replica, string]>();
    Promise.all([liveReplica(client), client.frameUrl()]).then(page.set, (error: unknown) =>
      trouble.set({ text: messageOf(error), remedy: "reload" }),
    );
    return () => {
      const ready = page.get();
      return ready && untracked(() => Page(...ready));
    };
  }

  const Strip = ({ text, remedy }: Trouble): Child =>
    Notice(
      { tone: "danger" },
      h(
        "div",
        { className: "row" },
        h("span", { className: "grow" }, text),
        remedy === "fix" &&
          Button({ label: "Fix it", icon: "sparkle", variant: "primary", small: true, onClick: () => fix(text) }),
        remedy === "reload" && Button({ label: "Reload", small: true, onClick: reload }),
        IconButton({ label: "Dismiss", icon: "close", small: true, onClick: () => trouble.set(undefined) }),
      ),
    );

  return h(
    "div",
    { className: "surface-view" },
    MissingSecrets(id, reload),
    when(trouble.get, Strip),
    when(() => `${surfaceNamed(id)?.version} ${loads.get()}`, Running),
  );
}
