// Just enough XML for Office files: tags and text in order, with namespace prefixes dropped and no DTD.

export type XmlToken =
  { type: "open"; name: string; attributes: string } | { type: "close"; name: string } | { type: "text"; text: string };

/** A quoted value may hold `>`, but never `<`, which keeps a search that fails short. */
const TAG = /<(\/?)(?:[\w.-]+:)?([\w.-]+)(?![\w.-])([^<>"']*(?:(?:"[^<"]*"|'[^<']*')[^<>"']*){0,1000})>/;
const TOKEN = new RegExp(String.raw`<!\[CDATA\[(.*?)(?:\]\]>|$)|<!--.*?(?:-->|$)|${TAG.source}|<[^<>]*>|([^<]+)`, "gs");
const MAX_CODE_POINT = 0x10ffff;
const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };

/** An empty element gives an `open` and a `close`. */
export function* xmlTokens(xml = ""): Generator<XmlToken> {
  for (const [, literal, slash, name, attributes = "", text] of xml.matchAll(TOKEN)) {
    if (literal ?? text) yield { type: "text", text: literal ?? unescaped(text ?? "") };
    if (name && !slash) yield { type: "open", name, attributes };
    if (name && (slash || attributes.endsWith("/"))) yield { type: "close", name };
  }
}

export function attribute({ attributes }: { attributes: string }, name: string): string | undefined {
  for (const [, key, double, single] of attributes.matchAll(
    /\s(?:[\w.-]+:)?([\w.-]+)\s*=\s*(?:"([^"]*)"|'([^']*)')/g,
  )) {
    if (key === name) return unescaped(double ?? single ?? "");
  }
  return undefined;
}

/** The opening tags of one name. */
export function elements(xml: string | undefined, name: string): { attributes: string }[] {
  return [...xmlTokens(xml)].flatMap((token) => (token.type === "open" && token.name === name ? token : []));
}

function unescaped(text: string): string {
  return text.replace(/&(?:#(x?[\da-f]+)|(amp|lt|gt|quot|apos));/gi, (whole, code?: string, name?: string) => {
    if (name) return ENTITIES[name] ?? whole;
    const point = Number(`0${code}`);
    return point <= MAX_CODE_POINT ? String.fromCodePoint(point) : whole;
  });
}
