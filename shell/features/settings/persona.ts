import { Segmented, TextArea, TextField } from "../../controls/fields.ts";
import { RemoteView } from "../../controls/remote-view.ts";
import { settingOf, SettingsForm } from "../../controls/settings-form.ts";
import { Section } from "../../controls/views.ts";
import { ThemePicker } from "../../frame/theme-picker.ts";
import { type Child, h, uniqueId } from "../../kernel/dom.ts";
import { derived, effect, type State, state } from "../../kernel/reactive.ts";
import { chosenScheme } from "../../link/appearance.ts";
import { type ConfigView, config } from "../../link/config.ts";

const SCHEMES = [
  { value: "", label: "System" },
  { value: "light", label: "Light" },
  { value: "dark", label: "Dark" },
];

export function PersonaSettings(): Child {
  return RemoteView(config, (saved) => [
    PersonaForm(saved),
    Section({ title: "Theme", text: "Every app follows it." }, ThemePicker()),
    Section({
      title: "Light or dark",
      text: "On this device.",
      actions: Segmented({ label: "Light or dark", value: chosenScheme, options: SCHEMES }),
    }),
  ]);
}

function PersonaForm(saved: () => ConfigView): HTMLElement {
  /** Follows its own key when that changes elsewhere, and keeps what is typed when another does. */
  function editable(key: "name" | "personality" | "timeZone"): State<string> {
    const [text, current] = [state(""), derived(() => saved()[key] ?? "")];
    effect(() => text.set(current()));
    return text;
  }
  const [name, personality, timeZone] = [editable("name"), editable("personality"), editable("timeZone")];
  const zones = uniqueId();
  return SettingsForm(
    () => ({ name: settingOf(name), personality: settingOf(personality), timeZone: settingOf(timeZone) }),
    h(
      "div",
      { className: "row wrap" },
      TextField({ label: "Name", value: name, placeholder: "BOR", maxLength: 40 }),
      TextField({ label: "Time zone", value: timeZone, attrs: { list: zones } }),
      h(
        "datalist",
        { id: zones },
        Intl.supportedValuesOf("timeZone").map((value) => h("option", { value })),
      ),
    ),
    TextArea({
      label: "Personality",
      value: personality,
      rows: 2,
      maxLength: 500,
      placeholder: "Warm and brief",
      hint: "You can also ask in a chat: “call yourself Rose, and use the moss theme”.",
    }),
  );
}
