// The views of a value from the presence, which is loading, failed or ready.
import { type Child, h, when } from "../kernel/dom.ts";
import { derived } from "../kernel/reactive.ts";
import { type Remote, remote } from "../link/remote.ts";
import { Button } from "./button.ts";
import { Empty, List, type ListProps, Spinner } from "./views.ts";

/** Builds `view` once the value is ready, and keeps it through reloads: `value` is live. */
export function RemoteView<T>(source: Remote<T>, view: (value: () => T) => Child): Child {
  const value = derived(() => source.value() as T);
  const problem = (): string | undefined => {
    const now = source.get();
    return now.status === "failed" ? now.message : undefined;
  };
  const Failed = (text: string): Child =>
    Empty({
      icon: "alert",
      title: "That did not load",
      text,
      action: Button({ label: "Try again", onClick: source.reload }),
    });
  return when(
    () => source.get().status === "ready",
    () => view(value),
    () => when(problem, Failed, () => h("div", { className: "loading" }, Spinner())),
  );
}

export function RemoteList<T>(source: Remote<readonly T[]> | Remote<T[]>, props: ListProps<T>): Child {
  return RemoteView(source as Remote<readonly T[]>, (items) => List(items, props));
}

/** Shows a view whose code is fetched on first use. */
export function Lazy<View>(load: () => Promise<View>, show: (view: View) => Child): Child {
  const code = remote(() =>
    load().catch((cause: unknown) => {
      throw new Error("BOR may have been updated, or was out of reach. Trying again reloads the page.", { cause });
    }),
  );
  // A browser remembers a module that failed to load, so only a new page can fetch it again.
  return RemoteView({ ...code, reload: () => location.reload() }, (view) => show(view()));
}
