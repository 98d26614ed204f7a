import type { Entity } from "troupe-client";
import type { App } from "../app.js";
import { withHolders } from "../minds/outlook.js";
import type { Belief } from "../minds/report.js";
import type { Walking } from "../panels/walking.js";
import type { Box, Camera, Point } from "./camera.js";
import { Darkness } from "./darkness.js";
import { Ground, type Terrain } from "./ground.js";
import type { HeatMap } from "./heat-map.js";
import { MOST_TAGS, type NameTag } from "./name-tags.js";
import { newCanvas, type Pictures } from "./pictures.js";
import { ACCENT, FADED, type Scene } from "./scene.js";
import { Specks } from "./specks.js";
import { Sprite } from "./sprite.js";

// Sizes of a tile on the screen.
const SMALLEST_GLYPH = 9;
const SMALLEST_PICTURE = 4;
const SMALLEST_DOT = 2.5;
const SMALLEST_NAMED = 20;
const PLAYING_SCALE = 44;
const LARGEST_FIT = 64;

const GLYPH_PIXELS = 48;
const PICK_PIXELS = 14;
/** In tiles: how far outside the view something may stand and still reach into it. */
const OVERHANG = 4;
const HOP = 0.08;
/** From afar, walkers are drawn up to so much too large, or they would be lost among the scenery. */
const MOST_MAGNIFIED = 1.7;

function glyphPicture(glyph: string, color: string): OffscreenCanvas {
  const [picture, context] = newCanvas(GLYPH_PIXELS, GLYPH_PIXELS);
  context.font = `bold ${GLYPH_PIXELS * 0.9}px ui-monospace, monospace`;
  context.textAlign = "center";
  context.textBaseline = "middle";
  context.fillStyle = color;
  context.fillText(glyph, GLYPH_PIXELS / 2, GLYPH_PIXELS * 0.54);
  return picture;
}

function isOnMap(entity: Entity): boolean {
  return !!entity.fields.pos && !entity.fields.away;
}

export class MapScene implements Scene {
  private readonly sprites = new Map<number, Sprite>();
  /** By colour, and then by glyph. */
  private readonly glyphs = new Map<string, Map<string, OffscreenCanvas>>();
  private readonly ground: Ground;
  private readonly darkness: Darkness;
  private readonly specks = new Specks();
  /** Those that have yet to arrive. */
  private readonly moving = new Set<Sprite>();
  private inView: Sprite[] = [];
  /** Those of them that stand where a mind believes them to be. They are drawn over the dark. */
  private believed: Sprite[] = [];
  private now = 0;
  private magnified = 1;

  constructor(
    private readonly app: App,
    readonly terrain: Terrain,
    private readonly parts: { pictures: Pictures; heatMap: HeatMap; walking: Walking },
  ) {
    this.ground = new Ground(terrain, parts.pictures);
    this.darkness = new Darkness(app, terrain, parts.pictures.onArrival);
  }

  update(now: number): void {
    const { entities } = this.app.viewing.mirror;
    let count = 0;
    for (const entity of entities.values()) {
      if (!isOnMap(entity)) continue;
      let sprite = this.sprites.get(entity.id);
      if (!sprite) this.sprites.set(entity.id, (sprite = new Sprite(entity)));
      if (sprite.follow(entity, now)) this.moving.add(sprite);
      count++;
    }
    if (count < this.sprites.size)
      for (const [id, { entity }] of this.sprites)
        if (entities.get(id) !== entity || !isOnMap(entity)) this.sprites.delete(id);
    this.darkness.refresh();
  }

  /** Specks jump, which spares the frames between two ticks. */
  glide(now: number, camera: Camera): boolean {
    this.now = camera.scale < SMALLEST_DOT ? Infinity : now;
    for (const sprite of this.moving) if (!sprite.advance(this.now)) this.moving.delete(sprite);
    return this.moving.size > 0;
  }

  frame(camera: Camera): void {
    const map = { x: 0, y: 0, width: this.terrain.width, height: this.terrain.height };
    const you = this.spriteOf(this.app.client.mirror.you);
    camera.fit(map, LARGEST_FIT);
    if (!you) return;
    camera.scale = camera.chosenScale ?? Math.max(camera.scale, PLAYING_SCALE);
    camera.follow({ x: you.x + 0.5, y: you.y + 0.5 }, map);
  }

  draw(context: CanvasRenderingContext2D, camera: Camera): void {
    this.inView = this.spritesIn(camera.visible);
    this.magnified = Math.min(Math.max(SMALLEST_NAMED / camera.scale, 1), MOST_MAGNIFIED);
    this.ground.drawBelow(context, camera);
    this.parts.heatMap.tiles?.draw(context, camera);
    this.ring(context, camera, this.parts.walking.goal, "#ffffffb0");
    this.ring(context, camera, this.spriteOf(this.app.viewing.mirror.you), "#ffffff");
    this.ring(context, camera, this.spriteOf(this.app.selected), ACCENT);
    // What stands further down is in front, and a walker is in front of what it walks over.
    if (camera.scale >= SMALLEST_PICTURE && this.parts.pictures.generation)
      this.inView.sort((a, b) => a.y - b.y || Number(a.hasWalked) - Number(b.hasWalked));
    this.believed = this.app.viewing.outlook ? this.inView.filter((sprite) => this.beliefIn(sprite)) : [];
    const others = this.believed.length ? this.inView.filter((each) => !this.beliefIn(each)) : this.inView;
    this.drawSprites(context, camera, others);
    this.ground.drawAbove(context, camera);
    this.darkness.draw(context, camera);
    context.globalAlpha = FADED;
    this.drawSprites(context, camera, this.believed);
    context.globalAlpha = 1;
  }

  nameTags(camera: Camera): NameTag[] {
    return [...new Set(this.named(camera))].slice(0, MOST_TAGS).map((sprite) => this.nameTag(camera, sprite));
  }

  /** A player's tap beside something is a walk. Anyone else's is meant for it. */
  pick(point: Point, camera: Camera): Entity | undefined {
    const distance = ({ x, y }: Point) => Math.hypot(x + 0.5 - point.x, y + 0.5 - point.y);
    const [nearest] = this.inView.toReversed().sort((a, b) => distance(a) - distance(b));
    const reach = Math.max(PICK_PIXELS / camera.scale, this.parts.walking.isOnMap ? 0.6 : 1);
    if (nearest && distance(nearest) <= reach) return nearest.entity;
    return this.inView.findLast((sprite) => {
      const { x, y, width, height } = this.extentOf(sprite);
      return point.x >= x && point.x < x + width && point.y >= y && point.y < y + height;
    })?.entity;
  }

  anchor(id: number): Point | undefined {
    const sprite = this.spriteOf(this.app.client.mirror.entities.get(id));
    return sprite && { x: sprite.x + 0.5, y: this.extentOf(sprite).y };
  }

  boxOf(id: number): Box | undefined {
    const sprite = this.sprites.get(id);
    return sprite && this.extentOf(sprite);
  }

  /** Its own, or that of what holds it. */
  private spriteOf(entity: Entity | undefined): Sprite | undefined {
    const { mirror } = this.app.viewing;
    const drawn = withHolders(mirror, mirror.entities.get(entity?.id ?? 0)).find(({ id }) =>
      this.sprites.has(id),
    );
    return drawn && this.sprites.get(drawn.id);
  }

  /** The belief that puts it where it is drawn, if it is not seen there. */
  private beliefIn({ entity }: Sprite): Belief | undefined {
    return this.app.viewing.outlook?.impressions.get(entity.id)?.place;
  }

  private spritesIn({ x, y, width, height }: Box): Sprite[] {
    const found: Sprite[] = [];
    const margin = this.parts.pictures.generation ? OVERHANG : 1;
    for (const sprite of this.sprites.values()) {
      const isInside = sprite.x > x - margin && sprite.x < x + width + margin && sprite.y > y - 1;
      if (isInside && sprite.y < y + height + margin) found.push(sprite);
    }
    return found;
  }

  private pictureOf({ entity }: Sprite) {
    const address = this.app.client.mirror.image(entity);
    const picture = address ? this.parts.pictures.get(address) : undefined;
    return picture && this.ground.tilePixels && picture;
  }

  /** In tiles. A picture stands on the middle of its tile's lower edge. */
  private extentOf(sprite: Sprite): Box {
    const picture = this.pictureOf(sprite);
    const [across = 1, down = 1] = this.ground.tilePixels ?? [];
    const size = sprite.hasWalked ? this.magnified : 1;
    const [width, height] = picture
      ? [(size * picture.width) / across, (size * picture.height) / down]
      : [1, 1];
    return { x: sprite.x + 0.5 - width / 2, y: sprite.y + 1 - height, width, height };
  }

  private glyphOf({ entity, color }: Sprite): OffscreenCanvas {
    const glyph = (entity.fields.glyph as string | undefined) || entity.name.charAt(0);
    let alike = this.glyphs.get(color);
    if (!alike) this.glyphs.set(color, (alike = new Map()));
    let picture = alike.get(glyph);
    if (!picture) alike.set(glyph, (picture = glyphPicture(glyph, color)));
    return picture;
  }

  private drawSprites(context: CanvasRenderingContext2D, camera: Camera, sprites: Sprite[]): void {
    const { scale } = camera;
    if (scale < SMALLEST_DOT) return this.specks.draw(context, camera, sprites);
    const dots = new Map<string, Sprite[]>();
    for (const sprite of sprites) {
      if (scale >= SMALLEST_PICTURE && this.drawPicture(context, camera, sprite)) continue;
      if (scale >= SMALLEST_GLYPH)
        context.drawImage(
          this.glyphOf(sprite),
          camera.toScreenX(sprite.x),
          camera.toScreenY(sprite.y),
          scale,
          scale,
        );
      else if (!dots.get(sprite.color)?.push(sprite)) dots.set(sprite.color, [sprite]);
    }
    // By colour, since changing that costs more than a dot.
    const size = Math.ceil(scale * 0.8);
    for (const [color, sprites] of dots) {
      context.fillStyle = color;
      for (const { x, y } of sprites)
        context.fillRect(Math.round(camera.toScreenX(x)), Math.round(camera.toScreenY(y)), size, size);
    }
  }

  /** False if it has none. A picture is taken to face right. */
  private drawPicture(context: CanvasRenderingContext2D, camera: Camera, sprite: Sprite): boolean {
    const picture = this.pictureOf(sprite);
    if (!picture) return false;
    const box = this.extentOf(sprite);
    const hop = HOP * Math.sin(sprite.progress(this.now) * Math.PI);
    const [x, y] = [camera.toScreenX(box.x), camera.toScreenY(box.y - hop)];
    const [width, height] = [box.width * camera.scale, box.height * camera.scale];
    const canvas = picture.at((width * devicePixelRatio) / picture.width);
    const { hidden } = sprite.entity.fields;
    if (hidden) context.globalAlpha /= 2;
    if (sprite.facesLeft) context.scale(-1, 1);
    context.drawImage(canvas, sprite.facesLeft ? -x - width : x, y, width, height);
    if (sprite.facesLeft) context.scale(-1, 1);
    if (hidden) context.globalAlpha *= 2;
    return true;
  }

  /** Whose names are shown, the most wanted first. Scenery such as `tree_7` goes without, and in a mind all that it need not learn. */
  private named(camera: Camera): Sprite[] {
    const { selected, viewing } = this.app;
    const own = [selected, viewing.mirror.you].flatMap((entity) => this.sprites.get(entity?.id ?? 0) ?? []);
    const first = [...own, ...this.believed];
    if (camera.scale < SMALLEST_NAMED) return first;
    const seen = viewing.outlook && new Set(viewing.outlook.mind.sees);
    if (seen) return [...first, ...this.inView.filter(({ entity }) => seen.has(entity.name))];
    const hasOwnName = ({ entity }: Sprite) => !!entity.fields.title || !/_\d+$/.test(entity.name);
    const walkers = this.inView.filter((sprite) => sprite.hasWalked && !hasOwnName(sprite));
    return [...first, ...this.inView.filter(hasOwnName), ...walkers];
  }

  private nameTag(camera: Camera, sprite: Sprite): NameTag {
    const { entity, x, y } = sprite;
    const { mirror, outlook } = this.app.viewing;
    const belief = this.beliefIn(sprite);
    return {
      x: camera.toScreenX(x + 0.5),
      y: camera.toScreenY(y + 1) + 3,
      text: belief ? `${mirror.title(entity)} · ${outlook?.wording.age(belief, "")}` : mirror.title(entity),
      color: entity.id === this.app.selected?.id ? ACCENT : undefined,
      isFalse: belief?.true === false,
      shift: belief && 1,
    };
  }

  /** On the ground, around the feet. */
  private ring(
    context: CanvasRenderingContext2D,
    camera: Camera,
    tile: Point | undefined,
    color: string,
  ): void {
    if (!tile) return;
    const radius = Math.max(camera.scale * 0.48, 8);
    context.strokeStyle = color;
    context.lineWidth = 2;
    context.beginPath();
    context.ellipse(
      camera.toScreenX(tile.x + 0.5),
      camera.toScreenY(tile.y + 0.82),
      radius,
      radius / 2,
      0,
      0,
      2 * Math.PI,
    );
    context.stroke();
  }
}
