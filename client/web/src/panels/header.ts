import type { App } from "../app.js";
import { button, element } from "../dom.js";
import type { Speech } from "./speech.js";

export function header(app: App, speech: Speech): HTMLElement {
  const { client } = app;
  const title = element("h1");
  const who = element("span", "who");
  const connection = element("span", { role: "status" });
  const sound = button("Sound on", () => {
    speech.muted = !speech.muted;
    sound.textContent = speech.muted ? "Sound off" : "Sound on";
  });
  const show = (target: HTMLElement, text: string) => {
    if (target.textContent !== text) target.textContent = text;
  };
  const update = () => {
    const { mirror, status } = client;
    show(title, (mirror.world?.fields.title as string | undefined) || "Troupe");
    show(
      who,
      [mirror.you?.name ?? client.role, status.mode === "replay" && "replay", status.paused && "paused"]
        .filter(Boolean)
        .join(" · "),
    );
    show(connection, client.connection);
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
    button("Leave", () => client.close()),
  );
}
