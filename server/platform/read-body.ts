import type { Readable } from "node:stream";
import { formatBytes } from "../../common/format-bytes.ts";
import { BorError } from "./errors.ts";

export function tooLarge(source: string, maxBytes: number): BorError {
  return new BorError("too_large", `${source} is larger than the limit of ${formatBytes(maxBytes)}.`);
}

/**
 * Collects a stream. Past `maxBytes` it rejects and pauses the stream, which the caller then drains or destroys. With
 * the `wholeBytes` that a header announced, it does not wait for the stream to wind down.
 */
export function readBody(stream: Readable, maxBytes: number, source: string, wholeBytes?: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    const end = (): void => resolve(Buffer.concat(chunks.splice(0)));
    stream.on("data", function collect(chunk: Buffer): void {
      size += chunk.length;
      if (size <= maxBytes) {
        chunks.push(chunk);
        return size === wholeBytes ? end() : undefined;
      }
      stream.off("data", collect).pause();
      reject(tooLarge(source, maxBytes));
    });
    stream.on("end", end).on("error", reject);
  });
}
