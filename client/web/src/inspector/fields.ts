import type { Cell, Entity, Field, Mirror, ValueType } from "troupe-client";
import type { App } from "../app.js";
import { button, type Child, element, firstOf, keyed, section } from "../dom.js";
import { listSeparator, phrase } from "../phrases.js";
import { COMPASS } from "../stage/sight.js";

const SHOWN_ELSEWHERE = new Set(["title", "description", "aliases", "glyph", "color", "~image"]);
/** Built-in fields, with the phrases that players read for them. */
const SHOWN_IF_SET = new Map([
  ["hidden", "hidden"],
  ["at", "at"],
  ["pos", "position"],
  ["doing", "doing"],
  ["away", "away"],
]);
const MOST_ITEMS = 40;
const FLOAT_DIGITS = 6;

export function entityLink(app: App, entity: Entity): HTMLElement {
  const { id } = entity;
  return keyed(
    id,
    button(app.client.mirror.title(entity), () => app.select(id), "entity"),
  );
}

export function isNumeric(type: ValueType): boolean {
  return type.base === "int" || type.base === "number";
}

function cellView(app: App, type: ValueType, cell: Cell | undefined): Child {
  const entity = type.base === "entity" && app.client.mirror.entities.get(cell as number);
  if (entity) return entityLink(app, entity);
  if (type.base === "entity") return cell ? phrase("something unseen") : phrase("none");
  if (type.base === "int") return `${cell ?? 0}`;
  if (type.base === "number")
    return `${Number(((cell ?? 0) as number).toPrecision(FLOAT_DIGITS))}`.replace(".", phrase("."));
  if (type.base === "bool") return cell ? phrase("yes") : phrase("no");
  if (type.base === "word" && cell) return app.client.mirror.wordLabel(type, cell as string);
  return Array.isArray(cell) ? cell.join(", ") : `${cell ?? phrase("none")}`;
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
  const items = firstOf(cells, MOST_ITEMS, ([key, cell], index) => {
    const amount = field.shape === "table" ? [": ", cellView(app, field.type, cell)] : [];
    return element(
      "span",
      {},
      listSeparator(index, cells.length),
      cellView(app, field.key as ValueType, key),
      ...amount,
    );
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
  const value = element("dd", {}, ...valueView(app, field, entity));
  const term = element("dt", role === "host" ? { title: field.name } : {}, name);
  return keyed(field.name, element("div", "row", term, value));
}

function isUnset(entity: Entity, field: Field): boolean {
  const value = entity.fields[field.name];
  return value instanceof Map ? !value.size : !value;
}

/** The stage shows where one faces. A world's own `facing` is told from the built-in one by its words. */
function isFacing({ schema }: Mirror, { name, type }: Field): boolean {
  return name === "facing" && `${type.words?.map((word) => schema.words[word])}` === `${COMPASS}`;
}

/** Mood first, then memories, the rest, and what it holds. */
export function fieldSections(app: App, entity: Entity): Child[] {
  const { mirror } = app.client;
  if (!entity.inSight) return [element("p", "muted", phrase("You cannot see that from here."))];
  const groups = new Map<string, HTMLElement[]>([
    ["mood", []],
    ["memories", []],
    ["fields", []],
  ]);
  const isHost = app.client.role === "host";
  const onlyLabelled = !isHost && mirror.hasLabelledField(entity);
  for (const field of mirror.fieldsOf(entity)) {
    if (SHOWN_ELSEWHERE.has(field.name) || (SHOWN_IF_SET.has(field.name) && !entity.fields[field.name]))
      continue;
    const builtIn = SHOWN_IF_SET.get(field.name);
    if (onlyLabelled && !field.labelled && !builtIn) continue;
    const group = /^(mood|memories)\./.exec(field.name)?.[1] ?? "fields";
    // An empty memory would give away what is still to be found. Another's are not sent to a player at all.
    const isKept = field.seen_by === "self" && entity !== mirror.you;
    const isEmpty = isUnset(entity, field) && (group === "memories" || field.shape !== "single");
    if (!isHost && (isKept || isEmpty || isFacing(mirror, field))) continue;
    const ownName = field.name.replace(/.*\./, "").replaceAll("_", " ");
    const label = builtIn ? phrase(builtIn) : (field.label ?? ownName);
    groups.get(group)?.push(row(app, field, entity, label));
  }
  const held = [...mirror.entities.values()].filter((other) => other.fields.at === entity.id);
  const description = entity.fields.description as string | undefined;
  return [
    description && element("p", "description", description),
    ...[...groups].map(
      ([title, rows]) => rows.length > 0 && section(phrase(title), element("dl", {}, ...rows)),
    ),
    held.length > 0 &&
      section(
        phrase("holds"),
        element("div", "chips", ...firstOf(held, MOST_ITEMS, (other) => entityLink(app, other))),
      ),
  ];
}
