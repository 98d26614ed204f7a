import type { WorldEvent } from "troupe-client";
import type { App } from "../app.js";
import { button, element, form, select } from "../dom.js";
import { clockTime } from "../pace.js";
import { eventLine } from "../panels/events.js";

const EVENTS = [
  "say",
  "tell",
  "chat",
  "ack",
  "goal",
  "met",
  "stuck",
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

/** Searches the recording by text and type, among the selected actor's events if there is one. */
export function eventSearch(app: App, onFilter: (event: string) => void): HTMLElement {
  const { client } = app;
  const text = element("input", { type: "search", placeholder: "Search events", ariaLabel: "Search events" });
  const type = select(
    "Type of event",
    [["", "All events"], ...EVENTS.map((name): [string, string] => [name, name])],
    (event) => {
      onFilter(event);
      void search();
    },
  );
  const list = element("div", { role: "list" });
  const title = element("h3");
  const results = element(
    "div",
    { className: "results", hidden: true },
    element(
      "div",
      "heading",
      title,
      button("×", () => (results.hidden = true), "close"),
    ),
    list,
  );

  const resultView = (event: WorldEvent) => {
    const jump = () => {
      if (client.status.mode === "replay") app.run(`seek ${event.tick}`);
      const actor = [...client.mirror.entities.values()].find(({ name }) => name === event.actor);
      if (actor) app.select(actor.id);
    };
    return element(
      "button",
      { type: "button", onclick: jump, role: "listitem" },
      element("span", "muted", clockTime(event.tick)),
      " ",
      ...eventLine(event),
    );
  };
  const addPage = async (query: object, from?: number) => {
    try {
      const { events, next } = await client.ask<{ events: WorldEvent[]; next?: number | null }>("search", {
        ...query,
        from,
        limit: PAGE,
      });
      list.append(...events.map(resultView));
      const more = button("More…", () => {
        more.remove();
        void addPage(query, next ?? undefined);
      });
      if (typeof next === "number") list.append(more);
      else if (!list.childElementCount) list.append("Nothing found.");
    } catch (error) {
      list.append(element("p", "refusal", (error as Error).message));
    }
  };
  const search = () => {
    const actor = app.selected?.name;
    title.textContent = actor ? `Events of ${actor}` : "Events";
    list.replaceChildren();
    results.hidden = false;
    return addPage({ text: text.value || undefined, event: type.value || undefined, actor });
  };
  return form("search", search, text, type, results);
}
