import type { Entity } from "troupe-client";
import type { App } from "../app.js";
import { button, element } from "../dom.js";
import { phrase } from "../phrases.js";
import type { Point } from "../stage/camera.js";
import { tileOf } from "../stage/sight.js";
import type { Walking } from "./walking.js";

const GAP = 16;

interface Offer {
  label: string;
  command: string;
  /** It takes the player into the thing. */
  moves: boolean;
}

/** What cannot be done now, and what typing it would answer. */
interface Refused {
  label: string;
  refusal: string;
}

function refusedView({ label, refusal }: Refused): HTMLElement {
  return element("button", { className: "refused", disabled: true }, label, element("small", {}, refusal));
}

/** What a player can do with the thing that they have tapped. It is asked once, so no button moves. */
export class ThingMenu {
  readonly view = element("div", { className: "menu", role: "group", hidden: true });
  private thing?: Entity;

  constructor(
    private readonly app: App,
    private readonly walking: Walking,
  ) {
    const { signal } = app;
    addEventListener("keydown", ({ key }) => key === "Escape" && this.close(), { signal });
    app.onChange(() => this.thing && !app.client.mirror.entities.has(this.thing.id) && this.close());
  }

  /** Returns whether it was open. */
  close(): boolean {
    const wasOpen = !this.view.hidden;
    this.thing = undefined;
    this.view.hidden = true;
    return wasOpen;
  }

  /** `point` is on the stage. If all that can be done is to go there, that is done at once. */
  async open(thing: Entity, point: Point): Promise<void> {
    const { client } = this.app;
    this.thing = thing;
    const answer = await client.ask<(Offer | Refused)[]>("offers", { entity: thing.id });
    if (this.thing !== thing) return;
    const offers = answer.filter((each) => "command" in each);
    const [first] = offers;
    if (first?.moves && offers.length === 1) return this.app.give(first.command, first.label);
    const tile = this.walking.isOnMap && thing !== client.mirror.you && tileOf(client.mirror, thing);
    const item = (label: string, act: () => unknown, className = "") =>
      button(label, () => this.close() && act(), className);
    this.view.replaceChildren(
      element("h2", {}, client.mirror.title(thing)),
      ...offers.map(({ label, command }) => item(label, () => this.app.give(command, label))),
      ...answer.filter((each) => "refusal" in each).map(refusedView),
      ...(tile ? [item(phrase("Walk here"), () => this.walking.goTo(tile), "plain")] : []),
      item(phrase("Details"), () => this.app.select(thing.id), "plain"),
    );
    this.view.hidden = false;
    this.placeBeside(point);
  }

  private placeBeside({ x, y }: Point): void {
    const { offsetWidth: width, offsetHeight: height, style } = this.view;
    const stage = this.view.parentElement as HTMLElement;
    const within = (start: number, room: number) => `${Math.max(Math.min(start, room - GAP / 2), GAP / 2)}px`;
    const fitsRight = x + width + 2 * GAP < stage.clientWidth;
    style.left = within(fitsRight ? x + GAP * 1.5 : x - GAP * 1.5 - width, stage.clientWidth - width);
    style.top = within(y - height / 3, stage.clientHeight - height);
  }
}
