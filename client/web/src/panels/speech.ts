import type { WorldEvent } from "troupe-client";
import type { App } from "../app.js";
import { button, element } from "../dom.js";
import { TICKS_PER_SECOND } from "../pace.js";
import { phrase } from "../phrases.js";
import { eventLine } from "./events.js";

const MOST_AT_ONCE = 3;
const CHAT_TICKS = 3 * TICKS_PER_SECOND;

/** Shows each line for as long as it is spoken, plays its sound, and lets a player go on to the next. */
export class Speech {
  readonly view = element("div", { className: "subtitles", ariaHidden: "true", onclick: () => this.skip() });
  readonly nextButton = Object.assign(
    button(phrase("Next"), () => this.skip(), "next"),
    { hidden: true },
  );
  /** The stage moves each to its speaker, where it can. */
  readonly shown = new Map<WorldEvent, HTMLElement>();
  private readonly voice = element("audio", { muted: localStorage.getItem("muted") === "true" });
  /** Lines whose time ran out while the world stood still. */
  private readonly overdue = new WeakSet<WorldEvent>();
  private voiced?: WorldEvent;
  private isOffered = false;

  constructor(private readonly app: App) {
    const { client } = app;
    this.view.append(this.voice);
    client.on("tick", (events) => {
      if (client.status.paused) this.drop((line) => this.isTimed(line) && endOf(line) <= client.mirror.tick);
      events.forEach((event) => this.take(event));
    });
    client.on("status", ({ paused }) => this.drop((line) => !paused && this.overdue.has(line)));
    client.on("snapshot", () => this.cutOff((line) => this.isTimed(line)));
    client.on("connection", () => (this.isOffered = false));
    app.signal.onabort = () => this.voice.pause();
  }

  get muted(): boolean {
    return this.voice.muted;
  }

  set muted(muted: boolean) {
    this.voice.muted = muted;
    localStorage.setItem("muted", `${muted}`);
  }

  skip(): void {
    if (this.nextButton.hidden) return;
    const sent = this.app.client.next();
    this.voice.pause();
    void this.app.run(sent);
    // The ack comes after the line that follows, if any does.
    sent.then(({ ok, tick }) => ok && this.drop((line) => line.tick < tick), console.warn);
  }

  private isTimed(line: WorldEvent): boolean {
    return !line.waits || this.app.client.role !== "player";
  }

  private take(event: WorldEvent): void {
    if (event.event === "say" || event.event === "chat") this.speak(event);
    if (event.event === "cut") this.cutOff((line) => line.dialogue === event.dialogue);
    if (event.event !== "choices") return;
    this.isOffered = !!event.choices?.length;
    this.drop((line) => this.isOffered && (!!line.waits || line.dialogue === event.dialogue));
  }

  private cutOff(isCut: (line: WorldEvent) => boolean): void {
    if (this.voiced && isCut(this.voiced)) this.voice.pause();
    this.drop(isCut);
  }

  private drop(isOver: (line: WorldEvent) => boolean): void {
    for (const [line, shown] of this.shown) {
      if (!isOver(line)) continue;
      shown.remove();
      this.shown.delete(line);
    }
    const isSaid = [...this.shown.keys()].some(({ event }) => event === "say");
    this.nextButton.hidden = this.app.client.role !== "player" || !isSaid || this.isOffered;
  }

  private speak(line: WorldEvent): void {
    const { client } = this.app;
    const shown = element("p", {}, ...eventLine(line));
    const [oldest] = this.shown.keys();
    const isCrowded = this.shown.size === MOST_AT_ONCE;
    this.shown.set(line, shown);
    this.view.append(shown);
    this.drop(
      (other) =>
        other !== line &&
        ((isCrowded && other === oldest) ||
          other.actor_id === line.actor_id ||
          (!!other.waits && !!line.waits)),
    );
    const expire = () =>
      client.status.paused ? this.overdue.add(line) : this.drop((other) => other === line);
    if (this.isTimed(line))
      setTimeout(expire, ((endOf(line) - line.tick) * 1000) / TICKS_PER_SECOND / client.status.speed);
    if (!line.audio || this.muted) return;
    this.voiced = line;
    this.voice.src = client.audioUrl(line.audio);
    // A browser refuses sound until the page has been touched; the line still shows.
    this.voice.play().catch(console.warn);
  }
}

function endOf(line: WorldEvent): number {
  return line.tick + (line.ticks ?? CHAT_TICKS + (line.text?.length ?? 0));
}
