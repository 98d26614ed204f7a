// Puts rooms into the cells of a grid that fills the stage, with those that a door joins side by side where they can be.
import type { Point } from "./camera.js";
import { arrange } from "./layout.js";
import type { Door } from "./rooms.js";

const ROOM_SHAPE = 1.5;
const MOST_TO_IMPROVE = 30;
const SWAPS_A_ROOM = 250;
/** How much smaller the rooms may get, as a share, for each awkward door that this spares. */
const WORTH_OF_A_DOOR = 0.15;

export interface Grid {
  columns: number;
  rows: number;
  /** By room. */
  cells: Map<number, Point>;
}

/** Rooms from left to right into columns, and in each from top to bottom. */
function deal(places: Map<number, Point>, columns: number, rows: number): Grid {
  const turned = [...places].map(([id, { x, y }]) => (rows > columns ? { id, x: y, y: x } : { id, x, y }));
  turned.sort((a, b) => a.x - b.x);
  const cells = new Map<number, Point>();
  for (let x = 0; x < columns; x++) {
    const column = turned.slice(x * rows, (x + 1) * rows).sort((a, b) => a.y - b.y);
    column.forEach(({ id }, y) => cells.set(id, { x, y }));
  }
  return { columns, rows, cells };
}

/** Nothing for a door between neighbours, a little across a corner, and much for one that passes under a room. */
function awkwardness({ cells }: Grid, doors: Door[]): number {
  let sum = 0;
  for (const door of doors) {
    const a = cells.get(door[0]) as Point;
    const b = cells.get(door[1]) as Point;
    const across = Math.abs(a.x - b.x);
    const down = Math.abs(a.y - b.y);
    sum += across + down === 1 ? 0 : Math.max(across, down) === 1 ? 1 : 2 + across + down;
  }
  return sum;
}

/** Simulated annealing, with a generator of its own so that one world always looks the same. */
function improve(grid: Grid, doors: Door[]): void {
  const ids = [...grid.cells.keys()];
  let seed = 1;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const below = (limit: number) => Math.floor(random() * limit);
  const swaps = SWAPS_A_ROOM * ids.length;
  let cost = awkwardness(grid, doors);
  for (let left = swaps; left > 0 && cost > 0; left--) {
    const id = ids[below(ids.length)] as number;
    const from = grid.cells.get(id) as Point;
    const to = { x: below(grid.columns), y: below(grid.rows) };
    const other =
      ids.find((each) => grid.cells.get(each)?.x === to.x && grid.cells.get(each)?.y === to.y) ?? id;
    grid.cells.set(other, from).set(id, to);
    const swapped = awkwardness(grid, doors);
    if (random() < Math.exp(((cost - swapped) * swaps) / left / 1.5)) cost = swapped;
    else grid.cells.set(other, to).set(id, from);
  }
}

function withoutEmptyTracks({ cells }: Grid): Grid {
  const used = (axis: "x" | "y") =>
    [...new Set([...cells.values()].map((cell) => cell[axis]))].sort((a, b) => a - b);
  const [xs, ys] = [used("x"), used("y")];
  const moved = [...cells].map(([id, { x, y }]): [number, Point] => [
    id,
    { x: xs.indexOf(x), y: ys.indexOf(y) },
  ]);
  return { columns: xs.length, rows: ys.length, cells: new Map(moved) };
}

/** `shape` is the stage's width over its height. */
export function gridFor(ids: number[], allDoors: Door[], shape: number): Grid {
  const doors = [
    ...new Map(allDoors.map(([a, b]) => [`${Math.min(a, b)} ${Math.max(a, b)}`, [a, b] as Door])).values(),
  ];
  const places = arrange(ids, doors);
  const columns = Math.max(Math.round(Math.sqrt((ids.length * shape) / ROOM_SHAPE)), 1);
  const dealInto = (count: number, spareRows = 0) =>
    deal(places, count, Math.ceil(ids.length / count) + spareRows);
  if (!ids.length || ids.length > MOST_TO_IMPROVE) return dealInto(columns);
  const grids = [
    dealInto(columns),
    dealInto(columns + 1),
    dealInto(Math.max(columns - 1, 1)),
    dealInto(columns, 1),
  ];
  const fit = ({ columns, rows }: Grid) =>
    Math.log((Math.min(shape / columns / ROOM_SHAPE, 1 / rows) * ids.length) / columns / rows);
  const merit = (grid: Grid) => fit(grid) - WORTH_OF_A_DOOR * awkwardness(grid, doors);
  let best: Grid | undefined;
  for (const grid of grids.sort((a, b) => fit(b) - fit(a))) {
    if (best && merit(best) >= fit(grid)) break;
    improve(grid, doors);
    const improved = withoutEmptyTracks(grid);
    if (!best || merit(improved) > merit(best)) best = improved;
  }
  return best as Grid;
}
