import type { App } from "../app.js";
import { button, element } from "../dom.js";
import type { Speech } from "./speech.js";
import { phrase } from "../phrases.js";

export function header(app: App, speech: Speech): HTMLElement {
  const { client } = app;
  const title = element("h1");
  const who = element("span", "who");
  const connection = element("span", { role: "status" });
  const sound = button(phrase("Sound on"), () => {
    speech.muted = !speech.muted;
    sound.textContent = speech.muted ? phrase("Sound off") : phrase("Sound on");
  });
  const show = (target: HTMLElement, text: string) => {
    if (target.textContent !== text) target.textContent = text;
  };
  const update = () => {
    const { mirror, status } = client;
    show(title, (mirror.world?.fields.title as string | undefined) || "Troupe");
    show(
      who,
      [
        mirror.you?.name ?? (client.role === "spectator" ? phrase("spectator") : client.role),
        status.mode === "replay" && "replay",
        status.paused && phrase("paused"),
      ]
        .filter(Boolean)
        .join(" · "),
    );
    show(connection, phrase(client.connection === "closed" ? "disconnected" : client.connection));
    connection.className = `connection ${client.connection}`;
  };
  client.on(
    "snapshot",
    () => (document.title = (client.mirror.world?.fields.title as string | undefined) || "Troupe"),
  );
  client.on("connection", update);
  app.onChange(update);
  update();
  return element(
    "header",
    {},
    title,
    who,
    connection,
    sound,
    button(phrase("Leave"), () => client.close()),
  );
}
