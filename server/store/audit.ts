import { readdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Clock, isoNow } from "../platform/clock.ts";
import { unlessMissing } from "../platform/errors.ts";
import { sha256 } from "../platform/ids.ts";
import { isObject } from "../platform/json.ts";
import { AppendLog, linesBackwards } from "./append-log.ts";
import type { Disk } from "./disk.ts";

/** What happened, with references such as a path or an id. Never content. */
export interface AuditEntry {
  kind: string;
  [reference: string]: unknown;
}

export interface AuditLine extends AuditEntry {
  seq: number;
  at: string;
  caller: string;
  uri?: string;
  turnId?: string;
  /** The SHA-256 of the line before. */
  prev: string;
}

/** The end of the chain: a line's number and hash. */
export interface AuditHead {
  seq: number;
  hash: string;
}

export const CHAIN_START: AuditHead = { seq: 0, hash: "0".repeat(64) };

const ROTATE_AT_BYTES = 32 * 1024 * 1024;

/** `undefined` for a line that is not one of ours. */
export function parseAuditLine(text: string): AuditLine | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isObject(value) && typeof value.seq === "number" && typeof value.prev === "string"
      ? (value as AuditLine)
      : undefined;
  } catch {
    return undefined;
  }
}

/** The hash-chained record of every change. `audit.head` names the last line that was flushed. */
export class AuditLog {
  readonly #folder: string;
  readonly #disk: Disk;
  readonly #lines: AppendLog<unknown>;
  readonly #clock: Clock;
  #head: AuditHead | undefined;
  #flushedSeq = 0;
  #bytes = 0;

  constructor(disk: Disk, folder: string, clock: Clock) {
    this.#disk = disk;
    this.#folder = folder;
    this.#lines = new AppendLog(disk, join(folder, "audit.jsonl"), (value) => value);
    this.#clock = clock;
    disk.observeFlushes(() => {
      const head = this.#head;
      return head && head.seq !== this.#flushedSeq ? () => this.#afterFlush(head) : undefined;
    });
  }

  /** Throws when the line cannot be written, so that the change it announces does not happen. */
  append(entry: AuditEntry & { caller: string }): void {
    const { seq, hash } = this.#head ?? this.#findHead();
    const at = isoNow(this.#clock);
    // The log's own fields come first, and are set again so that no reference can stand in for them.
    const fields = { seq: seq + 1, at, kind: entry.kind, caller: entry.caller };
    const line = JSON.stringify(Object.assign(fields, entry, { seq: seq + 1, at, prev: hash }));
    this.#lines.appendLines(`${line}\n`);
    this.#head = { seq: seq + 1, hash: sha256(line) };
    this.#bytes += line.length + 1;
  }

  /** The log's files, oldest first. A rotated one is named for its last line. */
  files(): string[] {
    const names = (unlessMissing(() => readdirSync(this.#folder)) ?? []).filter((name) =>
      /^audit\.\d+\.jsonl$/.test(name),
    );
    return [...names.sort().map((name) => join(this.#folder, name)), this.#lines.path];
  }

  /** A line that the log is known to have reached. */
  knownHead(): AuditHead | undefined {
    const stored = unlessMissing(() => readFileSync(join(this.#folder, "audit.head"), "utf8")) ?? "";
    const [, seq, hash] = /^\{"seq":(\d+),"hash":"(\w+)"\}/.exec(stored) ?? [];
    return this.#head ?? (hash ? { seq: Number(seq), hash } : undefined);
  }

  /** Where lines were cut from the end or edited there, the chain goes on from `audit.head`, so the gap stays visible. */
  #findHead(): AuditHead {
    this.#bytes = statSync(this.#lines.path, { throwIfNoEntry: false })?.size ?? 0;
    const known = this.knownHead() ?? CHAIN_START;
    for (const file of this.files().reverse()) {
      for (const line of linesBackwards(file)) {
        const seq = parseAuditLine(line)?.seq ?? 0;
        return seq > known.seq ? { seq, hash: sha256(line) } : known;
      }
    }
    return known;
  }

  #afterFlush(head: AuditHead): void {
    const draft = join(this.#folder, ".audit.head.draft");
    writeFileSync(draft, `${JSON.stringify(head)}\n`, { mode: 0o600 });
    renameSync(draft, join(this.#folder, "audit.head"));
    this.#flushedSeq = head.seq;
    if (this.#bytes < ROTATE_AT_BYTES || !this.#head) return;
    const rotated = join(this.#folder, `audit.${String(this.#head.seq).padStart(12, "0")}.jsonl`);
    renameSync(this.#lines.path, rotated);
    this.#bytes = 0;
    this.#disk.flushSoon(rotated);
  }
}
