// The map's own pictures, as docs/protocol.md gives them, painted onto any part of the map.
import { imageUrl } from "troupe-client";
import type { Box } from "./camera.js";
import { persistently, type Picture, type Pictures } from "./pictures.js";

type Context = OffscreenCanvasRenderingContext2D;

interface Tile {
  image: string;
  flips: number;
  x: number;
  y: number;
}

/** A block of tiles if it has `columns`, else one `tile` that may stand anywhere. All lengths are in the art's pixels. */
interface Piece {
  layer: number;
  above: boolean;
  opacity: number;
  x: number;
  y: number;
  columns?: number;
  runs?: number[];
  tile?: number;
  box?: [left: number, top: number, width: number, height: number];
  rotation?: number;
}

interface ArtFile {
  tile: [width: number, height: number];
  ground: string;
  tiles: Tile[];
  pieces: Piece[];
}

const FLIPPED = { across: 4, down: 2, diagonally: 1 };

function expand(runs: number[]): Uint16Array {
  const cells = new Uint16Array(runs.reduce((sum, count, index) => sum + (index % 2) * count, 0));
  for (let i = 0, at = 0; i < runs.length; i += 2) cells.fill(runs[i] ?? 0, at, (at += runs[i + 1] ?? 0));
  return cells;
}

function paintTile(context: Context, picture: Picture, { flips }: Tile, box: Box, scale: number): void {
  const { x, y, width, height } = box;
  if (!flips) return context.drawImage(picture.at(scale), x, y, width, height);
  context.save();
  context.translate(x + width / 2, y + height / 2);
  context.scale(flips & FLIPPED.across ? -width : width, flips & FLIPPED.down ? -height : height);
  if (flips & FLIPPED.diagonally) context.transform(0, 1, 1, 0, 0, 0);
  context.drawImage(picture.at(scale), -0.5, -0.5, 1, 1);
  context.restore();
}

export class MapArt {
  readonly tileWidth: number;
  readonly tileHeight: number;
  readonly hasTiles: boolean;
  readonly hasTilesAbove: boolean;
  private readonly cells = new Map<Piece, Uint16Array>();

  private constructor(
    private readonly file: ArtFile,
    private readonly pictures: Pictures,
  ) {
    [this.tileWidth, this.tileHeight] = file.tile;
    this.hasTiles = file.pieces.length > 0;
    this.hasTilesAbove = file.pieces.some(({ above }) => above);
    file.pieces.sort((a, b) => a.layer - b.layer || a.y - b.y);
    for (const piece of file.pieces) if (piece.runs) this.cells.set(piece, expand(piece.runs));
  }

  static async load(hash: string, pictures: Pictures): Promise<MapArt> {
    const file = await persistently(async () => (await fetch(imageUrl(pictures.link, hash))).json());
    return new MapArt(file as ArtFile, pictures);
  }

  get ground(): Picture | undefined {
    return this.pictures.get(this.file.ground);
  }

  /** Paints an area of tiles, with its corner at the context's origin and `level` pixels to a tile. */
  paint(context: Context, tiles: Box, level: number, above: boolean): void {
    const { tileWidth, tileHeight } = this;
    const area = {
      x: tiles.x * tileWidth,
      y: tiles.y * tileHeight,
      width: tiles.width * tileWidth,
      height: tiles.height * tileHeight,
    };
    const scale = level / Math.min(tileWidth, tileHeight);
    context.scale(level / tileWidth, level / tileHeight);
    context.translate(-area.x, -area.y);
    if (!above) this.paintGround(context, area, scale);
    const pictures = this.file.tiles.map(({ image }) => this.pictures.get(image));
    const overhang = this.overhang(pictures);
    for (const piece of this.file.pieces) {
      if (piece.above !== above) continue;
      context.globalAlpha = piece.opacity;
      if (piece.columns) this.paintBlock(context, piece, pictures, { area, overhang, scale });
      else this.paintObject(context, piece, pictures, scale);
    }
  }

  /** How far a painted tile may reach beyond its own cell. */
  private overhang(pictures: (Picture | undefined)[]): number {
    return this.file.tiles.reduce((most, { x, y }, index) => {
      const { width = 0, height = 0 } = pictures[index] ?? {};
      return Math.max(most, width - this.tileWidth + Math.abs(x), height - this.tileHeight + Math.abs(y));
    }, 0);
  }

  private paintGround(context: Context, area: Box, scale: number): void {
    const { ground } = this;
    if (!ground) return;
    const canvas = ground.at(scale);
    const pattern = context.createPattern(canvas, "repeat") as CanvasPattern;
    pattern.setTransform({ a: ground.width / canvas.width, d: ground.height / canvas.height });
    context.fillStyle = pattern;
    context.fillRect(area.x, area.y, area.width, area.height);
  }

  /** As in Tiled, a tile that is larger than its cell stands on the cell's bottom left corner. */
  private paintBlock(
    context: Context,
    piece: Piece,
    pictures: (Picture | undefined)[],
    { area, overhang, scale }: { area: Box; overhang: number; scale: number },
  ): void {
    const { columns = 1 } = piece;
    const cells = this.cells.get(piece) as Uint16Array;
    const span = (start: number, length: number, step: number, count: number) =>
      [
        Math.max(Math.floor((start - overhang) / step), 0),
        Math.min(Math.ceil((start + length + overhang) / step), count),
      ] as const;
    const [left, right] = span(area.x - piece.x, area.width, this.tileWidth, columns);
    const [top, bottom] = span(area.y - piece.y, area.height, this.tileHeight, cells.length / columns);
    for (let row = top; row < bottom; row++) {
      for (let column = left; column < right; column++) {
        const index = (cells[row * columns + column] ?? 0) - 1;
        const [tile, picture] = [this.file.tiles[index], pictures[index]];
        if (!tile || !picture) continue;
        const { width, height } = picture;
        const x = piece.x + column * this.tileWidth + tile.x;
        const y = piece.y + (row + 1) * this.tileHeight - height + tile.y;
        paintTile(context, picture, tile, { x, y, width, height }, scale);
      }
    }
  }

  private paintObject(
    context: Context,
    piece: Piece,
    pictures: (Picture | undefined)[],
    scale: number,
  ): void {
    const index = (piece.tile ?? 0) - 1;
    const [tile, picture] = [this.file.tiles[index], pictures[index]];
    if (!tile || !picture) return;
    const [left, top, width, height] = piece.box ?? [0, 0, picture.width, picture.height];
    context.save();
    context.translate(piece.x, piece.y);
    context.rotate(((piece.rotation ?? 0) * Math.PI) / 180);
    paintTile(context, picture, tile, { x: left + tile.x, y: top + tile.y, width, height }, scale);
    context.restore();
  }
}
