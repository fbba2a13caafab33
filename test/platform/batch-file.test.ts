import { createRequire } from "node:module";
import fc from "fast-check";
import { expect, test } from "vitest";
import { launchOf } from "../../server/platform/batch-file.ts";

// Nothing is run here. The oracle is cross-spawn, with which the official MCP client starts its servers.
const oracle = createRequire(import.meta.resolve("@modelcontextprotocol/client"))("cross-spawn/lib/util/escape.js");

const NPX = String.raw`C:\Program Files\nodejs\npx.CMD`;
const WINDOWS = { platform: "win32", env: { COMSPEC: String.raw`C:\Windows\system32\cmd.exe` } };

test("only a batch file on Windows goes through cmd.exe", () => {
  expect(launchOf(NPX, ["-y", "a&b", 'say "hi"', "C:\\notes\\", "%TEMP%", ""], WINDOWS)).toEqual({
    program: WINDOWS.env.COMSPEC,
    args: [
      ..."/d /e:on /v:off /s /c".split(" "),
      String.raw`""${NPX}" "-y" "a&b" "say ""hi""" "C:\notes\\" "%%cd:~,%TEMP%%cd:~,%" """`,
    ],
    isVerbatim: true,
  });
  expect(launchOf("run.bat. ", [], { platform: "win32", env: {} }).program).toBe("cmd.exe");
  for (const [program, platform] of [
    ["cmd.exe", "win32"],
    ["C:\\tools.cmd\\uvx.exe", "win32"],
    ["/opt/npx.cmd", "linux"],
  ]) {
    expect(launchOf(program, ["a\nb"], { platform, env: {} })).toEqual({ program, args: ["a\nb"], isVerbatim: false });
  }
});

test("a batch file's arguments are quoted as cross-spawn quotes them", () => {
  const word = fc.string({ unit: fc.constantFrom(...'\\\\""%^&|<>()!, aé'.split("")) });
  fc.assert(
    fc.property(fc.array(word), (args) => {
      const line = [oracle.batchCommand(NPX), ...args.map(oracle.batchArgument)].join(" ");
      expect(launchOf(NPX, args, WINDOWS).args.at(-1)).toBe(`"${line}"`);
    }),
    { numRuns: 1000 },
  );
});

test("a line break, at which cmd.exe would end the command, is refused", () => {
  for (const text of ["one\ntwo", "one\rtwo"]) expect(() => launchOf(NPX, [text], WINDOWS)).toThrow("line break");
});
