export interface Link {
    /** Such as `https://example.org:7420`. */
    origin: string;
    key?: string;
    isHost: boolean;
    isSpectator: boolean;
}
/** Where to fetch an image, or the map's art. An address may end in `#xywh=…`, for a part of the file. */
export declare function imageUrl({ origin, key }: Link, address: string): string;
/** Reads any of the links that a server prints. */
export declare function parseLink(text: string): Link;
