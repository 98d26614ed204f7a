import type { Cell, Entity, Field, ValueType } from "troupe-client";
import type { App } from "../app.js";
import { button, type Child, element, firstOf } from "../dom.js";

const SHOWN_ELSEWHERE = new Set(["title", "description", "aliases", "glyph", "color"]);
const SHOWN_IF_SET = new Set(["hidden", "at", "pos", "doing", "away"]);
const MOST_ITEMS = 40;
const FLOAT_DIGITS = 6;

export function entityLink(app: App, entity: Entity): HTMLElement {
  const { id } = entity;
  return Object.assign(
    button(app.client.mirror.title(entity), () => app.select(id), "entity"),
    { value: id },
  );
}

export function isNumeric(type: ValueType): boolean {
  return type.base === "int" || type.base === "number";
}

function cellView(app: App, type: ValueType, cell: Cell | undefined): Child {
  const entity = type.base === "entity" && app.client.mirror.entities.get(cell as number);
  if (entity) return entityLink(app, entity);
  if (type.base === "entity") return cell ? "something unseen" : "none";
  if (type.base === "int") return `${cell ?? 0}`;
  if (type.base === "number") return `${Number(((cell ?? 0) as number).toPrecision(FLOAT_DIGITS))}`;
  if (type.base === "bool") return cell ? "yes" : "no";
  return Array.isArray(cell)
    ? cell.join(", ")
    : `${cell ?? "none"}`.replaceAll(type.base === "word" ? "_" : " ", " ");
}

function valueView(app: App, field: Field, entity: Entity): Child[] {
  const value = entity.fields[field.name];
  if (field.shape === "single") {
    const { min = 0, max } = field;
    const bar =
      isNumeric(field.type) &&
      max !== undefined &&
      element("meter", { min, max, value: (value ?? 0) as number });
    return [bar, cellView(app, field.type, value as Cell)];
  }
  const cells = [...((value ?? []) as Map<Cell, Cell>)];
  const items = firstOf(cells, MOST_ITEMS, ([key, cell]) => {
    const amount = field.shape === "table" ? [": ", cellView(app, field.type, cell)] : [];
    return element("span", "item", cellView(app, field.key as ValueType, key), ...amount);
  });
  return cells.length ? items : ["—"];
}

function row(app: App, field: Field, entity: Entity, label: string): HTMLElement {
  const { role, status } = app.client;
  const start = `set ${entity.name}.${field.name}${{ single: " = ", set: " += ", table: "[" }[field.shape]}`;
  const canSet = role === "host" && status.mode === "live";
  const name = canSet
    ? Object.assign(
        button(label, () => app.propose(start), "settable"),
        { title: `${start}…` },
      )
    : label;
  return element("div", "row", element("dt", {}, name), element("dd", {}, ...valueView(app, field, entity)));
}

export function section(title: string, ...content: Child[]): HTMLElement {
  return element("section", {}, element("h3", {}, title), ...content);
}

/** Mood first, then memories, what it holds, and the rest. */
export function fieldSections(app: App, entity: Entity): Child[] {
  const { mirror } = app.client;
  if (!entity.inSight) return [element("p", "muted", "You cannot see that from here.")];
  const groups = new Map<string, HTMLElement[]>([
    ["mood", []],
    ["memories", []],
    ["fields", []],
  ]);
  for (const field of mirror.fieldsOf(entity)) {
    if (SHOWN_ELSEWHERE.has(field.name) || (SHOWN_IF_SET.has(field.name) && !entity.fields[field.name]))
      continue;
    const [, group = "fields", label = field.name] = /^(mood|memories)\.(.*)/.exec(field.name) ?? [];
    // Another's memories are not sent to a player, which is not the same as having none.
    const isKept = field.seen_by === "self" && app.client.role !== "host" && entity !== mirror.you;
    if (!isKept) groups.get(group)?.push(row(app, field, entity, label.replaceAll("_", " ")));
  }
  const held = [...mirror.entities.values()].filter((other) => other.fields.at === entity.id);
  const description = entity.fields.description as string | undefined;
  return [
    description && element("p", {}, description),
    ...[...groups].map(([title, rows]) => rows.length > 0 && section(title, element("dl", {}, ...rows))),
    held.length > 0 &&
      section(
        "holds",
        element("div", "directory", ...firstOf(held, MOST_ITEMS, (other) => entityLink(app, other))),
      ),
  ];
}
