// Which tiles one can see, by the server's own rule. This only draws the dark: a player is sent nothing that is in it.
import type { Entity, Mirror, Position } from "troupe-client";
import { withHolders } from "../minds/outlook.js";
import type { Point } from "./camera.js";
import { isWall, type Terrain } from "./ground.js";

export const COMPASS = ["north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest"];

/** The answer to the question `sight`, and a mind's `sight`. */
export interface Senses {
  aware?: boolean;
  radius: number;
  /** The direction in which the player faces, and the cosine of half their field of view. */
  cone?: Point & { cosine: number };
  opaque: Position[];
}

export interface Viewpoint extends Point, Senses {
  /** Whether a tile hides what lies behind it. */
  blocks(x: number, y: number): boolean;
}

export function viewpointOf(terrain: Terrain, tile: Point, senses: Senses): Viewpoint {
  const opaque = new Set(senses.opaque.map(([x, y]) => y * terrain.width + x));
  return { ...senses, ...tile, blocks: (x, y) => isWall(terrain, x, y) || opaque.has(y * terrain.width + x) };
}

/** Where it stands, or what holds it does. */
export function tileOf(mirror: Mirror, entity: Entity | undefined): Point | undefined {
  const position = withHolders(mirror, entity).find(({ fields }) => fields.pos)?.fields.pos as
    Position | undefined;
  return position && { x: position[0], y: position[1] };
}

/** As `count_walls` in server/lang/sight.c: always traced from the upper end, so that it is the same both ways. */
function lineIsClear(a: Point, b: Point, blocks: (x: number, y: number) => boolean): boolean {
  const [start, end] = a.y < b.y || (a.y === b.y && a.x < b.x) ? [a, b] : [b, a];
  const [width, height, across] = [Math.abs(end.x - start.x), end.y - start.y, Math.sign(end.x - start.x)];
  let { x, y } = start;
  for (let left = Math.max(width, height), error = width - height; left > 0; left--) {
    const [sideways, down] = [2 * error >= -height, 2 * error <= width];
    const [nextX, nextY] = [x + (sideways ? across : 0), y + Number(down)];
    if (sideways && down && blocks(x, nextY) && blocks(nextX, y)) return false;
    if (left > 1 && blocks(nextX, nextY)) return false;
    error += (down ? width : 0) - (sideways ? height : 0);
    [x, y] = [nextX, nextY];
  }
  return true;
}

/** Everything that limits sight goes here. */
export function sees(viewpoint: Viewpoint, tile: Point): boolean {
  const { radius, cone } = viewpoint;
  const [dx, dy] = [tile.x - viewpoint.x, tile.y - viewpoint.y];
  const isWithin = (reach: number) => reach >= 0 && dx * dx + dy * dy <= reach * (reach + 1);
  const isAhead =
    !cone ||
    isWithin(1) ||
    dx * cone.x + dy * cone.y >= cone.cosine * Math.hypot(dx, dy) * Math.hypot(cone.x, cone.y);
  return isWithin(radius) && isAhead && lineIsClear(viewpoint, tile, viewpoint.blocks);
}
