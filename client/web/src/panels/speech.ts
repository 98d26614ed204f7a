import type { Client, WorldEvent } from "troupe-client";
import { element } from "../dom.js";
import { TICKS_PER_SECOND } from "../pace.js";

const MOST_SUBTITLES = 3;

/** Shows each line for as long as it is spoken, and plays its sound. */
export class Speech {
  readonly subtitle = element("div", { className: "subtitles", ariaHidden: "true" });
  private readonly voice = new Audio();

  constructor(private readonly client: Client) {
    client.on("tick", (events) =>
      events
        .filter(({ event }) => event === "say")
        .slice(-MOST_SUBTITLES)
        .forEach((line) => this.speak(line)),
    );
    client.on("snapshot", () => this.subtitle.replaceChildren());
  }

  get muted(): boolean {
    return this.voice.muted;
  }

  set muted(muted: boolean) {
    this.voice.muted = muted;
  }

  private speak(line: WorldEvent): void {
    const shown = element("p", {}, element("b", {}, line.actor_title), " ", line.text);
    this.subtitle.append(shown);
    if (this.subtitle.childElementCount > MOST_SUBTITLES) this.subtitle.firstChild?.remove();
    setTimeout(
      () => shown.remove(),
      ((line.ticks ?? 0) * 1000) / TICKS_PER_SECOND / this.client.status.speed,
    );
    if (!line.audio || this.muted) return;
    this.voice.src = this.client.audioUrl(line.audio);
    // A browser refuses sound until the page has been touched; the subtitle still shows.
    this.voice.play().catch(console.warn);
  }
}
