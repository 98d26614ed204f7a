export interface Link {
  /** Such as `https://example.org:7420`. */
  origin: string;
  key?: string;
  isHost: boolean;
  isSpectator: boolean;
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
