// Each parser of outside text, with the pieces of its language, the places where a run of them may start, and the
// longest text that it is given. `texts` adds whole documents, for a language that runs of pieces seldom hit. A parser
// may refuse a text, with one of our own errors; anything else is a crash.
import fc from "fast-check";
import { parseCsv } from "../../common/csv.ts";
import { diffHunks } from "../../common/diff.ts";
import { highlighterFor } from "../../common/highlight.ts";
import { applyPatch } from "../../common/json-patch.ts";
import { PatchError } from "../../common/json-pointer.ts";
import { MarkdownStream } from "../../common/markdown/parse.ts";
import { parsePartialObject } from "../../common/partial-json.ts";
import { SseParser } from "../../common/sse.ts";
import { terminalText } from "../../common/terminal-text.ts";
import { describeFault, findFaults, foreign } from "../../server/bus/schema-check.ts";
import { decodeFrame } from "../../server/channels/lark/frames.ts";
import { spansOf } from "../../server/channels/spans.ts";
import { split } from "../../server/channels/split.ts";
import { toHtml } from "../../server/channels/telegram/html.ts";
import { judgeCommand } from "../../server/features/commands/validator/rules.ts";
import { nextRun, settleSchedule } from "../../server/features/cron/schedule.ts";
import { docxText } from "../../server/features/files/documents/docx.ts";
import { xlsxText } from "../../server/features/files/documents/xlsx.ts";
import { openZip } from "../../server/features/files/documents/zip.ts";
import { globMatcher } from "../../server/features/files/glob.ts";
import { parseFrontMatter } from "../../server/features/skills/front-matter.ts";
import { readPage } from "../../server/features/surfaces/checks/page.ts";
import { findSyntaxError } from "../../server/features/surfaces/checks/syntax.ts";
import { validatePage } from "../../server/features/surfaces/checks/validator.ts";
import { StateFile } from "../../server/features/surfaces/store/state-file.ts";
import { readablePage } from "../../server/features/web/html-markdown.ts";
import { BorError } from "../../server/platform/errors.ts";
import { checkDepth, parseJson } from "../../server/platform/json.ts";
import { encodeTarHeader, readTar, TAR_END, tarPadding } from "../../server/platform/tar.ts";
import { termsOf } from "../../server/platform/text-search-terms.ts";
import { FrameReader } from "../../server/platform/websocket-frames.ts";
import { ReplyBuilder } from "../../server/providers/reply-builder.ts";
import { zipOf } from "../support/machine.ts";

const MB = 1024 * 1024;
const words = (text) => [...text.trim().split(/\s+/), " ", "\n", "a"];
const bytes = (hex) => hex.split(" ").map((piece) => Buffer.from(piece, "hex").toString("latin1"));
const inChunks = (text) => text.match(/[^]{1,16}/g) ?? [];

const JSON_PIECES = words(String.raw`{ } [ ] " \ , : "a": 1 \u null`);
const XML_PIECES = words(`< > / = " ' : & &# <![CDATA[ ]]> <a </t> <t>`);
const WORKBOOK = {
  "xl/workbook.xml": '<sheet name="a" r:id="1"/>',
  "xl/_rels/workbook.xml.rels": '<Relationship Id="1" Target="sheet.xml"/>',
};

async function checkSurface(html) {
  const page = await readPage(html);
  await validatePage(html, page);
  await findSyntaxError(html, page);
}

/** The text as the records of a pax header. */
async function readArchive(text) {
  const records = Buffer.from(text);
  const header = encodeTarHeader({ name: "pax", type: "file", mode: 0, size: records.length, modifiedMs: 0 });
  header.write("x", 156);
  header.write((Number.parseInt(header.toString("latin1", 148, 155), 8) + 72).toString(8).padStart(7, "0"), 148);
  async function* archive() {
    yield* [header, records, tarPadding(records.length), TAR_END];
  }
  for await (const _entry of readTar(archive()));
}

const OFFICE_FILE = zipOf({
  ...WORKBOOK,
  "xl/sheet.xml": '<row><c t="s"><v>0</v></c></row>',
  "xl/sharedStrings.xml": "<si><t>a</t></si>",
  "word/document.xml": "<p><t>a</t></p>",
}).toString("latin1");
const ZIP_PIECES = bytes("00 01 08 ff ffffffff 504b0304 504b0102 504b0506 504b0607");

/** The file with some stretches overwritten, added or taken out. */
const damagedZips = fc
  .array(fc.tuple(fc.nat(OFFICE_FILE.length), fc.constantFrom("", ...ZIP_PIECES), fc.option(fc.nat(40), { freq: 2 })))
  .map((edits) =>
    edits.reduce((zip, [at, put, cut]) => zip.slice(0, at) + put + zip.slice(at + (cut ?? put.length)), OFFICE_FILE),
  );

/** A text that begins with a directory entry is taken as more entries of the file's own directory. */
function readOfficeFile(text) {
  const end = OFFICE_FILE.lastIndexOf("PK\x05\x06");
  const whole = text.startsWith("PK\x01\x02") ? OFFICE_FILE.slice(0, end) + text + OFFICE_FILE.slice(end) : text;
  const parts = openZip(Buffer.from(whole, "latin1"), MB);
  return xlsxText(parts, MB) + docxText(parts);
}

const pointers = fc
  .array(fc.constantFrom("a", "b", "0", "1", "-", "", "01", "~", "length", "__proto__", "4294967295"), { maxLength: 3 })
  .map((keys) => keys.map((key) => `/${key}`).join(""));
const operation = fc.record(
  {
    op: fc.constantFrom("add", "remove", "replace", "move", "copy", "test"),
    path: pointers,
    from: pointers,
    value: fc.jsonValue({ maxDepth: 2 }),
  },
  { requiredKeys: ["op", "path"] },
);
const patches = fc.array(fc.oneof({ weight: 20, arbitrary: operation }, fc.jsonValue()), { maxLength: 4 });

/** The text as the operations of a patch, on a state whose list is as long as a patch of that size could empty. */
function patchState(text) {
  const operations = parseJson(`[${text.replace(/,!?$/, "")}]`, "It");
  const state = { a: [{ a: {} }, []], b: {}, list: Array.from({ length: text.length / 4 }, () => 0) };
  const parts = {
    disk: { read: () => Buffer.from(JSON.stringify({ revision: 0, state })) },
    config: { limits: { surfaceStateBytes: 5 * MB } },
  };
  new StateFile(parts, "/no/such/folder").plan(operations);
}

const SCHEMA_KEYWORDS = words(`$ref $defs type const enum allOf anyOf oneOf properties required items prefixItems a
  additionalProperties patternProperties pattern minLength maxItems minimum nullable toString __proto__`);
const { schemaPart } = fc.letrec((tie) => ({
  schemaPart: fc.oneof(
    { maxDepth: 5 },
    fc.constantFrom(...words("# #/a #/items #/allOf/0 #/$defs/a/b object array string ( a+"), 0, 1, true, false, null),
    fc.array(tie("schemaPart"), { maxLength: 3 }),
    fc.dictionary(fc.constantFrom(...SCHEMA_KEYWORDS), tie("schemaPart"), { maxKeys: 4 }),
  ),
}));
const schemas = fc.dictionary(fc.constantFrom(...SCHEMA_KEYWORDS), schemaPart, { minKeys: 1 });

/** The text as a schema's entries, with whatever it leaves open closed. */
function checkAgainst(text) {
  const schema = foreign(parsePartialObject(text.startsWith("{") ? text : `{${text}`));
  checkDepth(schema, "The schema");
  const faults = [{ a: { a: [1] }, b: "c" }, [[], "a"], "a", 1, null].flatMap((value) => findFaults(schema, value));
  return faults.map(describeFault);
}

const asJson = (values) => values.map((value) => JSON.stringify(value));

export const PARSERS = {
  SSE: {
    pieces: [...words("data: event: id: retry: : 1"), "\r"],
    maxLength: 8 * MB,
    parse(text) {
      const parser = new SseParser();
      for (const chunk of inChunks(text)) parser.push(chunk);
      parser.end();
    },
  },
  "command validator": {
    pieces: words("$( ) ( { } ${ ` \" ' \\ | ; & < > << <<a # eval sudo env -c ../ * / - = cd $a"),
    starts: ["", "sh -c ", "rm -r ", "cat <<a\n", "python -c '"],
    maxLength: 100_000,
    parse: judgeCommand,
  },
  "surface HTML": {
    pieces: words(`< > </ <a <script> </script> <!-- --> " = & url( @import /* onclick= src=a http://`),
    starts: ["", "<a ", "<style>", '<a href="', '<a style="'],
    maxLength: 2 * MB,
    parse: checkSurface,
  },
  "surface script": {
    pieces: words('( ) { } [ ] ` ${ " / \\ /* // . = , export window. fetch import eval \\u0061 a('),
    maxLength: 2 * MB,
    parse: (code) => checkSurface(`<script type="module">${code}</script>`),
  },
  cron: {
    pieces: words("* / - , 1 0 31 2 L # ? MON @daily"),
    starts: ["", "0 0 31 2 ", "* * * * "],
    maxLength: 100_000,
    parse: (cron) => nextRun(settleSchedule({ cron }, "Europe/Berlin"), 0),
  },
  Markdown: {
    pieces: [...words('* _ ~~ ` ``` [ ] ( ) ![ ]( < > # - 1. | \\ & : " @ . = www.a <http://a [a]:'), "- ", "\t"],
    starts: ["", "# ", "|a|\n|-|\n", "[a]: b\n"],
    maxLength: MB,
    parse(text) {
      const stream = new MarkdownStream();
      stream.push(text);
      stream.preview();
      stream.end();
    },
  },
  highlighting: {
    pieces: words("/* */ // \" ' ` \\ # <!-- < 1 ("),
    maxLength: MB,
    parse(text) {
      for (const highlight of ["js", "py", "html"].map(highlighterFor))
        text.split("\n").reduce((open, line) => highlight(line, open).open, undefined);
    },
  },
  "web page": {
    pieces: words(
      `< > & &#1 <!-- <b> </b> <div> </div> </p> <ul><li> <blockquote> <table><tr> <td> <pre> <code> \`
      <br> <h1> <main> <nav> <a\fhref=x> <img\fsrc=x\falt=y>`.replaceAll("\f", "/"),
    ),
    starts: ["", "<pre>", "<table><tr><td>", "<a href=x>"],
    maxLength: 10 * MB,
    parse: (html) => readablePage(html, new URL("https://example.com")),
  },
  CSV: { pieces: [...words('" , ; | sep='), "\r", "\t"], maxLength: MB, parse: (text) => parseCsv(text) },
  DOCX: {
    pieces: [...XML_PIECES, "<tc>", "</p>", "<del>"],
    starts: ["", "<pStyle "],
    maxLength: 8 * MB,
    parse: (xml) => docxText(() => xml),
  },
  XLSX: {
    pieces: [...words('[ " _x <row> <c> <v>1 <f> 1 h'), '<row r="9999">', '<c r="ZZZ1"><v>1</v>', "</c>"],
    starts: ["", "<row><c><v>", '<numFmt formatCode="'],
    end: '">',
    maxLength: 8 * MB,
    parse: (xml) => xlsxText((name) => WORKBOOK[name] ?? xml, 8 * MB),
  },
  ZIP: {
    pieces: [...ZIP_PIECES, OFFICE_FILE.slice(OFFICE_FILE.indexOf("PK\x01\x02"), -22)],
    starts: ["", "PK\x01\x02", OFFICE_FILE],
    texts: damagedZips,
    maxLength: 8 * MB,
    parse: readOfficeFile,
  },
  "front matter": {
    pieces: [...words("a: \" ' \\ # | > - [ \\U000fffff"), "\t"],
    starts: ["---\n", "---\na: ", '---\na: "', "---\na: '", "---\na: >\n"],
    end: "\n---\n",
    maxLength: MB,
    parse: parseFrontMatter,
  },
  glob: {
    pieces: words("* ** / ? { } , [ ] - z \\ ("),
    maxLength: 1000,
    parse: (glob) => globMatcher([glob])(`${"a/".repeat(10)}${"a".repeat(60)}!`),
  },
  "JSON pointer": {
    pieces: words("/ ~ ~0 ~1 0 - __proto__"),
    maxLength: MB,
    parse: (path) => applyPatch({ a: [{ a: {} }] }, [{ op: "add", path, value: 1 }]),
  },
  "JSON Patch": {
    pieces: [
      { op: "add", path: "/list/0", value: 1 },
      { op: "add", path: "/list/-", value: {} },
      { op: "remove", path: "/list/0" },
      { op: "replace", path: "/list/0", value: 1 },
      { op: "move", from: "/list/0", path: "/list/-" },
      { op: "move", from: "/list", path: "/list" },
      { op: "copy", from: "/list", path: "/b" },
      { op: "copy", from: "/a", path: "/a/-" },
      { op: "copy", from: "", path: "" },
      { op: "test", path: "/list/0", value: 0 },
    ].map((piece) => `${JSON.stringify(piece)},`),
    texts: patches.map((operations) => asJson(operations).join()),
    maxLength: 8 * MB,
    parse: patchState,
  },
  JSON: { pieces: JSON_PIECES, maxLength: 8 * MB, parse: (text) => parseJson(text, "It") },
  "partial JSON": { pieces: JSON_PIECES, starts: ["{", '{"a":'], maxLength: 2 * MB, parse: parsePartialObject },
  "schema pattern": {
    pieces: words("( ) + * | ? (a+)+ (a|a)* .* \\1 (?=a) {9}"),
    starts: ["^"],
    end: "$",
    maxLength: 1000,
    parse: (pattern) => findFaults(foreign({ pattern }), `${"a".repeat(12)}!`),
  },
  schema: {
    pieces: [
      ...words('"$ref":"#", "allOf":[{ "anyOf":[{ "items":{ "properties":{"a":{ }, {} {}, "a", {"$ref":"#"}, 1,'),
      `${'{"allOf":['.repeat(30)}{"$ref":"#"}${"]}".repeat(30)},`,
    ],
    starts: ["", '"allOf":[', '"anyOf":[', '"enum":[', '"required":[', '"type":['],
    texts: schemas.map((schema) => JSON.stringify(schema)),
    maxLength: MB,
    parse: checkAgainst,
  },
  tar: { pieces: [...words("1 9 = - path size"), "6 a=b\n"], maxLength: 64 * 1024, parse: readArchive },
  "text tool calls": {
    pieces: words('<tool_call> </tool_call> <think> </think> < ` { } " "name" :'),
    starts: ["", "<tool_call>", '<tool_call>{"name":"a","arguments":{', "<think>"],
    maxLength: MB,
    async parse(text) {
      const reply = new ReplyBuilder({ readsTextCalls: true, onDeltas() {}, onAlive() {} });
      for (const chunk of inChunks(text)) await Promise.resolve(reply.text(chunk));
      reply.finish();
    },
  },
  "WebSocket frames": {
    pieces: bytes("00 01 02 7e 7f 80 81 89 ff 0000 000161 8900 8100"),
    starts: bytes(" 0100 827f00000000000f0000"),
    maxLength: MB,
    parse(text) {
      const reader = new FrameReader(MB);
      for (const chunk of inChunks(text)) Array.from(reader.push(Buffer.from(chunk, "latin1")));
    },
  },
  "Lark frames": {
    pieces: bytes("00 08 0a 2a 42 7f 80 ff 0800 2a00 2a020a00 5000"),
    maxLength: MB,
    parse: (text) => decodeFrame(Buffer.from(text, "latin1")),
  },
  "channel messages": {
    pieces: [...words("** ` ``` > | [a](http://a) & \ud83d"), "- ", "\n\n"],
    starts: ["", "|a|\n|-|\n"],
    maxLength: 256 * 1024,
    parse: (markdown) => split(spansOf(markdown), 4000).map(toHtml),
  },
  "terminal output": { pieces: [...words("[ ] 0 ; \\"), "\x1b", "\r"], maxLength: MB, parse: terminalText },
  "search terms": { pieces: words("é 漢 \u0301 ing s y ' 1"), maxLength: MB, parse: termsOf },
  diff: {
    pieces: ["a\n", "b\n", "\n", "\r", "a"],
    maxLength: MB,
    parse: (text) => diffHunks(text, text.replaceAll("a", "c")),
  },
};

/** Throws only for a crash. */
export async function feed({ parse }, text) {
  try {
    await parse(text);
  } catch (error) {
    if (!(error instanceof BorError || error instanceof PatchError)) throw error;
  }
}

export function randomTexts({ pieces, starts = [""], end = "", texts }) {
  const piece = fc.oneof({ weight: 9, arbitrary: fc.constantFrom(...pieces) }, fc.string({ unit: "binary" }));
  const parts = fc.tuple(fc.constantFrom(...starts), fc.array(piece, { size: "medium" }));
  const runs = parts.map(([start, middle]) => start + middle.join("") + end);
  return texts ? fc.oneof(runs, { weight: 4, arbitrary: texts }) : runs;
}

/** A run of one unit, of about that length. The last character keeps a pattern that wants the end from matching. */
export function shaped({ end = "" }, { start, unit }, length) {
  return `${start}${unit.repeat(Math.ceil(length / unit.length))}!${end}`;
}

export function shapesOf({ starts = [""] }, units) {
  return starts.flatMap((start) => units.map((unit) => ({ start, unit })));
}
