import type { Schema } from "troupe-client";
import type { Box, Camera } from "./camera.js";
import { MapArt } from "./map-art.js";
import { levelFor, newCanvas, type Pictures } from "./pictures.js";
import { Tiles } from "./tiles.js";

export type Terrain = NonNullable<Schema["map"]>;

const DEFAULT_TILE_PIXELS = 16;
const CHUNK_PIXELS = 512;
const FINEST_LEVEL = 256;
const MOST_CHUNKS_KEPT = 64;
/** With more in view, painting them would hold up a frame, and each would be a speck. */
const MOST_TILES_PAINTED = 100_000;

export function isWall({ walls, width }: Terrain, x: number, y: number): boolean {
  const tile = y * width + x;
  return !!walls && x >= 0 && x < width && ((walls[tile >> 3] ?? 0) >> (tile & 7)) % 2 === 1;
}

/** What does not move on a map. Its art is painted in squares, once for each doubling of the zoom. */
export class Ground {
  private art?: MapArt;
  private readonly walls?: Tiles;
  /** The most recently drawn come last. */
  private readonly chunks = new Map<string, OffscreenCanvas>();
  private paintedGeneration = 0;

  constructor(
    readonly terrain: Terrain,
    private readonly pictures: Pictures,
  ) {
    const { walls, width, height, art } = terrain;
    if (walls)
      this.walls = new Tiles({ x: 0, y: 0, width, height }, (x, y) =>
        isWall(terrain, x, y) ? [84, 94, 112, 255] : undefined,
      );
    if (art) this.load(art).catch(console.warn);
  }

  /** How many of a picture's pixels make a tile; undefined until that is known. */
  get tilePixels(): [width: number, height: number] | undefined {
    if (!this.terrain.art) return [DEFAULT_TILE_PIXELS, DEFAULT_TILE_PIXELS];
    return this.art && [this.art.tileWidth, this.art.tileHeight];
  }

  drawBelow(context: CanvasRenderingContext2D, camera: Camera): void {
    const { width, height } = this.terrain;
    const whole = [
      camera.toScreenX(0),
      camera.toScreenY(0),
      width * camera.scale,
      height * camera.scale,
    ] as const;
    const isPainted = this.isPainted(camera) && (this.art?.hasTiles || this.art?.ground);
    const ground = this.art?.ground;
    context.fillStyle = "#1a212b";
    if (isPainted) this.drawChunks(context, camera, false);
    else if (ground) context.drawImage(ground.at(1 / Math.max(ground.width, ground.height)), ...whole);
    else context.fillRect(...whole);
    if (!isPainted || !this.art?.hasTiles) this.walls?.draw(context, camera);
  }

  drawAbove(context: CanvasRenderingContext2D, camera: Camera): void {
    if (this.art?.hasTilesAbove && this.isPainted(camera)) this.drawChunks(context, camera, true);
  }

  private async load(hash: string): Promise<void> {
    this.art = await MapArt.load(hash, this.pictures);
    this.pictures.onArrival();
  }

  private isPainted(camera: Camera): boolean {
    const { width, height } = camera.tilesInView(this.terrain);
    return width * height <= MOST_TILES_PAINTED;
  }

  private chunk(tiles: Box, level: number, above: boolean): OffscreenCanvas {
    const key = `${tiles.x} ${tiles.y} ${level} ${above}`;
    let canvas = this.chunks.get(key);
    if (!canvas) {
      const [made, context] = newCanvas(tiles.width * level, tiles.height * level);
      this.art?.paint(context, tiles, level, above);
      canvas = made;
    }
    this.chunks.delete(key);
    this.chunks.set(key, canvas);
    return canvas;
  }

  private drawChunks(context: CanvasRenderingContext2D, camera: Camera, above: boolean): void {
    if (this.paintedGeneration !== this.pictures.generation) this.chunks.clear();
    this.paintedGeneration = this.pictures.generation;
    const level = Math.min(Math.max(levelFor(camera.scale * devicePixelRatio), 1), FINEST_LEVEL);
    const side = CHUNK_PIXELS / level;
    const view = camera.tilesInView(this.terrain);
    // On whole pixels, so that no seam shows between two.
    const snap = (screen: number) => Math.round(screen * devicePixelRatio) / devicePixelRatio;
    let drawn = 0;
    for (let y = view.y - (view.y % side); y < view.y + view.height; y += side) {
      for (let x = view.x - (view.x % side); x < view.x + view.width; x += side, drawn++) {
        const width = Math.min(side, this.terrain.width - x);
        const height = Math.min(side, this.terrain.height - y);
        const [left, top] = [snap(camera.toScreenX(x)), snap(camera.toScreenY(y))];
        const [right, bottom] = [snap(camera.toScreenX(x + width)), snap(camera.toScreenY(y + height))];
        context.drawImage(
          this.chunk({ x, y, width, height }, level, above),
          left,
          top,
          right - left,
          bottom - top,
        );
      }
    }
    for (const key of this.chunks.keys())
      if (this.chunks.size > MOST_CHUNKS_KEPT + 2 * drawn) this.chunks.delete(key);
  }
}
