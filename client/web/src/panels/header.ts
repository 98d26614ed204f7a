import { type App, hasEnded } from "../app.js";
import { element, fill } from "../dom.js";
import { icon, iconButton } from "../icons.js";
import { phrase } from "../phrases.js";
import type { Speech } from "./speech.js";

function soundButton(speech: Speech): HTMLElement {
  const made = iconButton("sound", "", () => {
    speech.muted = !speech.muted;
    show();
  });
  const show = () => {
    made.ariaLabel = made.title = speech.muted ? phrase("Sound off") : phrase("Sound on");
    fill(made, icon(speech.muted ? "muted" : "sound"));
  };
  show();
  return made;
}

export function header(app: App, speech: Speech, toggleDetails: () => void): HTMLElement {
  const { client } = app;
  const about = element("div", "about");
  const update = () => {
    const { mirror, status, connection } = client;
    const title = (mirror.world?.fields.title as string | undefined) || "Troupe";
    const who = mirror.you?.name ?? (client.role === "spectator" ? phrase("spectator") : client.role);
    if (mirror.world && document.title !== title) document.title = title;
    fill(
      about,
      element("h1", {}, title),
      element("span", "who", who),
      status.mode === "replay" && element("span", "badge", phrase("replay")),
      status.paused && element("span", "badge paused", phrase("paused")),
      status.problems?.length === 0 && element("span", "badge good", "files are good"),
      !!status.problems?.length && element("span", "badge bad", "files not loaded"),
      element(
        "span",
        { className: `connection ${connection}`, role: "status" },
        phrase(connection === "closed" ? "disconnected" : connection),
      ),
    );
  };
  client.on("connection", update);
  app.onChange(update);
  update();
  return element(
    "header",
    {},
    about,
    iconButton("details", phrase("Details"), toggleDetails),
    soundButton(speech),
    iconButton("leave", phrase("Leave"), () => client.close()),
  );
}

/** Says on the stage why nothing moves there. The host's own pause shows in the bar of time. */
export function banner(app: App): HTMLElement {
  const { client } = app;
  const view = element("div", "banner");
  app.onChange(() => {
    const isPaused = client.status.paused && client.role !== "host";
    if (client.connection === "reconnecting") fill(view, phrase("reconnecting"));
    else if (hasEnded(client)) fill(view, phrase("The replay has ended."));
    else fill(view, isPaused && phrase("paused"));
  });
  return view;
}
