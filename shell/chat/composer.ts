import { IconButton } from "../controls/button.ts";
import { acceptDrops, pickFiles } from "../controls/files.ts";
import { isComposing, optionList } from "../controls/option-list.ts";
import { attempt } from "../controls/toast.ts";
import { offered } from "../feature.ts";
import { h, when } from "../kernel/dom.ts";
import { isTouch } from "../kernel/media.ts";
import { derived, effect, state, untracked } from "../kernel/reactive.ts";
import { presenceName } from "../link/config.ts";
import { remote } from "../link/remote.ts";
import { sendToChat } from "./actions.ts";
import { Attachments } from "./attachments.ts";
import { type Completion, commandIn, completionsFor } from "./completions.ts";
import { draftOf, draftsSet, saveDraft } from "./drafts.ts";
import { stopTurn } from "./store.ts";
import "./composer.css";

export interface ComposerProps {
  /** Without one, a message starts a new chat. */
  chatId?: string;
  /** Files that are dropped anywhere on it are attached. */
  dropArea: HTMLElement;
  isRunning?: () => boolean;
  lastTurnId?: () => string | undefined;
  onSend?: () => void;
}

export function Composer({
  chatId,
  dropArea,
  isRunning = () => false,
  lastTurnId,
  onSend,
}: ComposerProps): HTMLElement {
  const draft = state("");
  const isSending = state(false);
  const dismissedAt = state<string>();
  const attachments = new Attachments(chatId);
  const canSend = derived(() => draft.get().trim() !== "" || attachments.hasAny());
  const stop = (): Promise<void> => attempt(() => chatId && stopTurn(chatId));

  function write(text: string): void {
    draft.set(text);
    saveDraft(chatId, text);
  }

  /** The stored draft goes only once the presence has the message. */
  async function send(): Promise<void> {
    if (!canSend() || isSending.get()) return;
    const text = draft.get();
    const slash = commandIn(text.trim());
    isSending.set(true);
    if (slash) write("");
    else draft.set("");
    try {
      if (slash) await slash.command.run({ argument: slash.argument, chatId, lastTurnId: lastTurnId?.() });
      else {
        onSend?.();
        const paths = await attachments.paths();
        await sendToChat(text.trim(), { chatId, attachments: paths.length > 0 ? paths : undefined });
        attachments.release(paths);
      }
      saveDraft(chatId, draft.get());
    } catch (error) {
      write(text + draft.get());
      throw error;
    } finally {
      isSending.set(false);
    }
  }

  const completions = optionList<Completion>({
    label: "Suggestions",
    query: draft.get,
    options: derived(() => (dismissedAt.get() === draft.get() ? [] : completionsFor(draft.get()))),
    view: ({ text, detail }) => [h("strong", {}, text), h("span", { className: "hint truncate" }, detail)],
    onPick({ text, isComplete }) {
      write(`${text} `);
      return isComplete && attempt(send);
    },
  });

  function onKey(event: KeyboardEvent): void {
    if (isComposing(event) || completions.takeKey(event)) return;
    if (event.key === "Escape" && !completions.element.hidden) dismissedAt.set(draft.get());
    else if (event.key === "Escape" && isRunning()) void stop();
    else if (event.key === "Enter" && !event.shiftKey && (!isTouch() || event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      void attempt(send);
    }
  }

  const field: HTMLTextAreaElement = h("textarea", {
    rows: 1,
    dir: "auto",
    ariaLabel: "Message",
    attrs: completions.fieldAttrs,
    placeholder: () =>
      isRunning()
        ? "Add a note to steer this turn"
        : chatId
          ? `Reply to ${presenceName()}`
          : "Ask anything, or describe an app",
    value: draft.get,
    oninput: () => write(field.value),
    onkeydown: onKey,
    onpaste(event) {
      // Cells copied from a spreadsheet come as a picture too, and the text is what is meant.
      const { files, types } = event.clipboardData ?? new DataTransfer();
      if (files.length === 0 || (types.includes("text/plain") && types.includes("text/html"))) return;
      event.preventDefault();
      attachments.add(Array.from(files));
    },
  });
  effect(() => {
    draftsSet.get();
    draft.set(draftOf(chatId));
    if (!untracked(isTouch)) queueMicrotask(() => field.focus());
  });
  growWithText(field, draft.get);
  acceptDrops(dropArea, (files) => attachments.add(files));

  return h(
    "div",
    { className: "composer" },
    completions.element,
    attachments.view(),
    field,
    h(
      "div",
      { className: "composer-bar" },
      IconButton({
        label: "Attach files",
        icon: "attach",
        onClick: () => void pickFiles().then((files) => attachments.add(files)),
      }),
      h(
        "div",
        { className: "row grow" },
        offered((feature) => feature.composer).map((load) => when(remote(load).value, (view) => view({ chatId }))),
      ),
      when(isRunning, () => IconButton({ label: "Stop", icon: "stop", variant: undefined, onClick: stop })),
      IconButton({
        label: "Send",
        icon: "arrow-up",
        variant: "primary",
        disabled: () => !canSend() && !isSending.get(),
        onClick: () => send().finally(() => isTouch() || field.focus()),
      }),
    ),
  );
}

function growWithText(field: HTMLTextAreaElement, text: () => string): void {
  if (CSS.supports("field-sizing", "content")) return;
  const fit = (): void => {
    field.style.height = "auto";
    field.style.height = `${field.scrollHeight}px`;
  };
  effect(() => {
    text();
    requestAnimationFrame(fit);
  });
}
