export interface Link {
  /** Such as `https://example.org:7420`. */
  origin: string;
  key?: string;
  isHost: boolean;
  isSpectator: boolean;
}

/** Where to fetch an image, or the map's art. An address may end in `#xywh=…`, for a part of the file. */
export function imageUrl({ origin, key = "" }: Link, address: string): string {
  return `${origin}/image/${encodeURIComponent(address.replace(/#.*/, ""))}?${new URLSearchParams({ key })}`;
}

/** Reads any of the links that a server prints. */
export function parseLink(text: string): Link {
  const url = new URL(
    text.replace(
      /^troupe(s?:\/\/(?:\[.*\]|[^:/]*))(:\d+)?/,
      (_, start: string, port = ":7420") => `http${start}${port}`,
    ),
  );
  const parameters = new URLSearchParams(`${url.search}&${url.hash.slice(1)}`);
  const key = parameters.get("host") ?? parameters.get("key") ?? undefined;
  return {
    origin: url.origin,
    key,
    isHost: parameters.has("host"),
    isSpectator: parameters.get("role") === "spectator",
  };
}
