export interface Link {
    /** Such as `https://example.org:7420`. */
    origin: string;
    /** Under which a proxy has the server, such as `/games/tower`; or empty. */
    path: string;
    key?: string;
    isHost: boolean;
    isSpectator: boolean;
}
/** Where to fetch a file of the world. Proxies log the URL, so it has too little of the key to join with. */
export declare function fileUrl(link: Link, folder: "audio" | "image" | "phrases", name: string): string;
/** Where to fetch an image, or the map's art. An address may end in `#xywh=…`, for a part of the file. */
export declare function imageUrl(link: Link, address: string): string;
/** Reads any of the links that a server prints, or the address of its WebSocket. */
export declare function parseLink(text: string): Link;
