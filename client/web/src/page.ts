// Lays the parts of a session's page out, and ties them to one another.
import type { Client } from "troupe-client";
import type { App } from "./app.js";
import { element } from "./dom.js";
import { inspector } from "./inspector/inspector.js";
import { timeline } from "./inspector/timeline.js";
import { CommandLine } from "./panels/command-line.js";
import { header } from "./panels/header.js";
import { Speech } from "./panels/speech.js";
import { Story } from "./panels/story.js";
import { stage } from "./stage/stage.js";

export function sessionPage(client: Client): HTMLElement {
  const listeners: (() => void)[] = [];
  // Before the first snapshot there is nothing to show, and the parts that pace themselves would then be late for it.
  const changed = () => {
    if (client.mirror.entities.size) listeners.forEach((listener) => listener());
  };
  let selectedId: number | undefined;
  const app: App = {
    client,
    get selected() {
      return client.mirror.entities.get(selectedId ?? 0);
    },
    select(id) {
      selectedId = id;
      changed();
    },
    run(command) {
      const settle = (error?: string) => {
        if (error) story.note("refusal", error);
        changed();
      };
      (typeof command === "string" ? client.command(command) : command).then(
        (ack) => settle(ack.error),
        (error: Error) => settle(error.message),
      );
    },
    propose: (command) => commandLine.propose(command),
    onChange: (listener) => listeners.push(listener),
  };
  for (const name of ["snapshot", "tick", "status", "connection"] as const) client.on(name, changed);

  const story = new Story(app);
  const speech = new Speech(app);
  const commandLine = new CommandLine(app, story, speech);
  return element(
    "div",
    `session ${client.role}`,
    header(app, speech),
    stage(app, speech.subtitle),
    element("section", "talk", story.view, commandLine.view),
    inspector(app),
    client.role === "host" && timeline(app),
  );
}
