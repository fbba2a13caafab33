import { Button } from "../controls/button.ts";
import { Form, TextField } from "../controls/fields.ts";
import { Lazy } from "../controls/remote-view.ts";
import { settingOf } from "../controls/settings-form.ts";
import { offered } from "../feature.ts";
import { type Child, h, when } from "../kernel/dom.ts";
import { state } from "../kernel/reactive.ts";
import { config, patchConfig, presenceName, status } from "../link/config.ts";
import { MachineChecks } from "./machine-checks.ts";
import { mood } from "./mood.ts";
import { Orb } from "./orb.ts";
import { ThemePicker } from "./theme-picker.ts";
import { startTour } from "./tour.ts";

const STEPS = ["model", "name", "machine"] as const;

type Step = (typeof STEPS)[number];

export function Onboarding(finish: () => void): HTMLElement {
  const step = state<Step>(status.value()?.model ? "name" : "model");
  const views: Record<Step, () => Child> = {
    model: () => ModelStep(() => step.set("name"), finish),
    name: () => NameStep(() => step.set("machine")),
    machine: () => MachineStep(finish),
  };
  return h(
    "main",
    { className: "gate onboarding" },
    h(
      "div",
      { className: "gate-card" },
      Orb(mood),
      when(step.get, (current) => views[current]()),
      h("p", { className: "hint gate-foot" }, () => `Step ${STEPS.indexOf(step.get()) + 1} of ${STEPS.length}`),
    ),
  );
}

/** Takes the focus, so that a screen reader starts each step at its top. */
function Heading(title: string, text: string): Child {
  const heading = h("h1", { tabIndex: -1 }, title);
  queueMicrotask(() => heading.focus());
  return [heading, h("p", { className: "lede" }, text)];
}

function ModelStep(next: () => void, finish: () => void): Child {
  return [
    Heading(
      "Hello, I'm BOR",
      "I answer, run tools, and build small apps that keep working while you are away. First, connect a model for me to think with.",
    ),
    h(
      "div",
      { className: "card" },
      offered((feature) => feature.connectModel).map((load) => Lazy(load, (view) => view({ onConnected: next }))),
    ),
    h(
      "div",
      { className: "row wrap gate-foot" },
      Button({ label: "No model yet? Take the tour", icon: "play", onClick: () => startTour().then(finish) }),
      Button({ label: "Skip for now", variant: "ghost", onClick: finish }),
    ),
  ];
}

function NameStep(next: () => void): Child {
  const name = state(config.value()?.name ?? "");
  const personality = state(config.value()?.personality ?? "");
  const save = (): Promise<void> =>
    patchConfig({ name: settingOf(name), personality: settingOf(personality) }).then(next);
  return [
    Heading("What will you call me?", "You can change all of this later, in Settings or just by asking."),
    Form(
      { onSubmit: save },
      TextField({ label: "Name", value: name, placeholder: "BOR", maxLength: 40 }),
      TextField({ label: "Personality", value: personality, placeholder: "Warm and brief", maxLength: 500 }),
      ThemePicker(),
      h(
        "p",
        { className: "hint" },
        () => config.value()?.timeZone && `Reminders will use your time zone, ${config.value()?.timeZone}.`,
      ),
      Button({ label: "Continue", variant: "primary", submit: true }),
    ),
  ];
}

function MachineStep(finish: () => void): Child {
  return [
    Heading(`${presenceName()} is ready`, "This is what I found on this machine. Anything missing can be added later."),
    MachineChecks(),
    Button({ label: "Start", variant: "primary", onClick: finish }),
  ];
}
