import { draftInChat } from "../chat/actions.ts";
import { Composer } from "../chat/composer.ts";
import { Button } from "../controls/button.ts";
import { everyMinute } from "../controls/format.ts";
import type { IconName } from "../controls/icon.ts";
import { Lazy } from "../controls/remote-view.ts";
import { offered } from "../feature.ts";
import { h } from "../kernel/dom.ts";
import { presenceName } from "../link/config.ts";
import { Banners } from "./banners.ts";
import { mood } from "./mood.ts";
import { Orb, watchingPointer } from "./orb.ts";
import { pageTitle, TopBar } from "./top-bar.ts";

const IDEAS: [IconName, label: string, message: string][] = [
  ["apps", "Make an app", "Make me a habit tracker"],
  ["chart", "Track something", "Track my spending"],
  ["bell", "Set a reminder", "Remind me to stretch every weekday at 11"],
  ["globe", "Look it up", "Search the web for "],
];

function greeting(): string {
  everyMinute();
  const hour = new Date().getHours();
  return hour < 5 ? "Still up?" : hour < 12 ? "Good morning" : hour < 18 ? "Good afternoon" : "Good evening";
}

export function Home(): HTMLElement {
  pageTitle.set("");
  const sections = offered((feature) => feature.home).sort((a, b) => a.order - b.order);
  const page = h("div", { className: "home" });
  page.append(
    TopBar(),
    h(
      "div",
      { className: "home-column" },
      h(
        "div",
        { className: "hero" },
        watchingPointer(Orb(mood)),
        h("h1", {}, greeting),
        h("p", { className: "muted" }, () => `I'm ${presenceName()}. What shall we do?`),
      ),
      Banners(),
      Composer({ dropArea: page }),
      h(
        "div",
        { className: "row wrap ideas" },
        IDEAS.map(([icon, label, message]) =>
          Button({ icon, label, small: true, onClick: () => draftInChat(message) }),
        ),
      ),
      h(
        "div",
        { className: "home-sections" },
        sections.map(({ load }) => Lazy(load, (view) => view())),
      ),
    ),
  );
  return page;
}
