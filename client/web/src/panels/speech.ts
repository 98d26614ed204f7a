import type { WorldEvent } from "troupe-client";
import type { App } from "../app.js";
import { button, element } from "../dom.js";
import { TICKS_PER_SECOND } from "../pace.js";
import { phrase } from "../phrases.js";
import { eventLine } from "./events.js";

const MOST_SUBTITLES = 3;

/** Shows each line for as long as it is spoken, plays its sound, and lets a player go on to the next. */
export class Speech {
  readonly subtitle = element("div", {
    className: "subtitles",
    ariaHidden: "true",
    onclick: () => this.skip(),
  });
  readonly nextButton = Object.assign(
    button(phrase("Next"), () => this.skip(), "next"),
    { hidden: true },
  );
  private readonly voice = new Audio();
  private readonly shown = new Map<WorldEvent, HTMLElement>();
  private isOffered = false;

  constructor(private readonly app: App) {
    app.client.on("tick", (events) => events.forEach((event) => this.take(event)));
    app.client.on("snapshot", () => this.drop((line) => !line.waits));
    app.client.on("connection", () => (this.isOffered = false));
  }

  get muted(): boolean {
    return this.voice.muted;
  }

  set muted(muted: boolean) {
    this.voice.muted = muted;
  }

  skip(): void {
    if (this.nextButton.hidden) return;
    const sent = this.app.client.next();
    this.voice.pause();
    this.app.run(sent);
    // The ack comes after the line that follows, if any does.
    sent.then(({ ok, tick }) => ok && this.drop((line) => line.tick < tick), console.warn);
  }

  private take(event: WorldEvent): void {
    if (event.event === "say") this.speak(event);
    if (event.event === "cut") this.drop((line) => line.dialogue === event.dialogue);
    if (event.event !== "choices") return;
    this.isOffered = !!event.choices?.length;
    this.drop((line) => !!line.waits && this.isOffered);
  }

  private drop(isOver: (line: WorldEvent) => boolean): void {
    for (const [line, shown] of this.shown) {
      if (!isOver(line)) continue;
      shown.remove();
      this.shown.delete(line);
    }
    this.nextButton.hidden = this.app.client.role !== "player" || !this.shown.size || this.isOffered;
  }

  private speak(line: WorldEvent): void {
    const { client } = this.app;
    const shown = element("p", {}, ...eventLine(line));
    const [oldest] = this.shown.keys();
    const isCrowded = this.shown.size === MOST_SUBTITLES;
    this.shown.set(line, shown);
    this.subtitle.append(shown);
    this.drop(
      (other) =>
        other !== line &&
        ((isCrowded && other === oldest) ||
          other.actor_id === line.actor_id ||
          (!!other.waits && !!line.waits)),
    );
    const milliseconds = ((line.ticks ?? 0) * 1000) / TICKS_PER_SECOND / client.status.speed;
    if (!line.waits || client.role !== "player")
      setTimeout(() => this.drop((other) => other === line), milliseconds);
    if (!line.audio || this.muted) return;
    this.voice.src = client.audioUrl(line.audio);
    // A browser refuses sound until the page has been touched; the subtitle still shows.
    this.voice.play().catch(console.warn);
  }
}
