import { CopyButton, IconButton } from "../controls/button.ts";
import { CancelOr } from "../controls/dialog.ts";
import { Form, TextArea } from "../controls/fields.ts";
import { isComposing } from "../controls/option-list.ts";
import { h, when } from "../kernel/dom.ts";
import { state } from "../kernel/reactive.ts";
import { startTurn } from "./actions.ts";
import { SentFiles } from "./attachments.ts";
import type { Said } from "./turn.ts";

const LONG_CHARACTERS = 1500;

function senderOf(address: string): string {
  const [kind, name] = address.split("@");
  return kind === "agent" ? `From @${name}` : kind === "job" ? "From a job" : `From ${name ?? address}`;
}

/** A message to the presence. Its text is shown as it was typed. */
export function SaidView(said: Said, { chatId, mayEdit }: { chatId: string; mayEdit: () => boolean }): HTMLElement {
  const isEditing = state(false);
  const isCut = state(said.text.length > LONG_CHARACTERS);
  const Shown = () => [
    said.from && h("p", { className: "hint" }, senderOf(said.from)),
    said.attachments && SentFiles(said.attachments),
    said.text &&
      h(
        "div",
        { className: "bubble", dir: "auto" },
        () =>
          isCut.get() ? `${said.text.slice(0, LONG_CHARACTERS / 2).replace(/[\ud800-\udbff]$/, "")}… ` : said.text,
        when(isCut.get, () =>
          h("button", { type: "button", className: "link", onclick: () => isCut.set(false) }, "Show all"),
        ),
      ),
    h(
      "div",
      { className: "turn-tools" },
      CopyButton(said.text, "Copy message"),
      when(
        () => !said.from && mayEdit(),
        () => IconButton({ label: "Edit and resend", icon: "edit", small: true, onClick: () => isEditing.set(true) }),
      ),
    ),
  ];
  return h(
    "div",
    { className: "said" },
    h("h2", { className: "visually-hidden" }, said.from ? "Mail" : "You said"),
    when(isEditing.get, () => Editor(said, chatId, () => isEditing.set(false)), Shown),
  );
}

function Editor({ id, text, attachments }: Said, chatId: string, close: () => void): HTMLElement {
  const message = state(text);
  const form = Form(
    { onSubmit: () => startTurn("/api/chat", { chatId, message: message.get(), attachments, replaces: id }) },
    TextArea({
      label: "Edit your message",
      value: message,
      hint: "It replaces this message and all that follows. What those turns changed stays as it is.",
      onkeydown: (event) => event.key === "Escape" && !isComposing(event) && close(),
    }),
    CancelOr("Resend", close),
  );
  queueMicrotask(() => form.querySelector("textarea")?.focus());
  return form;
}
