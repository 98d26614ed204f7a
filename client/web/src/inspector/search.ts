import type { WorldEvent } from "troupe-client";
import type { App } from "../app.js";
import { button, element, fill, form, select } from "../dom.js";
import { iconButton } from "../icons.js";
import { clockTime, paced } from "../pace.js";
import { eventLine } from "../panels/events.js";
import { type Found, search } from "../panels/recorded-story.js";

const EVENTS = [
  "say",
  "tell",
  "chat",
  "ack",
  "goal",
  "met",
  "stuck",
  "replan",
  "done",
  "fail",
  "rule",
  "spawn",
  "remove",
  "join",
  "leave",
  "warning",
];
const PAGE = 100;
const LONGEST_TEXT = 200;
const TYPING_MS = 300;

interface Query {
  text?: string;
  event?: string;
  actor?: string;
}

/** Searches the recording by text and type. The results take the story's place, so the side panel stays in view. */
export class EventSearch {
  private readonly text = element("input", {
    type: "search",
    placeholder: "Search events",
    ariaLabel: "Search events",
    maxLength: LONGEST_TEXT,
  });
  readonly type = select(
    "Type of event",
    [["", "All events"], ...EVENTS.map((name): [string, string] => [name, name])],
    () => this.begin(this.query?.actor),
  );
  readonly form = form("search", () => this.begin(), this.text, this.type);
  private readonly heading = element("div", "heading");
  private readonly list = element("div", { role: "list" });
  readonly results = element("section", { className: "results", hidden: true }, this.heading, this.list);
  /** The latest. Answers to any other come too late. */
  private query?: Query;
  /** Whether the text has changed since the results were last opened or closed. */
  private isEdited = false;

  constructor(private readonly app: App) {
    addEventListener("keydown", ({ key }) => key === "Escape" && this.close(), { signal: app.signal });
    app.onChange(() => this.showHeading());
    const followSoon = paced(TYPING_MS, () => this.followTyping());
    this.text.oninput = () => {
      this.isEdited = true;
      followSoon();
    };
  }

  private followTyping(): void {
    if (!this.isEdited) return;
    if (this.text.value.trim() || this.query?.event) this.begin(this.query?.actor);
    else this.close();
  }

  private close(): void {
    this.isEdited = false;
    this.query = undefined;
    this.results.hidden = true;
  }

  private begin(actor?: string): void {
    this.isEdited = false;
    this.query = { text: this.text.value.trim() || undefined, event: this.type.value || undefined, actor };
    this.list.replaceChildren();
    this.results.hidden = false;
    this.showHeading();
    void this.addPage(this.query);
  }

  private showHeading(): void {
    if (!this.query) return;
    const { actor } = this.query;
    const selected = this.app.selection.known?.name;
    fill(
      this.heading,
      element("h3", {}, actor ? `Events of ${actor}` : "Events of everyone"),
      actor && button("Everyone", () => this.begin()),
      selected !== undefined && selected !== actor && button(`Only ${selected}`, () => this.begin(selected)),
      iconButton("close", "Close results", () => this.close()),
    );
  }

  private async goTo(event: WorldEvent): Promise<void> {
    const { app } = this;
    if (app.client.status.mode === "replay")
      await Promise.all([app.run("pause"), app.run(`seek ${event.tick}`)]);
    const actor = [...app.client.mirror.entities.values()].find(({ name }) => name === event.actor);
    if (actor) app.select(actor.id);
  }

  private resultView(event: WorldEvent): HTMLElement {
    return element(
      "button",
      { type: "button", onclick: () => this.goTo(event), role: "listitem" },
      element("time", {}, clockTime(event.tick)),
      ...eventLine(event),
      event.event === "say" && element("span", "muted", ` ${event.dialogue}`),
    );
  }

  /** One answer covers only so much of a long recording, and may find nothing there. */
  private async findSome(query: Query, from?: number): Promise<Found> {
    for (;;) {
      const found = await search(this.app.client, { ...query, from, limit: PAGE });
      if (found.events.length || typeof found.next !== "number" || query !== this.query) return found;
      from = found.next;
    }
  }

  private async addPage(query: Query, from?: number): Promise<void> {
    const foot = element("p", "muted", "Searching…");
    this.list.append(foot);
    try {
      const { events, next } = await this.findSome(query, from);
      if (query !== this.query) return;
      const isFirst = this.list.firstChild === foot;
      foot.before(...events.map((event) => this.resultView(event)));
      const more = button("More…", () => {
        foot.remove();
        void this.addPage(query, next ?? undefined);
      });
      foot.replaceChildren(
        typeof next === "number" ? more : isFirst && !events.length ? "Nothing found." : "",
      );
    } catch (error) {
      Object.assign(foot, { className: "refusal", textContent: (error as Error).message });
    }
  }
}
