// A floor under the frame's sandbox, never the boundary. It reads tokens, so prose, comments and strings are free.
import type { OpenTag } from "../../../../common/html-tokens.ts";
import { lineAt } from "../../../../common/line-endings.ts";
import { Pace } from "../../../platform/pace.ts";
import { tokenizeJs } from "./js-tokens.ts";
import type { Page } from "./page.ts";
import { findMentions, type Mention, NO_DOWNLOADS } from "./script-rules.ts";

export interface Verdict {
  allowed: boolean;
  reason?: string;
}

const MAX_REASONS = 5;
const EMBEDDING = new Set(["iframe", "frame", "object", "embed"]);

export async function validatePage(html: string, { scripts, tags, styles }: Page): Promise<Verdict> {
  const pace = new Pace();
  const mentions: Mention[] = [];
  for (const { code, start } of scripts) {
    for (const found of findMentions(await tokenizeJs(code, pace))) mentions.push({ ...found, at: start + found.at });
  }
  const bound = new Set(mentions.flatMap(({ name, isBinding }) => (isBinding ? name : [])));
  const refusals = [
    ...tags.flatMap((tag) => refusalAt(tag.start, judgeTag(tag))),
    ...styles.flatMap(({ css, start }) => refusalAt(start, judgeStyle(css))),
    ...mentions.flatMap(({ name, at, reason }) => (bound.has(name) ? [] : refusalAt(at, reason))),
  ];
  if (refusals.length === 0) return { allowed: true };

  const firstPlaces = new Map<string, number>();
  for (const { at, reason } of refusals.sort((a, b) => a.at - b.at)) {
    if (firstPlaces.size < MAX_REASONS && !firstPlaces.has(reason)) firstPlaces.set(reason, at);
  }
  return { allowed: false, reason: [...firstPlaces].map(([why, at]) => `Line ${lineAt(html, at)}: ${why}`).join("\n") };
}

function refusalAt(at: number, reason: string | undefined): { at: number; reason: string }[] {
  return reason ? [{ at, reason }] : [];
}

function judgeTag({ name, attributes }: OpenTag): string | undefined {
  if (name === "script" && ["src", "href", "xlink:href"].some((key) => key in attributes)) {
    return `<script src> is refused. ${NO_DOWNLOADS}`;
  }
  if (
    name === "link" &&
    /\b(stylesheet|preconnect|dns-prefetch|prefetch|prerender|(module)?preload)\b/i.test(attributes.rel ?? "")
  ) {
    return "<link> to an outside file is refused. Write the CSS in a <style>, and take fonts from var(--font).";
  }
  if (EMBEDDING.has(name) && (attributes.src || attributes.data)) {
    return `<${name}> cannot show another page. Get its content with bor.webFetch(), or link to it.`;
  }
  if (name === "meta" && attributes["http-equiv"]?.toLowerCase() === "refresh") {
    return "<meta refresh> is refused. Use setInterval to refresh, and bor.launch() to open another surface.";
  }
  return undefined;
}

function judgeStyle(css: string): string | undefined {
  const withoutText = css.replace(/\/\*[^]*?(\*\/|$)|"[^"\n]*"?|'[^'\n]*'?/g, " ");
  if (!/@import\b/i.test(withoutText)) return undefined;
  return "@import is refused. Write the CSS in the <style>, and take fonts from var(--font).";
}
