// Lays the parts of a session's page out, and ties them to one another.
import type { Client } from "troupe-client";
import type { App } from "./app.js";
import { element } from "./dom.js";
import { inspector } from "./inspector/inspector.js";
import { fileProblems } from "./inspector/problems.js";
import { EventSearch } from "./inspector/search.js";
import { timeline } from "./inspector/timeline.js";
import { viewBar } from "./inspector/view-bar.js";
import { Viewing } from "./minds/viewing.js";
import { choices } from "./panels/choices.js";
import { CommandLine } from "./panels/command-line.js";
import { banner, header } from "./panels/header.js";
import { Speech } from "./panels/speech.js";
import { Story } from "./panels/story.js";
import { ThingMenu } from "./panels/thing-menu.js";
import { Walking } from "./panels/walking.js";
import { phrase } from "./phrases.js";
import { Selection } from "./selection.js";
import { stage } from "./stage/stage.js";

/** `name` is the player's, or "". */
export function sessionPage(client: Client, name: string): HTMLElement {
  const page = element("div", "session");
  const listeners: (() => void)[] = [];
  const leaving = new AbortController();
  const changed = () => {
    Object.assign(page.dataset, { role: client.role, stage: client.mirror.schema.map ? "map" : "rooms" });
    // Before the first snapshot there is nothing to show, and the parts that pace themselves would then be late for it.
    if (client.mirror.entities.size) listeners.forEach((listener) => listener());
  };
  const app: App = {
    client,
    selection: new Selection(client),
    viewing: new Viewing(client, changed),
    signal: leaving.signal,
    get selected() {
      return app.selection.entity;
    },
    select(id) {
      app.selection.select(id);
      page.classList.toggle("with-details", id !== undefined);
      changed();
    },
    async run(command) {
      const sent = typeof command === "string" ? client.command(command) : command;
      const error = await sent.then(
        (ack) => ack.error,
        ({ message }: Error) => phrase(message),
      );
      if (error) story.note("refusal", { text: error });
      changed();
      return !error;
    },
    give: (command, label) => commandLine.give(command, label),
    propose: (command) => commandLine.propose(command),
    onChange: (listener) => listeners.push(listener),
  };
  for (const name of ["snapshot", "tick", "status", "connection"] as const) client.on(name, changed);
  client.on("connection", (connection) => connection === "closed" && leaving.abort());

  const story = new Story(app, name);
  const speech = new Speech(app);
  const offer = choices(app, story);
  const commandLine = new CommandLine(app, story, speech, offer);
  const walking = new Walking(app);
  const overlay = element("div", "overlay", banner(app), speech.view, offer.view, walking.pad);
  page.append(
    header(app, speech, () => page.classList.toggle("with-details")),
    stage(app, { overlay, speech, walking, menu: new ThingMenu(app, walking) }),
    story.view,
    commandLine.view,
    inspector(app),
  );
  if (client.role === "host") {
    const search = new EventSearch(app);
    page.append(fileProblems(app), viewBar(app), search.results, timeline(app, search));
  }
  changed();
  return page;
}
