import type { App } from "../app.js";
import { button, element, fill, firstOf, form } from "../dom.js";
import { paced } from "../pace.js";
import type { Story } from "./story.js";

const SUGGEST_MS = 200;
const MOST_BUTTONS = 12;
const ARROWS: Record<string, string> = {
  ArrowUp: "north",
  ArrowDown: "south",
  ArrowLeft: "west",
  ArrowRight: "east",
};

/** Typing, and buttons for the choices on offer and for what the server says can be done. */
export class CommandLine {
  private readonly input = element("input", {
    ariaLabel: "Command",
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: false,
  });
  private readonly choices = element("div", "choices");
  private readonly buttons = element("div", "suggestions");
  readonly view = element(
    "div",
    "command-line",
    this.choices,
    this.buttons,
    form("prompt", () => this.submit(), this.input, element("button", "primary", "Send")),
  );
  private readonly history: string[] = [];
  private recalled = 0;
  private suggestions: string[] = [];
  private walking = false;

  constructor(
    private readonly app: App,
    private readonly story: Story,
  ) {
    const { client } = app;
    this.input.placeholder =
      client.role === "host" ? "set EFFECT, play DIALOGUE ENTITY, view NAME, …" : "What do you do?";
    this.input.oninput = () => this.showSuggestions();
    this.input.onkeydown = (event) => this.onKey(event);
    client.on("tick", (events) => {
      const offer = events.findLast(({ event }) => event === "choices");
      if (offer && client.role === "player") this.offer(offer.choices ?? []);
    });
    app.onChange(
      paced(SUGGEST_MS, async () => {
        this.view.hidden = client.role === "spectator";
        if (client.role !== "player" || client.connection !== "connected") return;
        this.suggestions = await client.ask<string[]>("suggest");
        this.showSuggestions();
      }),
    );
    client.on("snapshot", () => {
      if (client.role === "player" && matchMedia("(pointer: fine)").matches) this.input.focus();
    });
  }

  propose(command: string): void {
    this.input.value = command;
    this.input.focus();
  }

  private send(command: string): void {
    this.story.note(command, "typed");
    this.app.run(command);
  }

  private submit(): void {
    const command = this.input.value.trim();
    if (!command) return;
    this.recalled = this.history.push(command);
    this.input.value = "";
    this.showSuggestions();
    this.send(command);
  }

  private offer(choices: { text: string }[]): void {
    fill(
      this.choices,
      ...choices.map(({ text }, index) => button(`${index + 1}. ${text}`, () => this.send(`${index + 1}`))),
    );
  }

  private matches(): string[] {
    const typed = this.input.value.trimStart().toLowerCase();
    return this.suggestions.filter(
      (command) => !/^\d+$/.test(command) && command.toLowerCase().startsWith(typed),
    );
  }

  private showSuggestions(): void {
    fill(
      this.buttons,
      ...firstOf(this.matches(), MOST_BUTTONS, (command) => button(command, () => this.send(command))),
    );
  }

  // One step at a time, so that a key held down queues nothing.
  private walk(direction: string): void {
    if (this.walking) return;
    this.walking = true;
    this.app.client
      .command(direction)
      .catch(console.warn)
      .finally(() => (this.walking = false));
  }

  private onKey(event: KeyboardEvent): void {
    const direction = ARROWS[event.key];
    const completion = this.input.value && this.matches()[0];
    if (direction && !this.input.value && this.app.client.mirror.you?.fields.pos) {
      this.walk(direction);
    } else if (event.key === "ArrowUp" || event.key === "ArrowDown") {
      this.recalled = Math.max(
        0,
        Math.min(this.history.length, this.recalled + (event.key === "ArrowUp" ? -1 : 1)),
      );
      this.input.value = this.history[this.recalled] ?? "";
    } else if (event.key === "Tab" && !event.shiftKey && completion && completion !== this.input.value) {
      this.input.value = completion;
    } else {
      return;
    }
    event.preventDefault();
  }
}
