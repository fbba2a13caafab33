import { crc32, inflateRawSync } from "node:zlib";
import { BorError, errnoOf } from "../../../platform/errors.ts";
import { tooLarge } from "../../../platform/read-body.ts";
import { decodeText } from "../../../platform/text.ts";

/** Gives the text of a part, or `undefined` when the archive has none of that name. */
export type Parts = (name: string) => string | undefined;

interface Entry {
  isStored: boolean;
  checksum: number;
  /** Where its data begins, and how long that is. */
  start: number;
  size: number;
}

const END_OF_DIRECTORY = Buffer.from("PK\x05\x06", "latin1");
const DIRECTORY_ENTRY = 0x02014b50;
const STORED = 0;

/** The cause continues a sentence about the document. */
export function damaged(cause: string): BorError {
  return new BorError("invalid", cause);
}

/** Reads a ZIP archive by its central directory. A damaged one throws, and never gives other text than was packed. */
export function openZip(zip: Buffer, maxPartBytes: number): Parts {
  const entries = entriesIn(zip);
  return (name) => {
    const entry = entries.get(name.toLowerCase());
    if (!entry) return undefined;
    const bytes = unpack(zip, entry, maxPartBytes);
    if (!bytes || crc32(bytes) !== entry.checksum) throw damaged(`${name} does not match its checksum`);
    return decodeText(bytes, name);
  };
}

/** By name, in lower case. */
function entriesIn(zip: Buffer): Map<string, Entry> {
  const number = (at: number, width: 2 | 4): number => {
    if (at + width > zip.length) throw damaged("the archive is cut short, or is ZIP64");
    return zip.readUIntLE(at, width);
  };
  const nameAt = (at: number, length: number): string =>
    zip
      .toString("utf8", at, at + length)
      .replaceAll("\\", "/")
      .toLowerCase();
  const end = zip.lastIndexOf(END_OF_DIRECTORY);
  if (end === -1) throw damaged("the archive is cut short");
  const entries = new Map<string, Entry>();
  let count = 0;
  for (let at = number(end + 16, 4); number(at, 4) === DIRECTORY_ENTRY; count++) {
    const [nameLength, header] = [number(at + 28, 2), number(at + 42, 4)];
    const name = nameAt(at + 46, nameLength);
    // A part under a garbled name would count as missing, and a workbook without its styles shows dates as numbers.
    const ownLength = number(header + 26, 2);
    if (ownLength !== nameLength || nameAt(header + 30, ownLength) !== name)
      throw damaged("its list of parts is garbled");
    entries.set(name, {
      isStored: number(at + 10, 2) === STORED,
      checksum: number(at + 16, 4),
      start: header + 30 + ownLength + number(header + 28, 2),
      size: number(at + 20, 4),
    });
    at += 46 + nameLength + number(at + 30, 2) + number(at + 32, 2);
  }
  if (count < number(end + 10, 2)) throw damaged("its list of parts is incomplete");
  return entries;
}

function unpack(zip: Buffer, { isStored, start, size }: Entry, maxBytes: number): Buffer | undefined {
  if (isStored) return zip.subarray(start, start + size);
  try {
    // A deflate stream marks its own end, so its size is not needed.
    return inflateRawSync(zip.subarray(start), { maxOutputLength: maxBytes });
  } catch (error) {
    if (errnoOf(error) === "ERR_BUFFER_TOO_LARGE") throw tooLarge("The document, once unpacked,", maxBytes);
    return undefined;
  }
}
