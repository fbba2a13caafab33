import type { TabView } from "../../../server/features/browser/views.ts";
import type { ScreenCapture } from "../../../server/features/screen/plugin.ts";
import { IconButton } from "../../controls/button.ts";
import { Picture } from "../../controls/picture.ts";
import type { ToolCall } from "../../feature.ts";
import { type Child, h, when } from "../../kernel/dom.ts";
import { closeTab, viewOf } from "./store.ts";
import "./browser.css";

/** The page as it is now, under the latest call that used it. */
export function TabCard({ chatId, id }: ToolCall): Child {
  const view = viewOf(chatId);
  const tab = (): TabView | undefined => view.value()?.tab;
  return when(
    () => tab()?.callId === id,
    () =>
      h(
        "figure",
        { className: "browser-tab", ariaLabel: "The browser" },
        h(
          "figcaption",
          { className: "row" },
          h("span", { className: "grow truncate hint" }, () => tab()?.url),
          IconButton({ label: "Refresh the view", icon: "refresh", small: true, onClick: view.reload }),
          IconButton({
            label: "Close the browser",
            icon: "close",
            small: true,
            onClick: () => closeTab(chatId),
          }),
        ),
        h("img", { alt: () => `The page ${tab()?.title}`, src: () => sourceOf(tab()) }),
      ),
  );
}

const sourceOf = (tab?: TabView): string | undefined => tab && `data:${tab.image.mimeType};base64,${tab.image.base64}`;

export function ScreenCard(call: ToolCall): Child {
  const capture = call.result() as ScreenCapture | undefined;
  return capture && Picture({ src: encodeURIComponent(capture.path), alt: "The screen" });
}
