import { THEMES, type Theme } from "../../common/themes.ts";
import { Radio } from "../controls/fields.ts";
import { h, uniqueId } from "../kernel/dom.ts";
import { appearance } from "../link/appearance.ts";
import { patchConfig } from "../link/config.ts";
import { Orb } from "./orb.ts";
import "./theme-picker.css";

export function ThemePicker(): HTMLElement {
  const name = uniqueId();
  const Choice = (theme: Theme): HTMLElement =>
    h(
      "label",
      { dataset: { theme, scheme: () => appearance().scheme } },
      Radio(
        name,
        () => appearance().theme === theme,
        () => patchConfig({ theme }),
      ),
      Orb("idle"),
      theme,
    );
  return h("div", { className: "theme-picker", role: "radiogroup", ariaLabel: "Theme" }, THEMES.map(Choice));
}
