import type { Reading } from "../../../server/features/files/types.ts";
import { IconButton } from "../../controls/button.ts";
import { CodeBlock } from "../../controls/code.ts";
import { RemoteView } from "../../controls/remote-view.ts";
import { Empty, Notice } from "../../controls/views.ts";
import { type Child, h, when } from "../../kernel/dom.ts";
import { state } from "../../kernel/reactive.ts";
import { nameOf } from "../../link/paths.ts";
import { remote } from "../../link/remote.ts";
import { download } from "./actions.ts";
import { previewKindOf } from "./preview-kind.ts";
import { documentOf, fileUrl } from "./store.ts";
import { TextView } from "./text-view.ts";

export function FileView({ path, trail }: { path: string; trail: Child }): Child {
  const kind = previewKindOf(path);
  const Toolbar = (controls?: Child): Child =>
    h(
      "div",
      { className: "toolbar" },
      trail,
      controls,
      IconButton({ label: "Download", icon: "download", small: true, onClick: () => download(path) }),
    );
  if (kind === "text" || kind === "table" || kind === "markdown") return TextView({ path, Toolbar });
  if (kind === "document") {
    return [
      Toolbar(),
      h(
        "div",
        { className: "files-body" },
        RemoteView(documentOf(path), (reading) => () => Document(reading())),
      ),
    ];
  }
  return [Toolbar(), h("div", { className: "files-body file-media" }, Media(path, kind))];
}

function Document(reading: Reading): Child {
  if (reading.kind !== "text") {
    return Empty({
      icon: "file",
      title: "No preview",
      text: reading.kind === "binary" && `It is ${reading.description}.`,
    });
  }
  const part = reading.next ? "the start of its text" : "its text only";
  return [Notice({}, `This is ${part}. Download it to see it as it was made.`), CodeBlock({ text: reading.content })];
}

function Media(path: string, kind: "image" | "audio" | "video" | "pdf"): Child {
  const url = remote(() => fileUrl(path));
  const hasFailed = state(false);
  let resumeAt = 0;
  /** A signed URL lasts ten minutes, and a film may last longer. An error after some progress gets a new one. */
  function renew({ currentTime }: HTMLMediaElement): void {
    if (currentTime === 0 || currentTime === resumeAt) return hasFailed.set(true);
    resumeAt = currentTime;
    url.reload();
  }
  const Shown = (src: () => string): Child => {
    if (kind === "pdf") return h("iframe", { src, title: nameOf(path) });
    if (kind === "image") return h("img", { src, alt: nameOf(path), onerror: () => hasFailed.set(true) });
    const player: HTMLMediaElement = h(kind, { src, controls: true, onerror: () => renew(player) });
    player.onloadedmetadata = () => resumeAt > 0 && (player.currentTime = resumeAt);
    return player;
  };
  return when(
    hasFailed.get,
    () => Empty({ icon: "alert", title: "This browser cannot show it", text: "Download it to open it elsewhere." }),
    () => RemoteView(url, Shown),
  );
}
