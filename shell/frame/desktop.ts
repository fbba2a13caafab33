import { isPaletteKey } from "../../surfaces/protocol.ts";
import { ChatPage } from "../chat/chat-page.ts";
import { ApprovalCard } from "../controls/approval-card.ts";
import { each, h, listen, when } from "../kernel/dom.ts";
import { effect } from "../kernel/reactive.ts";
import { openApprovals } from "../link/approvals.ts";
import { presenceName } from "../link/config.ts";
import { currentChatId } from "../navigation.ts";
import { Dock } from "../windows/dock.ts";
import { room } from "../windows/store.ts";
import { Windows } from "../windows/windows.ts";
import { askerOf } from "./askers.ts";
import { Home } from "./home.ts";
import { mood } from "./mood.ts";
import { openPalette } from "./palette.ts";
import { isDrawerShown, Sidebar } from "./sidebar.ts";
import { pageTitle } from "./top-bar.ts";

export function Desktop(): HTMLElement {
  effect(() => {
    document.title = `${mood() === "waiting" ? "● " : ""}${[pageTitle.get(), presenceName()].filter(Boolean).join(" · ")}`;
  });
  listen<KeyboardEvent>(window, "keydown", (event) => {
    if (!isPaletteKey(event)) return;
    event.preventDefault();
    void openPalette();
  });
  return h(
    "div",
    { className: "desktop" },
    Sidebar(),
    h(
      "main",
      { className: "stage", inert: isDrawerShown },
      h("div", { className: "stage-page", dataset: { room } }, when(currentChatId, ChatPage, Home)),
      Windows(),
      FloatingApprovals(),
    ),
    Dock(),
  );
}

/** The questions that no chat on screen shows. Those of unattended jobs wait in the inbox. */
function FloatingApprovals(): HTMLElement {
  const isInView = (chatId: string | undefined): boolean =>
    chatId !== undefined && chatId === currentChatId() && room() !== "none";
  const floating = () =>
    openApprovals().filter(({ attendance, chatId }) => attendance === "present" && !isInView(chatId));
  return h(
    "div",
    { className: "floating-approvals" },
    each(
      floating,
      ({ id }) => id,
      (approval) => ApprovalCard(approval, () => askerOf(approval)),
    ),
  );
}
