// The choices on offer, under the line that they answer.
import type { Choice, WorldEvent } from "troupe-client";
import type { App } from "../app.js";
import { element, fill, keyed } from "../dom.js";
import { phrase } from "../phrases.js";
import { emphasised, eventLine } from "./events.js";
import type { Story } from "./story.js";

export interface Choices {
  view: HTMLElement;
  /** Whom they answer, while there are any. */
  readonly speakerId: number | undefined;
  /** Picks the choice with this number. False if there is none. */
  pick(typed: string): boolean;
}

export function choices(app: App, story: Story): Choices {
  const { client } = app;
  const view = element("div", "dialogue");
  let offered: WorldEvent | undefined;

  const choose = (choice: Choice) => {
    story.note("typed", { text: choice.text, markup: choice.markup });
    void app.run(client.choose(offered?.dialogue, choice.name));
  };
  const choiceView = (choice: Choice) => {
    const properties = { type: "button", onclick: () => choose(choice) } as const;
    const number = element("span", "number", `${choice.number}. `);
    return keyed(choice.name, element("button", properties, number, ...emphasised(choice)));
  };
  const unavailableView = (choice: Choice) =>
    element("button", { disabled: true, title: phrase("not possible now") }, ...emphasised(choice));
  const offer = (event: WorldEvent | undefined) => {
    offered = event;
    if (!event?.choices?.length) return fill(view);
    const question = story.questionOf(event);
    fill(
      view,
      question && element("p", "question", ...eventLine(question)),
      element(
        "div",
        "choices",
        ...event.choices.map(choiceView),
        ...(event.unavailable ?? []).map(unavailableView),
      ),
    );
  };
  client.on("tick", (events) => {
    const latest = events.findLast(({ event }) => event === "choices");
    if (latest && client.role === "player") offer(latest);
  });
  // Those that are still open are offered again.
  client.on("connection", (connection) => connection === "connected" && offer(undefined));
  return {
    view,
    get speakerId() {
      return offered?.choices?.length ? (offered.actor_id ?? 0) : undefined;
    },
    pick(typed) {
      const choice = offered?.choices?.find(({ number }) => `${number}` === typed);
      if (choice) choose(choice);
      return !!choice;
    },
  };
}
