import { ProtocolError } from "./errors.js";

const MESSAGE_BYTES_MAX = 64_000;
const PREFIX_BYTES_MAX = 5;
// Field 1 of ServerMessage, with a length.
const WELCOME_TAG = 0x0a;

/** Joins messages, each after its length as a varint. */
export function joinFramed(messages: readonly Uint8Array[]): Uint8Array {
  const room = messages.reduce((sum, { length }) => sum + PREFIX_BYTES_MAX + length, 0);
  const bytes = new Uint8Array(room);
  let size = 0;
  for (const message of messages) {
    let length = message.length;
    for (; length >= 0x80; length >>>= 7) bytes[size++] = (length & 0x7f) | 0x80;
    bytes[size++] = length;
    bytes.set(message, size);
    size += message.length;
  }
  return bytes.subarray(0, size);
}

export function beginsWithWelcome(framed: Uint8Array): boolean {
  return framed[framed.findIndex((byte) => byte < 0x80) + 1] === WELCOME_TAG;
}

/** Splits a stream of bytes into messages. The bytes may arrive in pieces of any size. */
export class Deframer {
  private unread: Uint8Array = new Uint8Array();

  feed(bytes: Uint8Array): void {
    // Always a copy, since the caller may use its buffer again.
    const joined = new Uint8Array(this.unread.length + bytes.length);
    joined.set(this.unread);
    joined.set(bytes, this.unread.length);
    this.unread = joined;
  }

  next(): Uint8Array | undefined {
    let length = 0;
    for (let index = 0; index < PREFIX_BYTES_MAX; index++) {
      const byte = this.unread[index];
      if (byte === undefined) return undefined;
      length += (byte & 0x7f) * 128 ** index;
      if (length > MESSAGE_BYTES_MAX) break;
      if (byte < 0x80) return this.take(index + 1, length);
    }
    throw new ProtocolError("an oversized message");
  }

  private take(start: number, length: number): Uint8Array | undefined {
    if (this.unread.length < start + length) return undefined;
    const message = this.unread.subarray(start, start + length);
    this.unread = this.unread.subarray(start + length);
    return message;
  }
}
