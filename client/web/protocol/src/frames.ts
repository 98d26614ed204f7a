import { decode, encode } from "@msgpack/msgpack";

const HEADER_BYTES = 4;

export function frame(message: object): Uint8Array {
  const body = encode(message, { ignoreUndefined: true });
  const framed = new Uint8Array(HEADER_BYTES + body.length);
  new DataView(framed.buffer).setUint32(0, body.length);
  framed.set(body, HEADER_BYTES);
  return framed;
}

/** Cuts a stream into values, however it was split on the way. */
export class FrameReader {
  private part = new Uint8Array(HEADER_BYTES);
  private filled = 0;
  private inHeader = true;

  *read(bytes: Uint8Array): Generator<unknown> {
    while (bytes.length) {
      const taken = bytes.subarray(0, this.part.length - this.filled);
      this.part.set(taken, this.filled);
      this.filled += taken.length;
      bytes = bytes.subarray(taken.length);
      if (this.filled < this.part.length) return;
      const whole = this.part;
      this.part = new Uint8Array(this.inHeader ? new DataView(whole.buffer).getUint32(0) : HEADER_BYTES);
      this.filled = 0;
      this.inHeader = !this.inHeader;
      if (this.inHeader) yield decode(whole);
    }
  }
}
