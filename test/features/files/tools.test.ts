import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { pageOf } from "../../../server/features/files/paging.ts";
import { ONE_PIXEL_PNG, pdfOf, startWorker, zipOf } from "../../support/machine.ts";

const READ = "bos://files/home/read";
const WESTERN = Buffer.from("caf\xe9;5 \x80\r\n", "latin1");
const UTF16 = Buffer.from("\uFEFFcafé\t5\r\n", "utf16le");

test("the model writes, reads, edits, lists, searches and deletes without being asked", async () => {
  const bor = await startWorker();
  const path = "notes/résumé 日本 😀.md";
  expect((await bor.use("write_file", { path, content: "one\ntwo\n" })).saw).toBe(`Created ${path} (8 bytes).`);
  const edit = await bor.use("replace_in_file", { path, edits: [{ search: "two", replace: "2" }] });
  expect(edit.result.diff).toMatchObject({
    added: 1,
    removed: 1,
    hunks: [{ lines: [{ text: "one" }, { text: "two" }, { text: "2" }] }],
  });
  expect((await bor.use("read_file", { path: path.normalize("NFD") })).saw).toBe("one\n2\n");
  expect((await bor.use("list_files", { recursive: true })).saw).toBe(`notes/\n${path} (6 bytes)`);
  expect((await bor.use("search_files", { regex: "^\\d$" })).saw).toBe(`${path}:2: 2`);
  expect((await bor.use("execute_command", { command: "ls notes" })).result.output).toBe("résumé 日本 😀.md\n");
  expect((await bor.use("delete_file", { path })).ok).toBe(true);
  expect((await bor.use("read_file", { path })).error).toEqual({
    code: "not_found",
    message: `"${path}" does not exist.`,
  });
  expect(bor.auditLines().filter((line) => line.path === path)).toHaveLength(3);
  expect(bor.auditLines().filter((line) => line.kind === "refused")).toEqual([]);
});

test("files as people save them are never silently damaged", async () => {
  const excel = "\uFEFFname;price\r\ntea;1,50\r\n";
  const bor = await startWorker({ home: { "excel.csv": excel, "western.csv": WESTERN, "wide.txt": UTF16 } });
  const bytesOf = (path) => readFileSync(join(bor.home, path));
  const replace = (path, ...edits) => bor.call("bos://files/home/replace", { path, edits });

  expect((await bor.call(READ, { path: "excel.csv" })).content).toBe(excel.slice(1));
  await expect(
    replace("excel.csv", { search: "tea", replace: "x" }, { search: "tea;1.50", replace: "y" }),
  ).rejects.toThrow("Edit 2 was not found");
  expect(bytesOf("excel.csv").toString()).toBe(excel);
  await replace("excel.csv", { search: "name;price\ntea;1,50\n", replace: "item;price\ntea;1,50\nbun;2\n" });
  expect(bytesOf("excel.csv").toString()).toBe("\uFEFFitem;price\r\ntea;1,50\r\nbun;2\r\n");
  expect((await bor.use("write_file", { path: "excel.csv", content: "a\n" })).saw).toContain(
    "had a byte order mark and CRLF",
  );

  await expect(bor.call(READ, { path: "western.csv" })).rejects.toThrow(/not UTF-8.*windows-1252/);
  expect((await bor.call(READ, { path: "western.csv", encoding: "windows-1252" })).content).toBe("café;5 €\r\n");
  expect((await bor.call(READ, { path: "wide.txt" })).description).toContain("utf-16le");
  expect((await bor.call(READ, { path: "wide.txt", encoding: "utf-16le" })).content).toBe("café\t5\r\n");
  await expect(bor.call(READ, { path: "wide.txt", encoding: "nonsense" })).rejects.toThrow("is not an encoding");
  for (const path of ["western.csv", "wide.txt"]) {
    await expect(replace(path, { search: "5", replace: "6" })).rejects.toThrow("an edit would damage it");
  }
  expect([bytesOf("western.csv"), bytesOf("wide.txt")]).toEqual([WESTERN, UTF16]);
  const { notes } = await bor.call("bos://files/home/search", { regex: "café" });
  expect(notes.sort()).toEqual([
    expect.stringMatching(/^western.csv is not UTF-8/),
    expect.stringMatching(/^wide.txt is UTF-16/),
  ]);

  await bor.upload("settings.ini", `key=${bor.key}\n`);
  const { saw } = await bor.use("read_file", { path: "settings.ini" });
  expect((await bor.use("write_file", { path: "settings.ini", content: `${saw}more=1\n` })).error.message).toContain(
    "would erase it",
  );
  await expect(bor.upload("folder/", "x")).rejects.toThrow("names a folder");

  await bor.sh("mkdir old; touch old/$'caf\\xe9'");
  expect((await bor.use("list_files", { path: "old" })).saw).toBe("old/caf\uFFFD (other)");

  await bor.sh("chmod a-w excel.csv");
  await expect(replace("excel.csv", { search: "a", replace: "b" })).rejects.toThrow("read-only");
});

test("following the pages of any text gives exactly that text", async () => {
  const text = fc.string({ unit: fc.constantFrom("a", "bbbbbbb", "é", "😀", "\n", "\r\n", "\r"), maxLength: 40 });
  await fc.assert(
    fc.asyncProperty(
      text,
      fc.integer({ min: 4, max: 30 }),
      fc.integer({ min: 1, max: 5 }),
      async (whole, maxBytes, limit) => {
        const pieces = whole.match(/(?:\r\n|.){1,3}/gsu) ?? [];
        let [joined, next] = ["", {}];
        while (next) {
          const page = await pageOf(pieces, { ...next, limit, maxBytes });
          expect(Buffer.byteLength(page.content)).toBeLessThanOrEqual(maxBytes);
          [joined, next] = [joined + page.content, page.next];
        }
        expect(joined).toBe(whole);
      },
    ),
    { numRuns: 2000 },
  );
});

test("read_file pages a big file, shows an image, reads a PDF, and names other binaries", async () => {
  const big = Array.from({ length: 100_000 }, (_, index) => `línea ${index + 1}\r\n`).join("");
  const home = {
    big,
    "photo.dat": ONE_PIXEL_PNG,
    "a.pdf": pdfOf("First page", "Second page"),
    "a.zip": zipOf({ a: "a" }),
    "x.bin": Buffer.alloc(9),
  };
  const bor = await startWorker({ home });
  expect((await bor.use("read_file", { path: "big", offset: 70_000, limit: 2 })).saw).toMatch(
    /^línea 70000\r\nlínea 70001\r\n\n\[big .* offset 70002\.\]$/,
  );
  await expect(bor.call(READ, { path: "big", offset: 200_000 })).rejects.toThrow("past the end");

  const image = await bor.use("read_file", { path: "photo.dat" });
  expect(JSON.stringify(bor.model.requests.at(-1))).toContain(
    `data:image/png;base64,${ONE_PIXEL_PNG.toString("base64")}`,
  );
  expect(image.result).toEqual({ path: "photo.dat", size: ONE_PIXEL_PNG.length, kind: "image", mimeType: "image/png" });
  expect((await bor.call(READ, { path: "a.pdf" })).content).toBe("[Page 1]\nFirst page\n[Page 2]\nSecond page\n");
  expect((await bor.use("read_file", { path: "a.zip" })).saw).toMatch(/is a ZIP archive/);
  expect((await bor.use("read_file", { path: "x.bin" })).saw).toMatch(/binary data/);
});

test("read_file gives the text of XLSX and DOCX, and names a damaged one", async () => {
  const sheet = (rows) => `<x:worksheet><x:sheetData>${rows}</x:sheetData></x:worksheet>`;
  const workbook = {
    "xl/workbook.xml":
      '<workbook><sheets><sheet name="Q1 &amp; Q2" r:id="b"/><sheet name="Old" state="hidden" r:id="a"/></sheets></workbook>',
    "xl/_rels/workbook.xml.rels":
      '<Relationships><Relationship Id="a" Target="/xl/s1.xml"/><Relationship Id="b" Target="s2.xml"/></Relationships>',
    "xl/sharedStrings.xml":
      '<sst><si><r><t>Doe, </t></r><r><t>"A"</t></r></si><si><t>東京</t><rPh><t>トウキョウ</t></rPh></si></sst>',
    "xl/styles.xml": `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="0.00 &quot;days&quot;"/><numFmt numFmtId="165" formatCode="00000"/></numFmts>
      <cellStyleXfs><xf numFmtId="14"/></cellStyleXfs><cellXfs><xf/><xf numFmtId="14"/><xf numFmtId="9"/><xf numFmtId="164"/><xf numFmtId="20"/><xf numFmtId="165"/></cellXfs></styleSheet>`,
    "xl/s1.xml": sheet('<row><c t="inlineStr"><is><t>a_x000A_b</t></is></c><c><f>1+1</f></c></row>'),
    "xl/s2.xml": sheet(`<row r="1"><c r="A1" t="s"><v>0</v></c><c r="C1" t="s"><v>1</v></c></row>
      <row r="3"><c s="1"><v>45352</v></c><c s="2"><v>0.07</v></c><c s="3"><f>A1</f><v>0.30000000000000004</v></c><c s="4"><v>0.5</v></c><c s="5"><v>501</v></c><c t="b"><v>1</v></c></row>`),
  };
  const paragraph = (text) => `<w:p><w:r><w:t>${text}</w:t></w:r></w:p>`;
  const document = `<w:document><w:p><w:pPr><w:pStyle w:val="Heading1"/><w:tabs><w:tab w:pos="1"/></w:tabs></w:pPr><w:r><w:t>Plan &#x1F600;</w:t></w:r></w:p>
    <w:p><w:r><w:t>a</w:t><w:tab/></w:r><w:del><w:r><w:delText>gone</w:delText></w:r></w:del><w:r><w:t>b &lt; c</w:t></w:r></w:p>
    <w:tbl><w:tr><w:tc>${paragraph("x")}</w:tc><w:tc>${paragraph("y")}</w:tc></w:tr></w:tbl></w:document>`;
  const home = {
    "a.xlsx": zipOf(workbook),
    "a.docx": zipOf({ "word/document.xml": document }),
    "cut.xlsx": zipOf(workbook).subarray(0, 300),
    "wide.xlsx": zipOf({ ...workbook, "xl/s2.xml": sheet('<row><c r="XFD1"><v>1</v></c></row>'.repeat(50_000)) }),
    "bomb.docx": zipOf({ "word/document.xml": Buffer.alloc(65 * 1024 * 1024, " ") }),
  };
  const bor = await startWorker({ home });
  expect((await bor.call(READ, { path: "a.xlsx" })).content).toBe(
    '[Sheet: Q1 & Q2]\n"Doe, ""A""",,東京\n\n2024-03-01,7%,0.3,12:00:00,00501,TRUE\n\n[Sheet: Old, hidden]\n"a\nb",=1+1\n',
  );
  expect((await bor.call(READ, { path: "a.docx" })).content).toBe("# Plan 😀\na\tb < c\n| x | y |\n");
  await expect(bor.call(READ, { path: "cut.xlsx" })).rejects.toThrow('"cut.xlsx" is damaged');
  await expect(bor.call(READ, { path: "wide.xlsx" })).rejects.toThrow("as text, is larger than the limit of 64 MB");
  await expect(bor.call(READ, { path: "bomb.docx" })).rejects.toMatchObject({ code: "too_large" });
});

test("search skips node_modules, .git and ignored files, and counts lines across a large file", async () => {
  const hit = "\uFEFFNeedle\r\n";
  const home = {
    "a.ts": hit,
    "src/b.md": hit,
    "node_modules/c.ts": hit,
    ".git/d": hit,
    "e.min.js": hit,
    "f.bin": `\0\n${hit}`,
    many: "x\n".repeat(300),
  };
  const bor = await startWorker({
    home: { ...home, "big.log": `${"é filler\r\n".repeat(300_000)}Needle` },
    config: { exts: { tool: { search_files: { ignore: ["*.min.js"] } } } },
  });
  const search = (input) => bor.call("bos://files/home/search", input);
  const places = async (input) => (await search(input)).matches.map(({ path, line }) => `${path}:${line}`).sort();
  expect(await search({ regex: "^Needle$", path: "a.ts" })).toEqual({
    matches: [{ path: "a.ts", line: 1, text: "Needle" }],
    notes: [],
  });
  expect(await places({ regex: "(?i)^needle$" })).toEqual(["a.ts:1", "big.log:300001", "src/b.md:1"]);
  expect(await places({ regex: "Needle(?!\\s)", file_pattern: "*.{md,ts}" })).toEqual(["a.ts:1", "src/b.md:1"]);
  expect(await places({ regex: "Needle", file_pattern: "src/**" })).toEqual(["src/b.md:1"]);
  expect(await places({ regex: "Needle", path: "node_modules" })).toEqual(["node_modules/c.ts:1"]);
  expect((await search({ regex: "^x$" })).notes).toEqual(["Stopped at 200 matches. Narrow the search."]);
  await expect(search({ regex: "(" })).rejects.toMatchObject({ code: "invalid" });
  await expect(search({ regex: "a", path: "missing" })).rejects.toMatchObject({ code: "not_found" });
});

test("a pathological regex is stopped, and the server answers meanwhile", async () => {
  const bor = await startWorker({ home: { a: `${"a".repeat(80)}!` } });
  const limit = (timeoutSeconds) =>
    bor.api("PATCH", "/api/config", { exts: { tool: { search_files: { timeoutSeconds } } } });
  const search = (regex, options) =>
    bor.api("GET", `/api/files/search?${new URLSearchParams({ regex })}`, undefined, options);
  const leave = new AbortController();
  await limit(600);
  const endless = search("^(a+)+$", { signal: leave.signal }).catch((error) => error.name);
  expect((await search("!")).matches).toHaveLength(1);
  leave.abort();
  expect(await endless).toBe("AbortError");
  await limit(0.3);
  await expect(search("^(a+)+$")).rejects.toMatchObject({
    code: "timeout",
    message: expect.stringContaining("simplify"),
  });
});

test("a path that begins with a command's variable is refused, and makes no folder of that name", async () => {
  const bor = await startWorker();
  for (const path of ["$TMPDIR/total.py", "${HOME}/total.py"]) {
    expect((await bor.use("write_file", { path, content: "" })).saw).toContain("expand no variables");
  }
  expect((await bor.api("GET", "/api/files")).entries).toEqual([]);
  await bor.sh("mkdir '$HOME' && echo kept > '$HOME/a.txt'");
  expect((await bor.call(READ, { path: "$HOME/a.txt" })).content).toBe("kept\n");
});
