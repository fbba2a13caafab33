// Finds what runs and what loads in a surface's HTML.
import { type HtmlToken, type OpenTag, tokenizeHtml } from "../../../../common/html-tokens.ts";
import { Pace } from "../../../platform/pace.ts";

export interface Script {
  /** A `handler` is the body of a function, as in `onclick`. */
  type: "classic" | "module" | "handler";
  code: string;
  /** An offset into the HTML. */
  start: number;
}

export interface Page {
  scripts: Script[];
  tags: (OpenTag & { start: number })[];
  styles: { css: string; start: number }[];
  /** The offset of a `<script>` that the HTML ends in. A browser never runs it. */
  unclosedScriptAt?: number;
}

const CLASSIC_TYPE = /^((text|application)\/(x-)?(java|ecma|j|live)script.*)?$/;
const EVENT_ATTRIBUTE = /^on(?!ce$|ly$|line$|e$)[a-z]+$/;
const URL_ATTRIBUTES = new Set(["href", "xlink:href", "src", "action", "formaction"]);

export async function readPage(html: string): Promise<Page> {
  const pace = new Pace();
  const page: Page = { scripts: [], tags: [], styles: [] };
  let previous: HtmlToken | undefined;
  for (const token of tokenizeHtml(html)) {
    if (token.type === "open") {
      page.tags.push(token);
      page.scripts.push(...handlersOf(token));
    } else if (token.type === "text" && previous?.type === "open") {
      const { text, start, end } = token;
      const type = previous.name === "script" && scriptType(previous);
      if (type) page.scripts.push({ type, code: text, start });
      if (type && end === html.length) page.unclosedScriptAt = previous.start;
      if (previous.name === "style") page.styles.push({ css: text, start });
    }
    previous = token;
    if (pace.isDue()) await pace.rest();
  }
  return page;
}

/** Nothing for a block of data, such as JSON or a template. */
function scriptType({ attributes }: OpenTag): Script["type"] | undefined {
  const type = (attributes.type ?? "").trim().toLowerCase();
  if (type === "module") return "module";
  return CLASSIC_TYPE.test(type) ? "classic" : undefined;
}

function handlersOf({ attributes, start }: OpenTag & { start: number }): Script[] {
  return Object.entries(attributes).flatMap(([name, value]) => {
    if (EVENT_ATTRIBUTE.test(name)) return { type: "handler", code: value, start };
    const code = URL_ATTRIBUTES.has(name) ? /^\s*javascript:([^]*)/i.exec(value)?.[1] : undefined;
    return code ? { type: "handler", code, start } : [];
  });
}
