export interface Link {
  /** Such as `https://example.org:7420`. */
  origin: string;
  /** Under which a proxy has the server, such as `/games/tower`; or empty. */
  path: string;
  key?: string;
  isHost: boolean;
  isSpectator: boolean;
}

const FILE_KEY_LENGTH = 16;

/** Where to fetch a file of the world. Proxies log the URL, so it has too little of the key to join with. */
export function fileUrl(link: Link, folder: "audio" | "image" | "phrases", name: string): string {
  const query = new URLSearchParams({ key: link.key?.slice(0, FILE_KEY_LENGTH) ?? "" });
  return `${link.origin}${link.path}/${folder}/${encodeURIComponent(name)}?${query}`;
}

/** Where to fetch an image, or the map's art. An address may end in `#xywh=…`, for a part of the file. */
export function imageUrl(link: Link, address: string): string {
  return fileUrl(link, "image", address.replace(/#.*/, ""));
}

/** Reads any of the links that a server prints, or the address of its WebSocket. */
export function parseLink(text: string): Link {
  const url = new URL(
    text.replace(
      /^troupe(s?:\/\/(?:\[.*\]|[^:/]*))(:\d+)?/,
      (_, start: string, port = ":7420") => `http${start}${port}`,
    ),
  );
  const page = url.protocol.startsWith("ws") ? /\/ws$/ : /\/index\.html$/;
  const parameters = new URLSearchParams(`${url.search}&${url.hash.slice(1)}`);
  const key = parameters.get("host") ?? parameters.get("key") ?? undefined;
  return {
    origin: url.origin.replace(/^ws/, "http"),
    path: url.pathname.replace(page, "").replace(/\/+$/, ""),
    key,
    isHost: parameters.has("host"),
    isSpectator: parameters.get("role") === "spectator",
  };
}
