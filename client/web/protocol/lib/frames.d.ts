/** No server sends a larger frame. */
export declare const MAX_FRAME_BYTES: number;
export declare function frame(message: object): Uint8Array;
/** Cuts a stream into values, however it was split on the way. It holds only what has arrived. */
export declare class FrameReader {
    private readonly limit;
    private pieces;
    private wanted;
    private held;
    private inHeader;
    constructor(limit?: number);
    /** Throws at a frame that is too large, or is not msgpack. */
    read(bytes: Uint8Array): Generator<unknown>;
    private takePieces;
}
