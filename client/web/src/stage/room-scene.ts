// Rooms as cards that fill the stage. The scene's unit is a pixel, so text is drawn at its own size.
import type { Entity } from "troupe-client";
import type { App } from "../app.js";
import type { Box, Camera, Point } from "./camera.js";
import { type Grid, gridFor } from "./grid.js";
import { overlaps } from "./name-tags.js";
import type { Pictures } from "./pictures.js";
import { Card, CardPainter, faceOf, LINE_HEIGHT, PADDING, type Sort, TITLE_HEIGHT } from "./room-cards.js";
import { type Door, Rooms } from "./rooms.js";
import { glideAll, type Scene } from "./scene.js";

interface Size {
  width: number;
  height: number;
}

const GLIDE_MS = 260;
const SMALLEST_CELL: Size = { width: 124, height: 72 };
const LARGEST_EXIT: Size = { width: 190, height: 60 };
/** How much more of the stage a row or column gets if a room in it can be seen into. */
const OPEN_WEIGHT = 3;
/** With less space, a room that is in another is only listed there. */
const LOWEST_INNER_ROOM = 56;
const SMALLEST_TEXT_SCALE = 0.4;
const AVERAGE_LETTER = 7.5;
/** The first in which everyone fits is used. */
const SLOTS: (Size & { sort: Sort })[] = [
  { sort: "token", width: 108, height: 108 },
  { sort: "token", width: 84, height: 78 },
  { sort: "row", width: 104, height: 23 },
];

function inset({ x, y, width, height }: Box, across: number, down = across): Box {
  return { x: x + across, y: y + down, width: width - 2 * across, height: height - 2 * down };
}

/** Where each column or row begins, and last where they end. */
function edges(weights: number[], length: number, least: number): number[] {
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  const spare = Math.max(length - least * weights.length, 0);
  const all = [0];
  for (const weight of weights) all.push((all.at(-1) as number) + least + (spare * weight) / total);
  return all;
}

export class RoomScene implements Scene {
  private readonly rooms: Rooms;
  /** Each comes after the one that it lies on. */
  private cards = new Map<number, Card>();
  private earlier = new Map<number, Card>();
  private contents = new Map<unknown, Entity[]>();
  private doors: Door[] = [];
  private grid: Grid = { columns: 0, rows: 0, cells: new Map() };
  private gridKey = "";
  private whole: Box = { x: 0, y: 0, width: 1, height: 1 };
  private now = 0;

  constructor(
    private readonly app: App,
    private readonly pictures: Pictures,
  ) {
    this.rooms = new Rooms(app.viewing);
  }

  update(now: number, camera: Camera): void {
    const { mirror } = this.app.viewing;
    const known = this.rooms.list();
    this.doors = this.rooms.doors(known);
    // A player knows far more rooms by name than they can place.
    const adjoining = new Set(this.doors.flat());
    for (const room of known) if (room.fields.at) adjoining.add(room.fields.at as number);
    const rooms = known.filter((room) => room.inSight || adjoining.has(room.id));
    this.contents = new Map(rooms.map(({ id }) => [id, []]));
    for (const entity of mirror.entities.values())
      if (!entity.fields.away) this.contents.get(entity.fields.at)?.push(entity);

    const fixed = rooms.filter((room) => !room.fields.at);
    const ids = fixed.map(({ id }) => id);
    const shape = camera.width / camera.height;
    const key = `${ids} ${this.doors} ${Math.round(3 * Math.log(shape))}`;
    if (key !== this.gridKey) this.grid = gridFor(ids, this.doors, shape);
    [this.gridKey, this.now, this.earlier, this.cards] = [key, now, this.cards, new Map()];
    this.layOut(fixed, camera);
  }

  glide(now: number): boolean {
    return glideAll(this.cards.values(), now);
  }

  /** If they do not all fit, a player stays with their own room. */
  frame(camera: Camera): void {
    const yours = this.cards.get(this.app.client.mirror.you?.fields.at as number);
    camera.fit(this.whole, 1);
    if (!yours) return;
    camera.scale = camera.chosenScale ?? 1;
    camera.follow({ x: yours.x + yours.width / 2, y: yours.y + yours.height / 2 }, this.whole);
  }

  draw(context: CanvasRenderingContext2D, camera: Camera): void {
    context.save();
    context.translate(camera.toScreenX(0), camera.toScreenY(0));
    context.scale(camera.scale, camera.scale);
    context.lineWidth = 10;
    context.strokeStyle = "#3a4558";
    context.beginPath();
    for (const [from, to] of this.doors.map((door) => door.map((id) => this.cards.get(id)))) {
      if (!from || !to) continue;
      context.moveTo(from.x + from.width / 2, from.y + from.height / 2);
      context.lineTo(to.x + to.width / 2, to.y + to.height / 2);
    }
    context.stroke();
    const painter = new CardPainter(this.app, this.pictures, context);
    const { visible } = camera;
    for (const card of this.inDrawingOrder())
      if (overlaps(card, visible)) painter.paint(card, camera.scale >= SMALLEST_TEXT_SCALE);
    context.restore();
  }

  pick(point: Point): Entity | undefined {
    return this.inDrawingOrder().findLast((card) => overlaps(card, { ...point, width: 0, height: 0 }))
      ?.entity;
  }

  anchor(id: number): Point | undefined {
    const card = this.cards.get(id);
    return card && { x: card.x + (card.sort === "row" ? card.height / 2 : card.width / 2), y: card.y };
  }

  boxOf(id: number): Box | undefined {
    const card = this.cards.get(id);
    return card && faceOf(card);
  }

  /** Whoever is between two rooms passes over both. */
  private inDrawingOrder(): Card[] {
    const depth = ({ entity }: Card) => (!this.contents.has(entity.id) ? 2 : entity.fields.at ? 1 : 0);
    return [...this.cards.values()].sort((a, b) => depth(a) - depth(b));
  }

  private isOpen(room: Entity): boolean {
    return room.inSight || !!this.contents.get(room.id)?.some(({ inSight }) => inSight);
  }

  private layOut(rooms: Entity[], stage: Size): void {
    const { columns, rows, cells } = this.grid;
    const [across, down] = [new Array<number>(columns).fill(0), new Array<number>(rows).fill(0)];
    for (const room of rooms) {
      const { x, y } = cells.get(room.id) as Point;
      const weight = this.isOpen(room) ? OPEN_WEIGHT : 0.5;
      across[x] = Math.max(across[x] ?? 0, weight);
      down[y] = Math.max(down[y] ?? 0, weight);
    }
    const xs = edges(across, stage.width, SMALLEST_CELL.width);
    const ys = edges(down, stage.height, SMALLEST_CELL.height);
    this.whole = { x: 0, y: 0, width: xs.at(-1) || 1, height: ys.at(-1) || 1 };
    const gap = Math.min(stage.width, stage.height) > 400 ? 13 : 6;
    for (const room of rooms) {
      const cell = cells.get(room.id) as Point;
      const [x = 0, right = 0] = xs.slice(cell.x, cell.x + 2);
      const [y = 0, bottom = 0] = ys.slice(cell.y, cell.y + 2);
      this.addRoom(room, inset({ x, y, width: right - x, height: bottom - y }, gap));
    }
  }

  private add(entity: Entity, sort: Sort, box: Box): Card {
    const card = this.earlier.get(entity.id) ?? new Card(entity, box);
    const { x, y, width, height } = box;
    if (x !== card.target.x || y !== card.target.y) card.aim({ x, y }, this.now, GLIDE_MS);
    this.cards.set(entity.id, Object.assign(card, { entity, sort, width, height, unlisted: 0, lines: 0 }));
    return card;
  }

  private addRoom(room: Entity, box: Box): void {
    if (!this.isOpen(room)) {
      const spare = (side: keyof Size) => Math.max(box[side] - LARGEST_EXIT[side], 0) / 2;
      this.add(room, "exit", inset(box, spare("width"), spare("height")));
      return;
    }
    const card = this.add(room, "room", box);
    const isYours = room.id === this.app.viewing.mirror.you?.fields.at;
    const letters = isYours ? `${room.fields.description ?? ""}`.length : 0;
    const wanted = Math.ceil((letters * AVERAGE_LETTER) / (box.width - 2 * PADDING));
    card.lines = wanted * LINE_HEIGHT <= box.height / 4 ? wanted : 0;
    const top = TITLE_HEIGHT + card.lines * LINE_HEIGHT;
    const floor = { ...inset(box, PADDING / 2), y: box.y + top, height: box.height - top - PADDING / 2 };
    const inside = this.contents.get(room.id) ?? [];
    const isRoom = ({ id }: Entity) => this.contents.has(id) && floor.height >= LOWEST_INNER_ROOM;
    const things = inside.filter((entity) => !isRoom(entity));
    const inner = inside.filter(isRoom);
    card.unlisted = this.addThings(things, this.addInnerRooms(inner, floor, things.length > 0));
  }

  /** A room that is in another, such as an elevator, takes one side of its floor. Returns what is left. */
  private addInnerRooms(rooms: Entity[], floor: Box, isShared: boolean): Box {
    if (!rooms.length) return floor;
    const [axis, side] = floor.width > floor.height ? (["x", "width"] as const) : (["y", "height"] as const);
    const left = isShared ? floor[side] * 0.46 : 0;
    const each = (floor[side] - left) / rooms.length;
    rooms.forEach((room, index) =>
      this.addRoom(room, inset({ ...floor, [axis]: floor[axis] + left + index * each, [side]: each }, 2)),
    );
    return { ...floor, [side]: left };
  }

  /** Returns how many there was no space for. */
  private addThings(things: Entity[], floor: Box): number {
    const columnsOf = (slot: Size) => Math.max(Math.floor(floor.width / slot.width), 1);
    const capacity = (slot: Size) => columnsOf(slot) * Math.max(Math.floor(floor.height / slot.height), 0);
    const slot = SLOTS.find((each) => capacity(each) >= things.length) ?? (SLOTS.at(-1) as (typeof SLOTS)[0]);
    const first = [this.app.viewing.mirror.you?.id, this.app.selected?.id];
    const listed = things
      .toSorted((a, b) => Number(first.includes(b.id)) - Number(first.includes(a.id)))
      .slice(0, capacity(slot))
      .sort((a, b) => a.id - b.id);
    const isRow = slot.sort === "row";
    const wanted = isRow ? Math.ceil(listed.length / Math.floor(floor.height / slot.height)) : listed.length;
    const columns = Math.min(columnsOf(slot), wanted);
    const width = isRow
      ? (floor.width - PADDING) / columns
      : Math.min(floor.width / columns, slot.width * 1.3);
    const left = floor.x + (floor.width - columns * width) / 2;
    const top = floor.y + (isRow ? 0 : (floor.height - Math.ceil(listed.length / columns) * slot.height) / 2);
    listed.forEach((thing, index) => {
      const [x, y] = [left + (index % columns) * width, top + Math.floor(index / columns) * slot.height];
      this.add(thing, slot.sort, { x, y, width, height: slot.height });
    });
    return things.length - listed.length;
  }
}
