import type { Entity, Position, Schema } from "troupe-client";
import type { App } from "../app.js";
import type { Camera, Point } from "./camera.js";
import type { HeatMap } from "./heat-map.js";
import { ACCENT, colorOf, glideAll, type Mover, type Scene } from "./scene.js";
import { Tiles } from "./tiles.js";

type Terrain = NonNullable<Schema["map"]>;

/** A glyph in a colour, drawn once and then copied. */
interface Look {
  color: string;
  picture: OffscreenCanvas;
  sprites: Sprite[];
}

interface Sprite extends Mover {
  entity: Entity;
  glyph?: unknown;
  color?: unknown;
}

const GLYPH_PIXELS = 48;
const SMALLEST_GLYPH = 9;
const PLAYING_SCALE = 26;
const LARGEST_FIT = 40;
const LONGEST_GLIDE = 3;
const PICK_RADIUS = 1.2;

function newLook(glyph: string, color: string): Look {
  const picture = new OffscreenCanvas(GLYPH_PIXELS, GLYPH_PIXELS);
  const context = picture.getContext("2d") as OffscreenCanvasRenderingContext2D;
  context.font = `bold ${GLYPH_PIXELS * 0.9}px ui-monospace, monospace`;
  context.textAlign = "center";
  context.textBaseline = "middle";
  context.fillStyle = color;
  context.fillText(glyph, GLYPH_PIXELS / 2, GLYPH_PIXELS * 0.54, GLYPH_PIXELS);
  return { color, picture, sprites: [] };
}

function isOnMap(entity: Entity): boolean {
  return !!entity.fields.pos && !entity.fields.away;
}

export class MapScene implements Scene {
  private sprites = new Map<number, Sprite>();
  private readonly looks = new Map<string, Look>();
  private readonly walls?: Tiles;

  constructor(
    private readonly app: App,
    private readonly terrain: Terrain,
    private readonly heatMap: HeatMap,
  ) {
    const { walls, width, height } = terrain;
    if (walls)
      this.walls = new Tiles({ x: 0, y: 0, width, height }, (tile) =>
        ((walls[tile >> 3] ?? 0) >> (tile % 8)) & 1 ? [84, 94, 112, 255] : undefined,
      );
  }

  update(): void {
    const { entities } = this.app.client.mirror;
    let regroup = false;
    for (const entity of entities.values()) if (isOnMap(entity)) regroup = this.place(entity) || regroup;
    for (const [id, { entity }] of this.sprites)
      if (!entities.has(id) || !isOnMap(entity)) regroup = this.sprites.delete(id);
    if (regroup) this.groupByLook();
  }

  glide(share: number): boolean {
    return glideAll(this.sprites.values(), share);
  }

  frame(camera: Camera): void {
    const you = this.sprites.get(this.app.client.mirror.you?.id ?? 0);
    camera.fit({ x: 0, y: 0, ...this.terrain }, LARGEST_FIT);
    if (!you || camera.scale >= PLAYING_SCALE) return;
    camera.centre = { x: you.x + 0.5, y: you.y + 0.5 };
    camera.scale = PLAYING_SCALE;
  }

  draw(context: CanvasRenderingContext2D, camera: Camera): void {
    context.fillStyle = "#171c24";
    context.fillRect(
      camera.toScreenX(0),
      camera.toScreenY(0),
      this.terrain.width * camera.scale,
      this.terrain.height * camera.scale,
    );
    this.heatMap.tiles?.draw(context, camera);
    this.walls?.draw(context, camera);
    context.imageSmoothingEnabled = true;
    for (const look of this.looks.values()) this.drawLook(context, camera, look);
    this.ring(context, camera, this.app.client.mirror.you, "#ffffff");
    this.ring(context, camera, this.app.selected, ACCENT);
  }

  pick({ x, y }: Point): Entity | undefined {
    let nearest: Entity | undefined;
    let least = PICK_RADIUS;
    for (const sprite of this.sprites.values()) {
      const distance = Math.hypot(sprite.x + 0.5 - x, sprite.y + 0.5 - y);
      if (distance <= least) [nearest, least] = [sprite.entity, distance];
    }
    return nearest;
  }

  /** Returns whether it is new, or looks different. */
  private place(entity: Entity): boolean {
    const [x, y] = entity.fields.pos as Position;
    let sprite = this.sprites.get(entity.id);
    if (!sprite) this.sprites.set(entity.id, (sprite = { entity, x, y, target: { x, y }, glyph: null }));
    sprite.entity = entity;
    sprite.target.x = x;
    sprite.target.y = y;
    if (Math.abs(sprite.x - x) + Math.abs(sprite.y - y) > LONGEST_GLIDE) Object.assign(sprite, sprite.target);
    return sprite.glyph !== entity.fields.glyph || sprite.color !== entity.fields.color;
  }

  private groupByLook(): void {
    for (const look of this.looks.values()) look.sprites = [];
    for (const sprite of this.sprites.values()) {
      const { entity } = sprite;
      sprite.glyph = entity.fields.glyph;
      sprite.color = entity.fields.color;
      const glyph = (sprite.glyph as string | undefined) || entity.name.charAt(0);
      const key = `${glyph} ${sprite.color}`;
      let look = this.looks.get(key);
      if (!look) this.looks.set(key, (look = newLook(glyph, colorOf(entity))));
      look.sprites.push(sprite);
    }
  }

  private drawLook(context: CanvasRenderingContext2D, camera: Camera, look: Look): void {
    const size = Math.max(camera.scale, 1.5);
    context.fillStyle = look.color;
    for (const sprite of look.sprites) {
      const x = camera.toScreenX(sprite.x);
      const y = camera.toScreenY(sprite.y);
      if (x < -size || y < -size || x > camera.width || y > camera.height) continue;
      if (size < SMALLEST_GLYPH)
        context.fillRect(Math.round(x), Math.round(y), Math.ceil(size * 0.8), Math.ceil(size * 0.8));
      else context.drawImage(look.picture, x, y, size, size);
    }
  }

  private ring(
    context: CanvasRenderingContext2D,
    camera: Camera,
    entity: Entity | undefined,
    color: string,
  ): void {
    const sprite = this.sprites.get(entity?.id ?? 0);
    if (!sprite) return;
    context.strokeStyle = color;
    context.lineWidth = 2;
    context.beginPath();
    context.arc(
      camera.toScreenX(sprite.x + 0.5),
      camera.toScreenY(sprite.y + 0.5),
      Math.max(camera.scale * 0.75, 7),
      0,
      2 * Math.PI,
    );
    context.stroke();
  }
}
