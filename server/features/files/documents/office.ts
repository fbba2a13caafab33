import { BorError, messageOf } from "../../../platform/errors.ts";
import { readAt } from "../../../platform/root.ts";
import { docxText } from "./docx.ts";
import { xlsxText } from "./xlsx.ts";
import { openZip } from "./zip.ts";

export interface OfficeJob {
  fd: number;
  size: number;
  name: string;
  /** For each unpacked part, and for a workbook's text. */
  maxBytes: number;
}

export function officeText({ fd, size, name, maxBytes }: OfficeJob): string {
  try {
    const parts = openZip(readAt(fd, 0, size), maxBytes);
    return /\.xls.$/i.test(name) ? xlsxText(parts, maxBytes) : docxText(parts);
  } catch (cause) {
    if (cause instanceof BorError && cause.code === "too_large") throw cause;
    throw new BorError(
      "invalid",
      `"${name}" is damaged, or not what its name says: ${messageOf(cause).replace(/\.$/, "")}.`,
      { cause },
    );
  }
}
