import type { Choice, WorldEvent } from "troupe-client";
import type { App } from "../app.js";
import { button, element, fill, firstOf, form } from "../dom.js";
import { paced } from "../pace.js";
import { emphasised } from "./events.js";
import type { Speech } from "./speech.js";
import type { Story } from "./story.js";
import { phrase } from "../phrases.js";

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
    ariaLabel: phrase("Command"),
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
    form("prompt", () => this.submit(), this.input, element("button", "primary", phrase("Send"))),
  );
  private readonly history: string[] = [];
  private recalled = 0;
  private suggestions: string[] = [];
  private offered?: WorldEvent;
  private walking = false;

  constructor(
    private readonly app: App,
    private readonly story: Story,
    private readonly speech: Speech,
  ) {
    const { client } = app;
    this.input.after(speech.nextButton);
    this.input.placeholder =
      client.role === "host" ? "set EFFECT, play DIALOGUE ENTITY, view NAME, …" : phrase("What do you do?");
    this.input.oninput = () => this.showSuggestions();
    this.input.onkeydown = (event) => this.onKey(event);
    client.on("tick", (events) => {
      const offer = events.findLast(({ event }) => event === "choices");
      if (offer && client.role === "player") this.offer(offer);
    });
    // Those that are still open are offered again.
    client.on("connection", (connection) => connection === "connected" && this.offer(undefined));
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
    const choice = this.offered?.choices?.find(({ number }) => `${number}` === command);
    if (choice) return this.choose(choice);
    if (command === phrase("next") && !this.speech.nextButton.hidden) return this.speech.skip();
    this.story.note("typed", command);
    this.app.run(command);
  }

  private submit(): void {
    const command = this.input.value.trim();
    if (!command) return this.speech.skip();
    this.recalled = this.history.push(command);
    this.input.value = "";
    this.showSuggestions();
    this.send(command);
  }

  private choose(choice: Choice): void {
    this.story.note("typed", ...emphasised(choice));
    this.app.run(this.app.client.choose(this.offered?.dialogue, choice.name));
  }

  private offer(event: WorldEvent | undefined): void {
    this.offered = event;
    const { choices = [], unavailable = [] } = event?.choices?.length ? event : {};
    this.choices.replaceChildren(
      ...choices.map((choice) =>
        element(
          "button",
          { type: "button", onclick: () => this.choose(choice) },
          `${choice.number}. `,
          ...emphasised(choice),
        ),
      ),
      ...unavailable.map((choice) =>
        element(
          "button",
          { type: "button", disabled: true, title: phrase("not possible now") },
          ...emphasised(choice),
        ),
      ),
    );
  }

  private matches(): string[] {
    const typed = this.input.value.trimStart().toLowerCase();
    return this.suggestions.filter(
      (command) =>
        !/^\d+$/.test(command) && command !== phrase("next") && command.toLowerCase().startsWith(typed),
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
