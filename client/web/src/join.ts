// The first screen: what this world is, and the ways into it.
import { Client, imageUrl, type Link } from "troupe-client";
import { button, element, form } from "./dom.js";
import { phrase } from "./phrases.js";

export interface About {
  title?: string;
  description?: string;
  image?: string;
  /** False of a recording, and of a world that has no player. */
  playable?: boolean;
}

/** The server takes names that differ only in letter case for the same, so they share a token. */
export function tokenFor(name: string): string {
  const folded = (text: string) => text.normalize("NFKC").toUpperCase().toLowerCase();
  const own = `token ${name}`;
  const keys = [own, ...Object.keys(localStorage).filter((key) => folded(key) === folded(own))];
  const token = keys.map((key) => localStorage.getItem(key)).find(Boolean) ?? Client.newToken();
  localStorage.setItem(own, token);
  return token;
}

/** `join` gets a name to play under, or "" to watch. */
export function joiningPage(
  link: Link,
  about: About,
  problem: string,
  join: (name: string) => void,
): HTMLElement {
  // A link with a key is for one role, but a recording can only be watched, whatever the link.
  const mayPlay = about.playable !== false && (!link.isSpectator || !link.key);
  const mayWatch = link.isHost || link.isSpectator || !link.key || !mayPlay;
  const alert = element("p", { className: "refusal", role: "alert", hidden: !problem }, problem);
  const name = element("input", {
    maxLength: 32,
    value: localStorage.getItem("name") ?? "",
    enterKeyHint: "go",
    spellcheck: false,
  });
  const play = () => {
    const typed = name.value.trim();
    if (typed) {
      localStorage.setItem("name", typed);
      return join(typed);
    }
    Object.assign(alert, { textContent: phrase("Type a name."), hidden: false });
    name.focus();
  };
  return form(
    "join",
    play,
    about.image && element("img", { src: imageUrl(link, about.image), alt: "" }),
    element("h1", {}, about.title || "Troupe"),
    about.description && element("p", "about", about.description),
    mayPlay && element("label", {}, phrase("Your name"), name),
    alert,
    mayPlay && element("button", "primary", phrase("Play")),
    mayWatch && button(link.isHost ? "Inspect" : phrase("Watch"), () => join("")),
  );
}
