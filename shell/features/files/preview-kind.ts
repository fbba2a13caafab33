import { extensionOf } from "../../link/paths.ts";

export type PreviewKind = "image" | "audio" | "video" | "pdf" | "document" | "table" | "markdown" | "text";

const KINDS: [PreviewKind, RegExp][] = [
  ["image", /^(avif|gif|jpe?g|png|svg|webp)$/],
  ["audio", /^(flac|m4a|mp3|ogg|wav)$/],
  ["video", /^(mov|mp4|webm)$/],
  ["pdf", /^pdf$/],
  ["document", /^(doc|xls)[xm]$/],
  ["table", /^[ct]sv$/],
  ["markdown", /^(md|markdown)$/],
];

/** Whatever is not known by its name is tried as text. */
export function previewKindOf(path: string): PreviewKind {
  return KINDS.find(([, endings]) => endings.test(extensionOf(path)))?.[0] ?? "text";
}
