// A floor under the sandbox: it turns away a few commands that are never what anyone wanted, and says what to do
// instead. It judges programs and arguments, so text that only mentions such a command passes.
import { posix } from "node:path";
import { type Invocation, invocationOf } from "./invocation.ts";
import { parseScript } from "./parse.ts";
import { type Script, SUBSTITUTION, TooComplex, type Word } from "./script.ts";

export interface Verdict {
  allowed: boolean;
  reason?: string;
}

const REASONS = {
  heredoc:
    "Heredocs are refused. A quoted argument may span lines, as in python3 -c '…'. Or save the text with write_file, by a path relative to BOR Home, and then run or read that file.",
  wipe: "This would wreck the whole system or home folder. Name the exact folder instead, such as ./build.",
  bomb: "This function starts copies of itself without end. Use a loop with a limit instead.",
  download: "A download must not be run unread. Save it to a file, read it, and then run the file.",
  device: "This would write over a disk or a device. Write to an image file instead.",
  restart: "This would start, stop or restart BOR or its machine. Ask the owner to do it instead.",
  complex:
    "This has too many words, or nests too deeply, to be checked. Write it to a file with write_file, and run that instead.",
};

type Fault = keyof typeof REASONS;

const LENGTH_PER_LEVEL = 4096;
const SHELL = /^(ba|z|da|k|a|fi|c|tc)?sh$/;
const INTERPRETER = /^(python[\d.]*|node|perl|ruby|php)$/;
const DOWNLOADER = /^(curl|wget)$/;
const VITAL = /^(\/(bin|boot|dev|etc|home|lib|lib64|opt|root|sbin|usr|var|System|Users)?|\$HOME)$/;
const DISK = /^\/dev\/(sd|hd|vd|xvd|nvme|mmcblk|r?disk|md|dm-|mapper\/|loop|mem$)/;
const HARMLESS_DEVICE = /^\/dev\/(null|zero|full|stdout|stderr|tty|fd\/\d+|shm\/.*)$/;

export function judgeCommand(command: string): Verdict {
  let fault: Fault | undefined;
  try {
    fault = judgeScript(parseScript(command), 0);
  } catch (error) {
    if (!(error instanceof TooComplex)) throw error;
    fault = "complex";
  }
  return fault ? { allowed: false, reason: REASONS[fault] } : { allowed: true };
}

function judgeScript(script: Script, depth: number): Fault | undefined {
  let cwd = ".";
  for (const pipeline of script) {
    const calls = pipeline.map(invocationOf);
    const fault = judgePipeline(calls) ?? firstFault(calls, (call) => judgeCall(call, cwd) ?? judgeInner(call, depth));
    if (fault) return fault;
    const [first] = calls;
    if (first?.program === "cd") cwd = resolved(operandsOf(first)[0] ?? "$HOME", cwd);
  }
  return undefined;
}

function firstFault<T>(items: readonly T[], judge: (item: T) => Fault | undefined): Fault | undefined {
  for (const item of items) {
    const fault = judge(item);
    if (fault) return fault;
  }
  return undefined;
}

function judgePipeline(calls: readonly Invocation[]): Fault | undefined {
  const download = calls.findIndex(({ program }) => DOWNLOADER.test(program));
  if (download !== -1 && calls.slice(download + 1).some(runsItsInput)) return "download";
  const recursions = calls.filter(
    ({ program, args, command }) => args.length === 0 && command.functions.includes(program),
  );
  return recursions.length > 1 ? "bomb" : undefined;
}

function judgeCall(call: Invocation, cwd: string): Fault | undefined {
  const { redirects } = call.command;
  if (redirects.some(({ operator }) => operator === "<<" || operator === "<<-")) return "heredoc";
  if (redirects.some(({ operator, target }) => operator.includes(">") && DISK.test(target.text))) return "device";
  if (wipes(call, cwd)) return "wipe";
  if (writesDevice(call)) return "device";
  if (restarts(call)) return "restart";
  return codeOf(call).some(isDownload) ? "download" : undefined;
}

/** Substitutions, and the script that `sh -c` or `eval` is given. */
function judgeInner(call: Invocation, depth: number): Fault | undefined {
  const { program, args, command } = call;
  const scripts = [...command.words, ...command.redirects.map(({ target }) => target)].flatMap((word) => word.scripts);
  const hereStrings = command.redirects.filter(({ operator }) => operator === "<<<").map(({ target }) => target);
  const inline = args.some(isInlineFlag) ? codeOf(call) : runsItsInput(call) ? hereStrings : [];
  const given = program === "eval" ? args : SHELL.test(program) ? inline : [];
  const source = given.map(({ text }) => text).join(" ");
  // Each level reads its text again, so a long one counts for several, which keeps the whole linear.
  const deeper = depth + 1 + Math.floor(source.length / LENGTH_PER_LEVEL);
  if (source) scripts.push(parseScript(source, deeper));
  return firstFault(scripts, (script) => judgeScript(script, deeper));
}

const isInlineFlag = ({ text }: Word): boolean => /^-[a-z]+$/.test(text) && text.includes("c");

function operandsOf({ args }: Invocation): string[] {
  return args.map(({ text }) => text).filter((text) => !text.startsWith("-"));
}

/** The words that a shell or an interpreter takes as its code, or as the file that holds it. */
function codeOf(call: Invocation): Word[] {
  const { program, args, command } = call;
  if (!SHELL.test(program) && !INTERPRETER.test(program) && !/^(eval|source|\.)$/.test(program)) return [];
  if (runsItsInput(call))
    return command.redirects.filter(({ operator }) => operator[0] === "<").map(({ target }) => target);
  return args
    .filter(({ text }, at) => !text.startsWith("-") && !/^-[a-z]*o$/.test(args[at - 1]?.text ?? ""))
    .slice(0, 1);
}

function runsItsInput(call: Invocation): boolean {
  const texts = call.args.map(({ text }) => text);
  if (INTERPRETER.test(call.program)) return texts.length === 0 || texts[0] === "-";
  if (!SHELL.test(call.program)) return false;
  const firstOperand = texts.findIndex((text) => !text.startsWith("-"));
  return firstOperand === -1 || texts[firstOperand] === "/dev/stdin" || texts.slice(0, firstOperand).includes("-s");
}

function isDownload({ text, scripts: [script] }: Word): boolean {
  const last = script?.at(-1)?.at(-1);
  return text === SUBSTITUTION && last !== undefined && DOWNLOADER.test(invocationOf(last).program);
}

/** No vital folder has a longer path, and without a bound each `cd` would cost more than the last. */
const MAX_PATH_LENGTH = 256;

function resolved(path: string, cwd: string): string {
  const full = posix.normalize(/^[/$]/.test(path) ? path : `${cwd}/${path}`);
  return full.length > MAX_PATH_LENGTH ? "." : full.replace(/(?<=.)\/$/, "");
}

function wipes(call: Invocation, cwd: string): boolean {
  const texts = call.args.map(({ text }) => text);
  const isVital = (path: string): boolean =>
    path !== "" && VITAL.test(resolved(path.replace(/(?<=^|\/)\*$/, "."), cwd));
  if (call.program === "find") return texts[1] === "-delete" && isVital(texts[0] ?? "");
  const recursive = call.program === "rm" ? /^(--recursive|-(?!-).*[rR])/ : /^(--recursive|-(?!-).*R)/;
  return (
    /^(rm|chmod|chown)$/.test(call.program) &&
    texts.some((text) => recursive.test(text)) &&
    operandsOf(call).some(isVital)
  );
}

function writesDevice(call: Invocation): boolean {
  const operands = operandsOf(call);
  const isDevice = (path: string): boolean => path.startsWith("/dev/") && !HARMLESS_DEVICE.test(path);
  if (call.program === "dd")
    return operands.some((text) => text.startsWith("of=") && isDevice(posix.normalize(text.slice(3))));
  if (/^(mkfs(\..+)?|mke2fs|mkswap|wipefs|shred|blkdiscard)$/.test(call.program)) return operands.some(isDevice);
  const written = call.program === "tee" ? operands : call.program === "cp" ? operands.slice(-1) : [];
  return written.some((path) => DISK.test(path));
}

function restarts(call: Invocation): boolean {
  const { program, args, command } = call;
  const [first = "", second = ""] = operandsOf(call);
  if (args.some(({ text }) => text === "--help" || text === "--version")) return false;
  if (/^(npm|pnpm|yarn|bun)$/.test(program)) {
    return /^(exec|dlx|x)$/.test(first)
      ? /^(bor|electron)$/.test(second)
      : (/^run(-script)?$/.test(first) ? second : first) === "v2";
  }
  if (program === "bor")
    return (
      command.words.some(({ text }) => /^(npx|bunx)$/.test(text)) || /^(start|stop|restart|supervise)$/.test(first)
    );
  return /^(electron|reboot|shutdown|poweroff|halt)$/.test(program);
}
