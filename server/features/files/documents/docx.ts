import { attribute, xmlTokens } from "./xml.ts";
import { damaged, type Parts } from "./zip.ts";

/** Tab stops, the second copy of a text box, and what tracked changes took out. */
const NOT_TEXT = new Set(["tabs", "Fallback", "del", "moveFrom", "pPrChange"]);
const MARKS = new Map([
  ["tab", "\t"],
  ["br", "\n"],
  ["cr", "\n"],
  ["noBreakHyphen", "-"],
  ["numPr", "- "],
  ["tc", "| "],
]);

/** One line for each paragraph and each table row, and then the notes. */
export function docxText(parts: Parts): string {
  const body = parts("word/document.xml");
  if (body === undefined) throw damaged("it has no word/document.xml");
  const notes = ["footnotes", "endnotes"].map((name) => textOf(parts(`word/${name}.xml`)).trim()).filter(Boolean);
  return textOf(body) + notes.map((text) => `\n[Notes]\n${text}\n`).join("");
}

function textOf(xml: string | undefined): string {
  const pieces: string[] = [];
  let [isInText, skipDepth, cellDepth] = [false, 0, 0];
  for (const token of xmlTokens(xml)) {
    if (token.type !== "text" && NOT_TEXT.has(token.name)) skipDepth += token.type === "open" ? 1 : -1;
    if (skipDepth > 0) continue;
    if (token.type === "text") {
      if (isInText) pieces.push(token.text);
      continue;
    }
    const { name } = token;
    isInText = token.type === "open" && name === "t";
    if (name === "tc") cellDepth += token.type === "open" ? 1 : -1;
    if (token.type === "open") {
      const level = name === "pStyle" ? /^Heading([1-6])$/.exec(attribute(token, "val") ?? "")?.[1] : undefined;
      const mark = level ? `${"#".repeat(Number(level))} ` : (MARKS.get(name) ?? "");
      pieces.push(cellDepth > 0 && mark === "\n" ? " " : mark);
    } else if (name === "p") pieces.push(cellDepth > 0 ? " " : "\n");
    else if (name === "tr") pieces.push("|\n");
  }
  return pieces.join("");
}
