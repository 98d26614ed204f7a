// A button for each thing that the server says can be done.
import type { App } from "../app.js";
import { button, element, fill } from "../dom.js";
import { iconButton } from "../icons.js";
import { paced } from "../pace.js";
import { phrase } from "../phrases.js";
import { COMPASS } from "../stage/sight.js";

const SUGGEST_MS = 200;
/** For how long after the row was last touched its buttons keep their places. */
const STILL_MS = 2500;
const WITH_OWN_BUTTON = [...COMPASS, "look", "inventory", "journal", "stop", "next"];
const ALWAYS_THERE = ["wait", "help"];

function isAmong(english: string[], command: string): boolean {
  return english.some((each) => phrase(each) === command);
}

/** A tap on the thing offers that. */
function isExamining(command: string): boolean {
  const pattern = phrase("examine", "$what");
  const [start = "", end = ""] = pattern.includes("$what") ? pattern.split("$what") : [`${pattern} `];
  return command.startsWith(start) && command.endsWith(end);
}

export class Suggestions {
  readonly view = element("div", "suggestions");
  /** It shows for a player who remembers deeds. */
  readonly journal = iconButton("book", phrase("journal"), () => this.app.give(phrase("journal")));
  private possible: string[] = [];
  /** In the order in which they came, with those that are no longer possible but keep their places. */
  private placed: string[] = [];
  private typed = "";
  private tapped = "";
  private stillness?: ReturnType<typeof setTimeout>;

  constructor(private readonly app: App) {
    const { client } = app;
    this.journal.hidden = true;
    this.view.onpointermove = this.view.onpointerdown = () => this.holdStill();
    app.onChange(
      paced(SUGGEST_MS, async () => {
        if (client.role !== "player" || client.connection !== "connected") return;
        this.possible = (await client.ask<string[]>("suggest")).filter((command) => !/^\d+$/.test(command));
        this.journal.hidden = !this.possible.includes(phrase("journal"));
        this.show();
      }),
    );
  }

  /** The commands that begin with what has been typed. */
  get matches(): string[] {
    return this.possible.filter((command) => command.toLowerCase().startsWith(this.typed));
  }

  filter(typed: string): void {
    this.typed = typed.trimStart().toLowerCase();
    this.show();
  }

  private holdStill(): void {
    clearTimeout(this.stillness);
    this.stillness = setTimeout(() => {
      this.stillness = undefined;
      this.tapped = "";
      this.show();
    }, STILL_MS);
  }

  /** Nothing moves under a thumb, unless what it last tapped has gone, as after leaving a room. */
  private place(): void {
    const isStill = this.stillness !== undefined && (!this.tapped || this.possible.includes(this.tapped));
    const kept = isStill ? this.placed : this.placed.filter((command) => this.possible.includes(command));
    const deeds = this.possible.filter((each) => !isAmong(WITH_OWN_BUTTON, each) && !isExamining(each));
    this.placed = [...new Set([...kept, ...deeds])];
    if (isStill) return;
    this.tapped = "";
    this.placed.sort((a, b) => Number(isAmong(ALWAYS_THERE, a)) - Number(isAmong(ALWAYS_THERE, b)));
  }

  private show(): void {
    this.place();
    const buttons = (this.typed ? this.matches : this.placed).map((command) => {
      const made = button(command, () => {
        this.tapped = command;
        this.app.give(command);
      });
      made.disabled = !this.possible.includes(command);
      return made;
    });
    fill(this.view, ...buttons);
  }
}
