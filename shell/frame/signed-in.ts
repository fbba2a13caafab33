import { deviceZone } from "../controls/format.ts";
import { Lazy, RemoteView } from "../controls/remote-view.ts";
import { attempt } from "../controls/toast.ts";
import { offered } from "../feature.ts";
import { type Child, when } from "../kernel/dom.ts";
import { effect } from "../kernel/reactive.ts";
import { stored } from "../kernel/stored.ts";
import { knownTheme } from "../link/appearance.ts";
import { config, patchConfig, status } from "../link/config.ts";
import { linkStatus } from "../link/events.ts";
import { followEvents } from "../link/shared-stream.ts";
import { Desktop } from "./desktop.ts";
import { followMood } from "./mood.ts";

/** "begun" keeps the onboarding up once its first step has connected a model. */
const onboarding = stored("onboarding");

export function SignedIn(): Child {
  followEvents();
  return when(() => linkStatus() !== "connecting", Connected);
}

function Connected(): Child {
  followMood();
  followConfig();
  for (const start of offered((feature) => feature.start)) start();
  const finish = (): void => onboarding.set("done");
  effect(() => {
    const known = !onboarding.get() && status.value();
    if (known) onboarding.set(known.model ? "done" : "begun");
  });
  const Onboarding = (): Child =>
    Lazy(
      () => import("./onboarding.ts"),
      (module) => RemoteView(status, () => module.Onboarding(finish)),
    );
  return when(
    onboarding.get,
    (stage) => (stage === "done" ? Desktop() : Onboarding()),
    () => RemoteView(status, () => undefined),
  );
}

function followConfig(): void {
  let hasSentZone = false;
  effect(() => {
    const known = config.value();
    if (!known) return;
    knownTheme.set(known.theme ?? "");
    // The presence may run on a server in another zone than its owner's.
    if (known.timeZone || hasSentZone) return;
    hasSentZone = true;
    void attempt(() => patchConfig({ timeZone: deviceZone() }));
  });
}
