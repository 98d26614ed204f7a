import type { WorldEvent } from "troupe-client";
import type { App } from "../app.js";
import { element } from "../dom.js";
import { clockTime, paced, TICKS_PER_SECOND } from "../pace.js";
import { phrase } from "../phrases.js";
import { eventLine } from "./events.js";
import { linesBefore } from "./recorded-story.js";

const MOST_LINES = 300;
const MOST_LINES_A_TICK = 40;
const SAVE_MS = 1000;
const RECALL_MS = 200;
const FOR_EVERYONE = new Set(["say", "tell", "chat", "join", "leave", "warning"]);

interface Saved {
  session?: string;
  roomId?: number;
  lines: WorldEvent[];
}

/** What has been said and told; for the host, also all that the selected actor does. */
export class Story {
  // The box lays its one child out from the bottom, which keeps it scrolled to the end unless the reader scrolls away.
  private readonly log = element("div", { role: "log", ariaLabel: phrase("Story") });
  readonly view = element("div", { className: "story", onclick: () => this.view.classList.toggle("tall") });
  private readonly storage: Storage;
  private readonly key: string;
  private readonly saveSoon = paced(SAVE_MS, () => this.save());
  private readonly recall = paced(RECALL_MS, () => this.recallRecorded());
  private lines: WorldEvent[] = [];
  private session?: string;
  private roomId?: number;
  private soughtTick = 0;
  private snapshotTick = 0;

  constructor(
    private readonly app: App,
    name: string,
  ) {
    const { client } = app;
    // A character outlasts the tab. What a host reads is secret, and does not.
    this.storage = name ? localStorage : sessionStorage;
    this.key = `story${client.link.path} ${client.role} ${name.toLowerCase()}`;
    this.view.append(this.log);
    client.on("connection", (connection) => connection === "connected" && this.takeUpSession());
    client.on("tick", (events) => this.take(events));
    client.on("snapshot", () => {
      this.snapshotTick = client.mirror.tick;
      if (client.status.mode === "replay") this.goTo(client.mirror.tick);
      this.describeNewRoom();
    });
    addEventListener("pagehide", () => this.save(), { signal: app.signal });
  }

  /** Adds a line of the page's own: `typed`, `refusal` or `result`. */
  note(event: string, line: Pick<WorldEvent, "text" | "markup" | "name">): void {
    const { text, markup, name } = line;
    this.add({ tick: this.app.client.mirror.tick, event, text, markup, name });
  }

  /** The line that an offer of choices answers. */
  questionOf(offer: WorldEvent): WorldEvent | undefined {
    return this.lines.findLast(
      (line) => line.event === "say" && (line.dialogue === offer.dialogue || line.actor === offer.actor),
    );
  }

  private takeUpSession(): void {
    const { session } = this.app.client;
    if (session === this.session) return;
    const saved = JSON.parse(this.storage.getItem(this.key) ?? "null") as Saved | null;
    const isOwn = saved && saved.session === session;
    this.session = session;
    this.roomId = isOwn ? saved.roomId : undefined;
    this.replace(isOwn ? saved.lines : []);
  }

  private save(): void {
    const saved: Saved = { session: this.session, roomId: this.roomId, lines: this.lines };
    if (this.session) this.storage.setItem(this.key, JSON.stringify(saved));
  }

  /** What happens in that tick is sent after its snapshot. */
  private goTo(tick: number): void {
    this.soughtTick = tick;
    this.replace(this.lines.filter((line) => line.tick < tick));
    this.recall();
  }

  /** Only the host may search, and what that finds is more than a viewed player heard. */
  private async recallRecorded(): Promise<void> {
    const { client } = this.app;
    const tick = this.soughtTick;
    if (client.role !== "host" || client.status.view) return;
    const isWanted = () => this.soughtTick === tick;
    const earlier = await linesBefore(client, tick, isWanted);
    if (isWanted()) this.replace([...earlier, ...this.lines.filter((line) => line.tick >= tick)]);
  }

  private take(events: WorldEvent[]): void {
    const shown = events.filter((event) => this.shows(event));
    if (shown.length > MOST_LINES_A_TICK)
      this.note("warning", {
        text: phrase("$what lines are left out.", `${shown.length - MOST_LINES_A_TICK}`),
      });
    for (const event of shown.slice(-MOST_LINES_A_TICK)) this.add(event);
    this.describeNewRoom();
  }

  private describeNewRoom(): void {
    const { mirror } = this.app.client;
    if (!mirror.you) return;
    const room = mirror.holder(mirror.you);
    const isNew = room && room.id !== this.roomId;
    this.roomId = room?.id;
    if (isNew) this.note("room", { name: mirror.title(room), text: `${room.fields.description ?? ""}` });
  }

  /** A player who comes back is announced, and hears again the line that they left in. */
  private isEchoOfJoining(event: WorldEvent): boolean {
    if (event.event === "join") return event.actor_id === this.app.client.mirror.you?.id;
    if (event.event !== "say" || event.tick > this.snapshotTick + TICKS_PER_SECOND) return false;
    const last = this.lines.findLast((line) => line.event === "say" && line.actor === event.actor);
    return !!last && last.tick <= this.snapshotTick && last.text === event.text;
  }

  private shows(event: WorldEvent): boolean {
    if (this.app.client.role === "player" && this.isEchoOfJoining(event)) return false;
    if (FOR_EVERYONE.has(event.event)) return true;
    const selected = this.app.selection.known?.name;
    const isSelected = selected !== undefined && (event.actor ?? event.entity) === selected;
    return this.app.client.role === "host" && isSelected && event.event !== "choices";
  }

  private lineView(line: WorldEvent): HTMLElement {
    const time = this.app.client.role === "host" && element("time", {}, clockTime(line.tick));
    return element("p", `line-${line.event}`, time, ...eventLine(line));
  }

  private replace(lines: WorldEvent[]): void {
    this.lines = lines.slice(-MOST_LINES);
    this.log.replaceChildren(...this.lines.map((line) => this.lineView(line)));
  }

  private add(line: WorldEvent): void {
    this.log.append(this.lineView(line));
    if (this.lines.push(line) > MOST_LINES) {
      this.lines.shift();
      this.log.firstChild?.remove();
    }
    this.saveSoon();
  }
}
