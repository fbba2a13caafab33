import { formatBytes } from "../../common/format-bytes.ts";
import { IconButton } from "../controls/button.ts";
import { Icon } from "../controls/icon.ts";
import { Picture } from "../controls/picture.ts";
import { toast } from "../controls/toast.ts";
import { each, h } from "../kernel/dom.ts";
import { onDispose, type State, state } from "../kernel/reactive.ts";
import { messageOf, upload } from "../link/api.ts";
import { config } from "../link/config.ts";
import { nameOf } from "../link/paths.ts";
import { openApp } from "../windows/store.ts";
import { draftFilesOf, saveDraftFiles } from "./drafts.ts";

interface Attachment {
  key: number;
  name: string;
  progress: State<number>;
  /** Its place in BOR Home, once it is there. */
  path?: string;
  transfer?: { ended: Promise<void>; stop: AbortController };
}

const FOLDER = "attachments";
const DEFAULT_MAX_BYTES = 25 * 1024 * 1024;
const IMAGE = /\.(png|jpe?g|gif|webp|avif)$/i;

/** The files of a message that is being written. Each goes to BOR Home as soon as it is added, and stays with the draft. */
export class Attachments {
  readonly #chatId: string | undefined;
  readonly #all = state<readonly Attachment[]>([]);
  #lastKey = 0;

  constructor(chatId: string | undefined) {
    this.#chatId = chatId;
    this.#all.set(
      draftFilesOf(chatId).map((path) => ({ key: ++this.#lastKey, name: nameOf(path), progress: state(1), path })),
    );
    onDispose(() => {
      for (const { transfer } of this.#all.get()) transfer?.stop.abort();
    });
  }

  hasAny(): boolean {
    return this.#all.get().length > 0;
  }

  add(files: readonly File[]): void {
    const maxBytes = config.value()?.limits?.attachmentBytes ?? DEFAULT_MAX_BYTES;
    for (const file of files) {
      if (file.size <= maxBytes) this.#upload(file);
      else
        toast(
          `${file.name} is over the ${formatBytes(maxBytes)} that an attachment may have. Upload it in Files, and name it in your message.`,
          { tone: "danger" },
        );
    }
  }

  /** Waits for the uploads. Throws if one fails, so that no message goes without a file that it speaks of. */
  async paths(): Promise<string[]> {
    const all = this.#all.get();
    for (const { transfer } of all) await transfer?.ended;
    const paths = all.map(({ path }) => path);
    if (paths.includes(undefined)) throw new Error("The message was not sent, since a file is missing from it.");
    return paths.filter((path) => path !== undefined);
  }

  /** Lets go of those that were sent. One that was added meanwhile stays for the next message. */
  release(sent: readonly string[]): void {
    for (const attachment of this.#all.get()) if (sent.includes(attachment.path ?? "")) this.#remove(attachment);
  }

  view(): HTMLElement {
    const Chip = (attachment: Attachment): HTMLElement =>
      h(
        "li",
        {
          className: "file-chip",
          ariaBusy: () => String(attachment.progress.get() < 1),
          style: { "--progress": () => `${attachment.progress.get() * 100}%` },
        },
        Icon(IMAGE.test(attachment.name) ? "image" : "file"),
        h("span", { className: "truncate" }, attachment.name),
        IconButton({
          label: `Remove ${attachment.name}`,
          icon: "close",
          small: true,
          onClick: () => this.#remove(attachment),
        }),
      );
    return h(
      "ul",
      { className: "file-chips", ariaLabel: "Attachments", hidden: () => !this.hasAny() },
      each(this.#all.get, ({ key }) => key, Chip),
    );
  }

  #upload(file: File): void {
    const [progress, stop] = [state(0), new AbortController()];
    const query = { path: `${FOLDER}/${file.name}`, unique: true };
    const ended = upload<{ path: string }>("/api/files/upload", file, {
      query,
      signal: stop.signal,
      onProgress: (part) => progress.set(part * 0.99),
    }).then(
      (stored) => {
        attachment.path = stored.path;
        progress.set(1);
        this.#save();
      },
      (error: unknown) => {
        if (!stop.signal.aborted) toast(`${file.name} was not attached. ${messageOf(error)}`, { tone: "danger" });
        this.#remove(attachment);
      },
    );
    const attachment: Attachment = { key: ++this.#lastKey, name: file.name, progress, transfer: { ended, stop } };
    this.#all.update((all) => [...all, attachment]);
  }

  #remove(gone: Attachment): void {
    gone.transfer?.stop.abort();
    this.#all.update((all) => all.filter((other) => other !== gone));
    this.#save();
  }

  #save(): void {
    saveDraftFiles(
      this.#chatId,
      this.#all.get().flatMap(({ path }) => path ?? []),
    );
  }
}

export function SentFiles(paths: readonly string[]): HTMLElement {
  const File = (path: string): HTMLElement =>
    IMAGE.test(path)
      ? Picture({ src: encodeURIComponent(path), alt: nameOf(path) })
      : h(
          "button",
          { type: "button", className: "file-chip", onclick: () => openApp("files", path) },
          Icon("file"),
          h("span", { className: "truncate" }, nameOf(path)),
        );
  return h("div", { className: "file-chips" }, paths.map(File));
}
