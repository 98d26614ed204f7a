import type { WorldEvent } from "troupe-client";
import type { App } from "../app.js";
import { type Child, element } from "../dom.js";
import { eventLine } from "./events.js";

const MOST_LINES = 300;
const MOST_LINES_A_TICK = 40;
const FOR_EVERYONE = new Set(["say", "tell", "chat", "join", "leave", "warning"]);

/** What has been said and told; for the host, also all that the selected actor does. */
export class Story {
  // The box lays its one child out from the bottom, which keeps it scrolled to the end unless the reader scrolls away.
  private readonly lines = element("div", { role: "log", ariaLabel: "Story" });
  readonly view = element("div", "story", this.lines);
  private lastTick = 0;
  private roomId?: number;

  constructor(private readonly app: App) {
    const { client } = app;
    client.on("tick", (events) => {
      this.lastTick = client.mirror.tick;
      const shown = events.filter((event) => this.shows(event));
      if (shown.length > MOST_LINES_A_TICK)
        this.note(`${shown.length - MOST_LINES_A_TICK} lines are left out.`, "warning");
      for (const event of shown.slice(-MOST_LINES_A_TICK)) this.add(event.event, eventLine(event));
    });
    client.on("tick", () => this.describeNewRoom());
    client.on("snapshot", () => {
      if (client.status.mode === "replay" && client.mirror.tick !== this.lastTick)
        this.lines.replaceChildren();
      this.describeNewRoom();
    });
  }

  note(text: string, className: string): void {
    this.add(className, [text]);
  }

  private describeNewRoom(): void {
    const { mirror } = this.app.client;
    const room = mirror.you && mirror.holder(mirror.you);
    if (room && room.id !== this.roomId)
      this.add("room", [
        element("b", {}, mirror.title(room)),
        " ",
        room.fields.description as string | undefined,
      ]);
    this.roomId = room?.id;
  }

  private shows(event: WorldEvent): boolean {
    const isSelected = event.actor_id !== undefined && event.actor_id === this.app.selected?.id;
    return (
      FOR_EVERYONE.has(event.event) ||
      (this.app.client.role === "host" && isSelected && event.event !== "choices")
    );
  }

  private add(className: string, line: Child[]): void {
    this.lines.append(element("p", `line-${className}`, ...line));
    if (this.lines.childElementCount > MOST_LINES) this.lines.firstChild?.remove();
  }
}
