import { Client, fileUrl, parseLink } from "troupe-client";
import { type About, joiningPage, tokenFor } from "./join.js";
import { sessionPage } from "./page.js";
import { usePhrases } from "./phrases.js";

const LINK = parseLink(location.href);
// Servers under different paths of one proxy share the browser's storage.
const JOINED = `joined${LINK.path}`;
const FIRST_LANGUAGE = new URLSearchParams(location.hash.slice(1)).get("lang") ?? navigator.language;

/** The joining screen comes before any connection, and so before the schema has brought the phrases. */
async function fetchAbout(): Promise<About> {
  const response = await fetch(fileUrl(LINK, "phrases", FIRST_LANGUAGE));
  if (!response.ok) return {};
  const answer = (await response.json()) as {
    language?: string;
    phrases: Record<string, string>;
    world: About;
  };
  usePhrases(answer.language, answer.phrases);
  document.title = answer.world.title || "Troupe";
  return answer.world;
}

/** Without a name, to watch. The choice is kept for this tab, so that reloading it comes straight back. */
function join(about: About, name: string): void {
  sessionStorage.setItem(JOINED, name);
  const player = name ? { name, token: tokenFor(name) } : {};
  const client = new Client(location.href, { ...player, language: FIRST_LANGUAGE });
  client.on("connection", (connection, reason) => {
    if (connection === "closed") askName(about, reason === "closed" ? "" : reason);
  });
  client.on("snapshot", () => usePhrases(client.mirror.schema.languages[0], client.mirror.schema.phrases));
  document.body.replaceChildren(sessionPage(client, name));
}

function askName(about: About, problem: string): void {
  sessionStorage.removeItem(JOINED);
  document.body.replaceChildren(joiningPage(LINK, about, problem, (name) => join(about, name)));
  if (matchMedia("(pointer: fine)").matches) document.querySelector("input")?.focus();
}

function start(about: About): void {
  const joined = sessionStorage.getItem(JOINED) ?? (LINK.isHost || LINK.isSpectator ? "" : null);
  if (joined === null) askName(about, "");
  else join(about, joined);
}

void fetchAbout().then(start, () => start({}));
