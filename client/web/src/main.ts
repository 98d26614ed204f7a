import { Client, parseLink } from "troupe-client";
import { button, element, form } from "./dom.js";
import { sessionPage } from "./page.js";
import { fetchPhrases, phrase, usePhrases } from "./phrases.js";

const LINK = parseLink(location.href);
const FIRST_LANGUAGE = new URLSearchParams(location.hash.slice(1)).get("lang") ?? navigator.language;

function tokenFor(name: string): string {
  const key = `token ${name}`;
  const token = localStorage.getItem(key) ?? Client.newToken();
  localStorage.setItem(key, token);
  return token;
}

/** Without a name, to watch. The choice is kept for this tab, so that reloading it comes straight back. */
function join(name: string): void {
  sessionStorage.setItem("joined", name);
  const player = name ? { name, token: tokenFor(name) } : {};
  const client = new Client(location.href, { ...player, language: FIRST_LANGUAGE });
  client.on("connection", (connection, reason) => {
    if (connection === "closed") askName(reason === "closed" ? "" : reason);
  });
  client.on("snapshot", () => usePhrases(client.mirror.schema.languages[0], client.mirror.schema.phrases));
  document.body.replaceChildren(sessionPage(client));
}

/** The players' link is not for watching, unless the server asks for no key. */
function mayWatch(): boolean {
  return LINK.isHost || LINK.isSpectator || !LINK.key;
}

function mayPlay(): boolean {
  return !LINK.isSpectator || !LINK.key;
}

function askName(problem: string): void {
  sessionStorage.removeItem("joined");
  const name = element("input", { required: true, maxLength: 32, value: localStorage.getItem("name") ?? "" });
  const play = () => {
    localStorage.setItem("name", name.value.trim());
    join(name.value.trim());
  };
  document.body.replaceChildren(
    form(
      "join",
      play,
      element("h1", {}, "Troupe"),
      problem && element("p", { className: "refusal", role: "alert" }, problem),
      mayPlay() && element("label", {}, phrase("Your name"), name),
      mayPlay() && element("button", "primary", phrase("Play")),
      mayWatch() && button(LINK.isHost ? "Inspect" : phrase("Watch"), () => join("")),
    ),
  );
  name.focus();
}

function start(): void {
  const joined = sessionStorage.getItem("joined") ?? (LINK.isHost || LINK.isSpectator ? "" : null);
  if (joined === null) askName("");
  else join(joined);
}

void fetchPhrases(LINK, FIRST_LANGUAGE).catch(console.warn).then(start);
