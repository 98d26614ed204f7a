import type { App } from "../app.js";
import { element, form } from "../dom.js";
import { type Icon, iconButton } from "../icons.js";
import { phrase } from "../phrases.js";
import type { Choices } from "./choices.js";
import type { Speech } from "./speech.js";
import type { Story } from "./story.js";
import { Suggestions } from "./suggestions.js";

const MOST_ECHOED = 300;
/** The host's commands that a tick carries out. The others are about time, and about the connections. */
const FOR_A_TICK = /^(set|play|done|fail|expect)\b/i;
const VIEW = /^view(?:\s+|$)/i;
const STANDING: [Icon, string][] = [
  ["eye", "look"],
  ["bag", "inventory"],
  ["stop", "stop"],
];

/** Whether keys that are pressed there mean something to the element itself. */
export function takesKeys(target: EventTarget | null): target is HTMLInputElement | HTMLSelectElement {
  return target instanceof HTMLInputElement || target instanceof HTMLSelectElement;
}

/** Typing, with buttons that spare it. */
export class CommandLine {
  private readonly input = element("input", {
    className: "command",
    ariaLabel: phrase("Command"),
    autocomplete: "off",
    autocapitalize: "off",
    enterKeyHint: "send",
    spellcheck: false,
  });
  readonly view = element("div", "command-line");
  private readonly suggestions: Suggestions;
  private readonly history: string[] = [];
  private recalled = 0;

  constructor(
    private readonly app: App,
    private readonly story: Story,
    private readonly speech: Speech,
    private readonly choices: Choices,
  ) {
    const { client } = app;
    const isPlayer = client.role === "player";
    const standing: HTMLElement[] = STANDING.map(([icon, english]) =>
      iconButton(icon, phrase(english), () => this.give(phrase(english))),
    );
    const send = Object.assign(iconButton("send", phrase("Send")), { type: "submit" });
    this.suggestions = new Suggestions(app);
    this.suggestions.journal.addEventListener("click", () => story.view.classList.add("tall"));
    standing.splice(-1, 0, this.suggestions.journal);
    this.view.append(
      this.suggestions.view,
      form("prompt", () => this.submit(), ...(isPlayer ? standing : []), this.input, speech.nextButton, send),
    );
    this.input.placeholder = isPlayer
      ? phrase("What do you do?")
      : "set EFFECT, play DIALOGUE ENTITY, view NAME, …";
    this.input.oninput = () => this.suggestions.filter(this.input.value);
    this.input.onkeydown = (event) => this.onKey(event);
    addEventListener("keydown", (event) => this.catchTyping(event), { signal: app.signal });
    // A button that kept the focus after a click would be pressed again by the next space or Enter.
    addEventListener(
      "mousedown",
      (event) =>
        (event.target as Element).closest(".command-line button, .stage button") && event.preventDefault(),
      { signal: app.signal },
    );
    client.on("snapshot", () => {
      const isFree = document.activeElement === document.body;
      if (client.role === "player" && isFree && matchMedia("(pointer: fine)").matches) this.input.focus();
    });
  }

  propose(command: string): void {
    this.type(command);
    this.input.focus();
  }

  give(command: string, label = command): void {
    this.story.note("typed", {
      text: label.length > MOST_ECHOED ? `${label.slice(0, MOST_ECHOED)}…` : label,
    });
    const isHost = this.app.client.role === "host";
    if (isHost && FOR_A_TICK.test(command)) void this.changeWorld(command);
    else if (isHost && VIEW.test(command)) void this.changeView(command.replace(VIEW, ""));
    else void this.app.run(command);
  }

  private async changeView(name: string): Promise<void> {
    const { app } = this;
    const believer = (await app.run(app.viewing.view(name))) && app.viewing.outlook?.mirror.you;
    if (believer) app.select(believer.id);
  }

  /** Only a tick changes the world, so while that is paused, one is run for the command. */
  private async changeWorld(command: string): Promise<void> {
    const { status } = this.app.client;
    const steps = status.paused && status.mode === "live";
    const sent = this.app.client.command(command);
    if (steps) void this.app.run("step");
    if (await this.app.run(sent))
      this.story.note("result", {
        text: `Done at tick ${(await sent).tick}${steps ? ", one step on" : ""}.`,
      });
  }

  private type(text: string): void {
    this.input.value = text;
    this.suggestions.filter(text);
  }

  private submit(): void {
    const command = this.input.value.trim();
    if (command) this.recalled = this.history.push(command);
    this.type("");
    if (!command || (command === phrase("next") && !this.speech.nextButton.hidden)) this.speech.skip();
    else if (!this.choices.pick(command)) this.give(command);
  }

  /** Typing goes to the command line from anywhere. A space or Enter stays with a button that has the focus. */
  private catchTyping({ key, ctrlKey, metaKey, target }: KeyboardEvent): void {
    const isTyping = key.length === 1 ? key !== " " : key === "Enter" && target === document.body;
    if (isTyping && !ctrlKey && !metaKey && !takesKeys(target)) this.input.focus();
  }

  private onKey(event: KeyboardEvent): void {
    const completion = this.input.value && this.suggestions.matches[0];
    if (event.defaultPrevented) return; // it was a step on the map
    if (event.key === "ArrowUp" || event.key === "ArrowDown") {
      const wanted = this.recalled + (event.key === "ArrowUp" ? -1 : 1);
      this.recalled = Math.max(0, Math.min(this.history.length, wanted));
      this.type(this.history[this.recalled] ?? "");
    } else if (event.key === "Tab" && !event.shiftKey && completion && completion !== this.input.value) {
      this.type(completion);
    } else {
      return;
    }
    event.preventDefault();
  }
}
