// The side panel: the selected entity, else the player's own, else a list to choose from.
import type { Entity } from "troupe-client";
import type { App } from "../app.js";
import { button, type Child, element, fill } from "../dom.js";
import { iconButton } from "../icons.js";
import { clockTime, paced } from "../pace.js";
import { phrase } from "../phrases.js";
import { directory } from "./directory.js";
import { fieldSections } from "./fields.js";
import { mind } from "./mind.js";
import { moodCharts } from "./mood-chart.js";
import { deedSections } from "./rumour.js";
import { Trails } from "./trails.js";

/** A part of the side panel. It draws itself anew after every change, and `fill` keeps what the reader has done to it. */
interface Panel {
  /** The least time between two drawings. */
  pauseMs: number;
  isForHost?: boolean;
  draw(app: App, entity: Entity, trails: Trails): Child[] | Promise<Child[]>;
}

const QUICK_MS = 150;

/** From top to bottom. */
const PANELS: Panel[] = [
  { pauseMs: 400, isForHost: true, draw: deedSections },
  { pauseMs: 400, isForHost: true, draw: mind },
  { pauseMs: QUICK_MS, draw: fieldSections },
  { pauseMs: 1000, isForHost: true, draw: moodCharts },
];

function shownEntity(app: App): Entity | undefined {
  return app.selection.known ? app.selected : app.client.mirror.you;
}

function panelView(app: App, panel: Panel): HTMLElement {
  const view = element("div");
  let shownId: number | undefined;
  const draw: () => void = paced(panel.pauseMs, async () => {
    const entity = shownEntity(app);
    const { role, connection } = app.client;
    if (!entity || (panel.isForHost && (role !== "host" || connection !== "connected"))) return;
    const children = await panel.draw(app, entity, trails);
    // While something is being pressed, nothing may slide out from under the pointer.
    if (view.parentElement?.matches(":active")) draw();
    else if (entity.id === shownId) fill(view, ...children);
  });
  let trails = new Trails(app.client, draw);
  app.onChange(() => {
    if (shownEntity(app)?.id !== shownId) {
      fill(view);
      trails = new Trails(app.client, draw);
    }
    shownId = shownEntity(app)?.id;
    if (shownId) draw();
  });
  return view;
}

function heading(app: App, entity: Entity): HTMLElement {
  const { mirror, role } = app.client;
  const sort =
    role === "host" ? `${entity.name} · ${mirror.schema.kinds[entity.kind]?.name}` : mirror.kindLabel(entity);
  const close = iconButton("close", phrase("Close"), () => app.select(undefined));
  close.classList.toggle("on-phone", !app.selection.known);
  return element(
    "div",
    "heading",
    element("h2", {}, mirror.title(entity)),
    element("span", "muted", sort),
    close,
  );
}

/** Why the selected entity is not there. */
function absence({ client, selection, run }: App): HTMLElement {
  const { removedAt } = selection;
  const { role, status, mirror } = client;
  const wasRemoved = removedAt !== undefined && removedAt <= mirror.tick;
  if (role !== "host" || status.view)
    return element(
      "p",
      "notice",
      wasRemoved ? phrase("It is gone.") : phrase("You cannot see that from here."),
    );
  if (!wasRemoved) return element("p", "notice", "It does not exist at this tick.");
  const goBack = () => Promise.all([run("pause"), run(`seek ${removedAt - 1}`)]);
  return element(
    "p",
    "notice",
    `It was removed at ${clockTime(removedAt)}, tick ${removedAt}. `,
    status.mode === "replay" && button("Go to just before", goBack),
  );
}

export function inspector(app: App): HTMLElement {
  const top = element("div", "top");
  const list = directory(app);
  const view = element(
    "aside",
    { className: "inspector", ariaLabel: phrase("Inspector") },
    list,
    top,
    ...PANELS.map((panel) => panelView(app, panel)),
  );
  app.onChange(() => {
    const shown = shownEntity(app);
    const entity = shown ?? app.selection.known;
    list.hidden = !!entity;
    fill(top, entity && heading(app, entity), entity && !shown && absence(app));
  });
  return view;
}
