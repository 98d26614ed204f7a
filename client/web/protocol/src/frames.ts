import { decode, encode } from "@msgpack/msgpack";

const HEADER_BYTES = 4;
/** No server sends a larger frame. */
export const MAX_FRAME_BYTES = 2 ** 30;

export function frame(message: object): Uint8Array {
  const body = encode(message, { ignoreUndefined: true });
  const framed = new Uint8Array(HEADER_BYTES + body.length);
  new DataView(framed.buffer).setUint32(0, body.length);
  framed.set(body, HEADER_BYTES);
  return framed;
}

/** Cuts a stream into values, however it was split on the way. It holds only what has arrived. */
export class FrameReader {
  private pieces: Uint8Array[] = [];
  private wanted = HEADER_BYTES;
  private held = 0;
  private inHeader = true;

  constructor(private readonly limit = MAX_FRAME_BYTES) {}

  /** Throws at a frame that is too large, or is not msgpack. */
  *read(bytes: Uint8Array): Generator<unknown> {
    for (;;) {
      const taken = bytes.subarray(0, this.wanted - this.held);
      bytes = bytes.subarray(taken.length);
      if (taken.length) this.pieces.push(taken);
      this.held += taken.length;
      if (this.held < this.wanted) return;
      const whole = this.takePieces();
      this.wanted = this.inHeader ? new DataView(whole.buffer).getUint32(0) : HEADER_BYTES;
      this.inHeader = !this.inHeader;
      if (this.inHeader) yield decode(whole);
      else if (this.wanted > this.limit)
        throw new Error(`a frame of ${this.wanted} bytes is over the limit of ${this.limit}`);
    }
  }

  private takePieces(): Uint8Array {
    const whole = new Uint8Array(this.held);
    let offset = 0;
    for (const piece of this.pieces.splice(0)) {
      whole.set(piece, offset);
      offset += piece.length;
    }
    this.held = 0;
    return whole;
  }
}
