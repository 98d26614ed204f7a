import type { Entity } from "troupe-client";
import type { App } from "../app.js";
import type { Camera, Point } from "./camera.js";
import { arrange } from "./layout.js";
import { type Door, Rooms } from "./rooms.js";
import { ACCENT, colorOf, FONT, glideAll, type Mover, type Scene } from "./scene.js";

/** A room, or a label for someone in one, by its middle. */
interface Shape extends Mover {
  entity: Entity;
  width: number;
  height: number;
  isRoom: boolean;
  unlisted: number;
}

// In units of the layout, whose rooms are one apart.
const SPREAD = { x: 1.05, y: 0.95 };
const ROOM_WIDTH = 0.88;
const ROW = 0.15;
const MOST_ROWS = 4;
const BERTHS: Point[] = [
  { x: 0, y: -0.65 },
  { x: 0, y: 0.65 },
  { x: -0.75, y: -0.6 },
  { x: -0.75, y: 0.6 },
  { x: 0.75, y: -0.6 },
  { x: 0.75, y: 0.6 },
  { x: 1, y: 0 },
  { x: -1, y: 0 },
];
const LARGEST_FIT = 170;
const SMALLEST_TEXT = 5;

export class RoomScene implements Scene {
  private readonly rooms: Rooms;
  private shapes = new Map<number, Shape>();
  private doors: Door[] = [];
  private places = new Map<number, Point>();
  private arrangedFor = "";

  constructor(private readonly app: App) {
    this.rooms = new Rooms(app.client.mirror);
  }

  update(): void {
    const { mirror } = this.app.client;
    const known = this.rooms.list();
    this.doors = this.rooms.doors(known);
    // A player knows far more rooms by name than they can place.
    const adjoining = new Set(this.doors.flat());
    for (const room of known) if (room.fields.at) adjoining.add(room.fields.at as number);
    const rooms = known.filter((room) => room.inSight || adjoining.has(room.id));
    const fixed = rooms.filter((room) => !room.fields.at).map(({ id }) => id);
    const plan = `${fixed} ${this.doors}`;
    if (plan !== this.arrangedFor) this.places = arrange(fixed, this.doors, this.places);
    this.arrangedFor = plan;

    const inside = new Map(rooms.map(({ id }): [unknown, Entity[]] => [id, []]));
    for (const entity of mirror.entities.values())
      if (!inside.has(entity.id) && !entity.fields.away) inside.get(entity.fields.at)?.push(entity);
    const before = this.shapes;
    this.shapes = new Map();
    for (const room of rooms) this.addRoom(room, inside.get(room.id) ?? [], before);
  }

  glide(share: number): boolean {
    return glideAll(this.shapes.values(), share);
  }

  frame(camera: Camera): void {
    const rooms = [...this.shapes.values()].filter(({ isRoom }) => isRoom);
    if (!rooms.length) return;
    const extent = (axis: "x" | "y", margin: number): [number, number] => {
      const values = rooms.map((room) => room[axis]);
      return [Math.min(...values) - margin, Math.max(...values) - Math.min(...values) + 2 * margin];
    };
    const [x, width] = extent("x", ROOM_WIDTH * 0.65);
    const [y, height] = extent("y", ROOM_WIDTH * 0.55);
    camera.fit({ x, y, width, height }, LARGEST_FIT);
  }

  draw(context: CanvasRenderingContext2D, camera: Camera): void {
    context.lineWidth = 2;
    context.strokeStyle = "#394252";
    context.beginPath();
    const carried = [...this.shapes.values()]
      .filter(({ isRoom }) => isRoom)
      .map(({ entity }): Door => [entity.id, entity.fields.at as number]);
    for (const [from, to] of [...this.doors, ...carried].map((door) =>
      door.map((id) => this.shapes.get(id)),
    )) {
      if (!from || !to) continue;
      context.moveTo(camera.toScreenX(from.x), camera.toScreenY(from.y));
      context.lineTo(camera.toScreenX(to.x), camera.toScreenY(to.y));
    }
    context.stroke();
    for (const shape of this.inDrawingOrder()) this.drawShape(context, camera, shape);
  }

  pick({ x, y }: Point): Entity | undefined {
    return this.inDrawingOrder().findLast(
      (shape) => Math.abs(shape.x - x) <= shape.width / 2 && Math.abs(shape.y - y) <= shape.height / 2,
    )?.entity;
  }

  private inDrawingOrder(): Shape[] {
    return [...this.shapes.values()].sort((a, b) => Number(b.isRoom) - Number(a.isRoom));
  }

  /** A room that is in another, such as an elevator, lies beside it where there is most space. */
  private placeOf(room: Entity): Point {
    const spread = ({ x, y }: Point) => ({ x: x * SPREAD.x, y: y * SPREAD.y });
    const holder = this.app.client.mirror.holder(room);
    if (!holder) return spread(this.places.get(room.id) ?? { x: 0, y: 0 });
    const { x, y } = this.placeOf(holder);
    const others = [...this.places].filter(([id]) => id !== holder.id).map(([, place]) => spread(place));
    const space = (berth: Point) =>
      Math.min(1, ...others.map((other) => Math.hypot(other.x - berth.x, other.y - berth.y)));
    return BERTHS.map((berth) => ({ x: x + berth.x, y: y + berth.y })).reduce((best, berth) =>
      space(berth) > space(best) ? berth : best,
    );
  }

  private addRoom(room: Entity, inside: Entity[], before: Map<number, Shape>): void {
    const add = (
      entity: Entity,
      target: Point,
      size: Pick<Shape, "width" | "height" | "isRoom" | "unlisted">,
    ) => {
      const { x, y } = before.get(entity.id) ?? target;
      this.shapes.set(entity.id, { entity, x, y, target, ...size });
    };
    const first = [this.app.client.mirror.you, this.app.selected];
    const listed = inside
      .toSorted((a, b) => Number(first.includes(b)) - Number(first.includes(a)))
      .slice(0, MOST_ROWS)
      .sort((a, b) => a.id - b.id);
    const height = ROW * (listed.length + 1.6);
    const { x, y } = this.placeOf(room);
    add(room, { x, y }, { width: ROOM_WIDTH, height, isRoom: true, unlisted: inside.length - listed.length });
    listed.forEach((entity, row) => {
      add(
        entity,
        { x, y: y - height / 2 + ROW * (row + 1.85) },
        { width: ROOM_WIDTH * 0.92, height: ROW * 0.9, isRoom: false, unlisted: 0 },
      );
    });
  }

  private drawShape(context: CanvasRenderingContext2D, camera: Camera, shape: Shape): void {
    const { entity, isRoom } = shape;
    const { mirror } = this.app.client;
    const [x, y] = [camera.toScreenX(shape.x), camera.toScreenY(shape.y)];
    const [width, height, row] = [
      shape.width * camera.scale,
      shape.height * camera.scale,
      ROW * camera.scale,
    ];
    context.beginPath();
    context.roundRect(x - width / 2, y - height / 2, width, height, row * (isRoom ? 0.45 : 0.3));
    context.fillStyle = isRoom ? "#1a202a" : entity === mirror.you ? "#2f4a72" : "#2a3342";
    context.fill();
    context.strokeStyle =
      entity === this.app.selected ? ACCENT : isRoom && entity.inSight ? "#4a566b" : "#2a3342";
    context.lineWidth = 1.5;
    context.stroke();
    if (row < SMALLEST_TEXT) return;
    const doing = entity.fields.doing ? ` · ${mirror.doing(entity)}` : "";
    context.font = `${isRoom ? 600 : 400} ${row * 0.7}px ${FONT}`;
    context.textAlign = "center";
    context.textBaseline = "middle";
    context.fillStyle = !isRoom ? colorOf(entity) : entity.inSight ? "#9fb0c8" : "#6c7a90";
    const label = `${mirror.title(entity)}${isRoom ? "" : doing}${shape.unlisted ? ` +${shape.unlisted}` : ""}`;
    context.fillText(label, x, isRoom ? y - height / 2 + row * 0.82 : y + 0.5, width * 0.94);
  }
}
