// The side panel: the selected entity, else the player's own, else a list to choose from.
import type { Entity } from "troupe-client";
import type { App } from "../app.js";
import { button, element, fill, firstOf } from "../dom.js";
import { paced } from "../pace.js";
import { entityLink, fieldSections } from "./fields.js";
import { moodCharts } from "./mood-chart.js";
import { mind } from "./mind.js";

const FIELDS_MS = 150;
const MIND_MS = 500;
const MOST_LISTED = 40;

function directory(app: App, query: string): HTMLElement {
  const { mirror } = app.client;
  const found: Entity[] = [];
  for (const entity of mirror.entities.values()) {
    const matches = query
      ? `${entity.name} ${mirror.title(entity)}`.toLowerCase().includes(query)
      : entity.fields.at || entity.fields.pos;
    if (matches && entity.inSight) found.push(entity);
  }
  return element("div", "directory", ...firstOf(found, MOST_LISTED, (entity) => entityLink(app, entity)));
}

function heading(app: App, entity: Entity): HTMLElement {
  const { mirror } = app.client;
  const kind = mirror.schema.kinds[entity.kind]?.name;
  const close =
    app.selected &&
    Object.assign(
      button("×", () => app.select(undefined), "close"),
      { ariaLabel: "Close" },
    );
  return element(
    "div",
    "heading",
    element("h2", {}, mirror.title(entity)),
    element("span", "muted", `${entity.name} · ${kind}`),
    close,
  );
}

export function inspector(app: App): HTMLElement {
  const { client } = app;
  const search = element("input", {
    type: "search",
    placeholder: "Find someone or something",
    ariaLabel: "Find",
  });
  const [top, thoughts, charts, fields] = [element("div"), element("div"), element("div"), element("div")];
  const shown = () => app.selected ?? client.mirror.you;
  let explained: number | undefined;

  const showFields = paced(FIELDS_MS, () => {
    const entity = shown();
    search.hidden = !!entity;
    fill(top, entity && heading(app, entity));
    fill(fields, ...(entity ? fieldSections(app, entity) : [directory(app, search.value.toLowerCase())]));
    if (entity?.id !== explained) [thoughts, charts].forEach((part) => fill(part));
  });
  const showMind = paced(MIND_MS, async () => {
    const entity = shown();
    if (!entity || client.role !== "host" || client.connection !== "connected") return;
    const [sections, drawn] = await Promise.all([mind(app, entity, thoughts), moodCharts(client, entity)]);
    if (entity.id !== shown()?.id) return;
    explained = entity.id;
    fill(thoughts, ...sections);
    fill(charts, ...drawn);
  });
  search.oninput = showFields;
  app.onChange(showFields);
  app.onChange(showMind);
  return element(
    "aside",
    { className: "inspector", ariaLabel: "Inspector" },
    search,
    top,
    thoughts,
    charts,
    fields,
  );
}
