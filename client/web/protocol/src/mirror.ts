import type { Entered, Field, Patch, Schema, ValueType } from "./messages.js";

export type Position = [x: number, y: number];
/** Where the host owns the space, a position has fractions, and may have a third number. */
export type Point = Position | [x: number, y: number, z: number];
/** A word or text is a string, and a reference an entity's id. */
export type Cell = boolean | number | string | Point | null;
/** A set is a map from each member to true. */
export type FieldValue = Cell | Map<Cell, Cell>;

export interface Entity {
  readonly id: number;
  readonly name: string;
  /** An index into the schema's kinds. */
  readonly kind: number;
  /** If false, the player only knows it by name. */
  readonly inSight: boolean;
  /** By the field's whole name, such as `mood.fear`. One that is unset may be missing. */
  readonly fields: Record<string, FieldValue | undefined>;
}

const WORLD_ID = 1;
const IN_SIGHT = 2;
const DOING_FIELD = 8;
const DIRECTIONS: readonly Position[] = [
  [-1, -1],
  [0, -1],
  [1, -1],
  [-1, 0],
  [1, 0],
  [-1, 1],
  [0, 1],
  [1, 1],
];

function spaced(name: string): string {
  return name.replaceAll("_", " ");
}

function defined<T>(value: T | undefined, what: string): T {
  if (value === undefined) throw new Error(`the server named ${what} that this client does not have`);
  return value;
}

/** What this client may see of the world. */
export class Mirror {
  schema: Schema = { kinds: [], fields: [], words: [], languages: [], layers: [] };
  readonly entities = new Map<number, Entity>();
  tick = 0;
  /** Goes up whenever an entity comes or goes. */
  generation = 0;
  private yourId = 0;
  private slots: (Entity | undefined)[] = [];
  private texts: string[] = [];

  get you(): Entity | undefined {
    return this.entities.get(this.yourId);
  }

  get world(): Entity | undefined {
    return this.entities.get(WORLD_ID);
  }

  title(entity: Entity): string {
    if (entity.fields.title) return entity.fields.title as string;
    const { name = "", label } = this.schema.kinds[entity.kind] ?? {};
    const rest = entity.name.slice(name.length);
    return label && entity.name.startsWith(name) && /^(_\d+)?$/.test(rest)
      ? label + spaced(rest)
      : spaced(entity.name);
  }

  kindLabel(entity: Entity): string {
    const kind = this.schema.kinds[entity.kind];
    return kind?.label ?? spaced(kind?.name ?? "");
  }

  /** What players read for a word of this type. */
  wordLabel(type: ValueType, word: string): string {
    const index = type.words?.findIndex((each) => this.schema.words[each] === word) ?? -1;
    return type.labels?.[index] ?? spaced(word);
  }

  /** What players read for its running action, or "". */
  doing(entity: Entity): string {
    const action = entity.fields.doing as string | null | undefined;
    return action ? this.wordLabel(this.field(DOING_FIELD).type, action) : "";
  }

  /** If so, players are shown only its fields that are `labelled`. */
  hasLabelledField(entity: Entity): boolean {
    const kinds = this.lineage(entity);
    return this.schema.fields.some((field) => field.labelled && kinds.includes(field.kind));
  }

  /** The address of its picture, for `imageUrl`; or "". */
  image(entity: Entity): string {
    return (entity.fields["~image"] as string | undefined) ?? "";
  }

  /** What it is in, or carried by. */
  holder(entity: Entity): Entity | undefined {
    return this.entities.get(entity.fields.at as number);
  }

  /** Its kind and that kind's ancestors, nearest first. */
  lineage(entity: Pick<Entity, "kind">): number[] {
    const kinds = [entity.kind];
    for (let kind = entity.kind; kind > 0; kinds.push(kind)) kind = this.schema.kinds[kind]?.parent ?? 0;
    return kinds;
  }

  fieldsOf(entity: Entity): Field[] {
    const kinds = this.lineage(entity);
    return this.schema.fields.filter((field): field is Field => !!field.name && kinds.includes(field.kind));
  }

  reset(you: number): void {
    this.entities.clear();
    this.slots = [];
    this.yourId = you;
    this.generation++;
  }

  apply([texts, gone, entered, steps, columns]: Patch): void {
    this.texts = texts;
    let slot = 0;
    for (const gap of gone) this.drop((slot += gap));
    slot = 0;
    for (const row of entered) this.enter((slot += row[0]), row);
    slot = 0;
    for (const step of steps) {
      const { fields } = this.inSlot((slot += Math.floor(step / 8)));
      const [x, y] = fields.pos as Position;
      const [dx, dy] = defined(DIRECTIONS[step % 8], "a direction");
      fields.pos = [x + dx, y + dy];
    }
    for (let i = 0; i < columns.length; i += 2)
      this.applyColumn(this.field(columns[i]), columns[i + 1] as unknown[]);
  }

  private inSlot(slot: number): Entity {
    return defined(this.slots[slot], "a slot");
  }

  private field(index: unknown): Field {
    return defined(this.schema.fields[index as number], "a field") as Field;
  }

  private drop(slot: number): void {
    const entity = this.slots[slot];
    if (entity && this.entities.get(entity.id) === entity) this.entities.delete(entity.id);
    this.slots[slot] = undefined;
    this.generation++;
  }

  private enter(slot: number, [, id, kind, name, sight, ...cells]: Entered): void {
    const entity: Entity = {
      id: id ?? slot,
      name: typeof name === "string" ? name : `${this.schema.kinds[kind]?.name}_${name}`,
      kind,
      inSight: sight === IN_SIGHT,
      fields: Object.setPrototypeOf({}, null), // an author may call a field `constructor`
    };
    for (let i = 0; i < cells.length; i += 2) {
      const field = this.field(cells[i]);
      const items = cells[i + 1] as unknown[];
      if (field.shape === "single") entity.fields[field.name] = this.cell(field.type, items);
      else if (field.shape === "set") for (const member of items) this.setCell(entity, field, member, true);
      else for (let j = 0; j < items.length; j += 2) this.setCell(entity, field, items[j], items[j + 1]);
    }
    this.drop(slot);
    this.slots[slot] = entity;
    this.entities.set(entity.id, entity);
  }

  private applyColumn(field: Field, cells: unknown[]): void {
    let slot = 0;
    for (let i = 0; i < cells.length; i += field.shape === "single" ? 2 : 3) {
      const entity = this.inSlot((slot += cells[i] as number));
      if (field.shape !== "single") this.setCell(entity, field, cells[i + 1], cells[i + 2]);
      else if (field.type.base !== "int") entity.fields[field.name] = this.cell(field.type, cells[i + 1]);
      else
        entity.fields[field.name] = ((entity.fields[field.name] ?? 0) as number) + (cells[i + 1] as number);
    }
  }

  private setCell(entity: Entity, field: Field, key: unknown, value: unknown): void {
    const cells = (entity.fields[field.name] ??= new Map()) as Map<Cell, Cell>;
    const cell = this.cell(defined(field.key, "a key"), key);
    const member = Array.isArray(cell) ? cell.join() : cell; // a Map would tell equal positions apart
    if (value) cells.set(member, this.cell(field.type, value));
    else cells.delete(member);
  }

  private cell(type: ValueType, raw: unknown): Cell {
    if (type.base === "text") return this.texts[(raw as number) - 1] ?? "";
    if (type.base === "word") return raw ? (this.schema.words[raw as number] ?? null) : null;
    return type.base === "entity" ? (raw as number) || null : (raw as Cell);
  }
}
