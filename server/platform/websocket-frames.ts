// The frames of RFC 6455, as a client reads and writes them. No extension is ever negotiated.
import { randomBytes } from "node:crypto";
import { BorError } from "./errors.ts";
import { tooLarge } from "./read-body.ts";

export const OPCODE = { continuation: 0, text: 1, binary: 2, close: 8, ping: 9, pong: 10 } as const;

/** A control frame, or a data message with its fragments joined. */
export interface SocketMessage {
  opcode: number;
  payload: Buffer;
}

interface Head {
  isFinal: boolean;
  opcode: number;
  length: number;
}

const FINAL = 0x80;
const RESERVED = 0x70;
const MASKED = 0x80;
const LONGEST_SHORT_PAYLOAD = 125;
const [LENGTH_IN_2_BYTES, LENGTH_IN_8_BYTES] = [126, 127];
const LONGEST_HEAD = 10;
const MAX_PIECES = 1_000_000;
const OPCODES: readonly number[] = Object.values(OPCODE);

const protocolFault = (problem: string): BorError =>
  new BorError("failed", `The WebSocket server ${problem}.`, { transient: true });

export function encodeFrame(opcode: number, payload: Buffer): Buffer {
  const { length } = payload;
  const extra = length <= LONGEST_SHORT_PAYLOAD ? 0 : length <= 0xffff ? 2 : 8;
  const head = Buffer.alloc(2 + extra);
  head[0] = FINAL | opcode;
  head[1] = MASKED | (extra === 0 ? length : extra === 2 ? LENGTH_IN_2_BYTES : LENGTH_IN_8_BYTES);
  if (extra === 2) head.writeUInt16BE(length, 2);
  if (extra === 8) head.writeBigUInt64BE(BigInt(length), 2);
  const mask = randomBytes(4);
  return Buffer.concat([head, mask, payload.map((byte, index) => byte ^ (mask[index % 4] ?? 0))]);
}

/** Reads a server's bytes, however they are cut. After it has thrown, the connection must be dropped. */
export class FrameReader {
  readonly #maxBytes: number;
  /** The start of a head that the last chunk ended in. */
  #headStart: Buffer = Buffer.alloc(0);
  #frame: (Head & { pieces: Buffer[] }) | undefined;
  #message: { opcode: number; size: number; pieces: Buffer[] } | undefined;

  constructor(maxBytes: number) {
    this.#maxBytes = maxBytes;
  }

  *push(chunk: Buffer): Generator<SocketMessage> {
    for (let rest = chunk; rest.length > 0; ) {
      if (!this.#frame) rest = this.#readHead(rest);
      const frame = this.#frame;
      if (!frame) return;
      const piece = rest.subarray(0, frame.length);
      rest = rest.subarray(piece.length);
      frame.length -= piece.length;
      if (frame.pieces.push(piece) > MAX_PIECES) throw protocolFault("sent a message in too many pieces");
      if (frame.length > 0) return;
      this.#frame = undefined;
      if (!frame.isFinal) continue;
      const isControl = frame.opcode >= OPCODE.close;
      const opcode = isControl ? frame.opcode : (this.#message?.opcode ?? frame.opcode);
      if (!isControl) this.#message = undefined;
      yield { opcode, payload: Buffer.concat(frame.pieces) };
    }
  }

  /** Opens a frame if its whole head is there, and gives the bytes after it. */
  #readHead(chunk: Buffer): Buffer {
    const earlier = this.#headStart.length;
    const bytes = Buffer.concat([this.#headStart, chunk.subarray(0, LONGEST_HEAD)]);
    const [first = 0, second = 0] = bytes;
    const short = second & ~MASKED;
    const size = short === LENGTH_IN_8_BYTES ? LONGEST_HEAD : short === LENGTH_IN_2_BYTES ? 4 : 2;
    this.#headStart = bytes.length < size ? bytes : Buffer.alloc(0);
    if (bytes.length < size) return Buffer.alloc(0);
    if (first & RESERVED || second & MASKED) throw protocolFault("sent a frame with a bit that must not be set");
    const length = size === 2 ? short : size === 4 ? bytes.readUInt16BE(2) : Number(bytes.readBigUInt64BE(2));
    const head = { isFinal: (first & FINAL) !== 0, opcode: first & 0x0f, length };
    this.#frame = { ...head, pieces: this.#piecesFor(head) };
    return chunk.subarray(size - earlier);
  }

  /** Where a frame's payload goes: a control frame's stands alone, and a data frame's joins its message. */
  #piecesFor({ isFinal, opcode, length }: Head): Buffer[] {
    if (!OPCODES.includes(opcode)) throw protocolFault("sent a frame of an unknown kind");
    if (opcode >= OPCODE.close) {
      if (!isFinal || length > LONGEST_SHORT_PAYLOAD) throw protocolFault("sent a broken control frame");
      return [];
    }
    if ((opcode === OPCODE.continuation) !== (this.#message !== undefined))
      throw protocolFault("sent the fragments of a message out of order");
    this.#message ??= { opcode, size: 0, pieces: [] };
    this.#message.size += length;
    if (this.#message.size > this.#maxBytes) throw tooLarge("A WebSocket message", this.#maxBytes);
    return this.#message.pieces;
  }
}
