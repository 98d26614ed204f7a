import type { Point } from "./camera.js";
import type { Door } from "./rooms.js";

const MOST_TO_ARRANGE = 600;
const WORK = 4e6;
const MOST_ROUNDS = 60;
const GOLDEN_ANGLE = 2.39996;

/** How many doors lie between one room and each of the others; a few more than the most if there is no way. */
function stepsFrom(start: number, neighbours: number[][]): number[] {
  const steps = neighbours.map(() => -1);
  steps[start] = 0;
  const queue = [start];
  for (const room of queue) {
    for (const next of neighbours[room] ?? []) {
      if (steps[next] !== -1) continue;
      steps[next] = (steps[room] ?? 0) + 1;
      queue.push(next);
    }
  }
  const apart = Math.max(...steps) / 2 + Math.sqrt(neighbours.length) / 2 + 0.5;
  return steps.map((count) => (count < 0 ? apart : count));
}

/** Moves a point to where its distances to the others best match the steps: one move of stress majorisation. */
function relax(point: Point, points: Point[], steps: number[]): void {
  const sum = { x: 0, y: 0, weight: 0 };
  points.forEach((other, index) => {
    const wanted = steps[index];
    if (!wanted) return;
    const stretch = wanted / (Math.hypot(point.x - other.x, point.y - other.y) || 1);
    const weight = 1 / (wanted * wanted);
    sum.x += weight * (other.x + (point.x - other.x) * stretch);
    sum.y += weight * (other.y + (point.y - other.y) * stretch);
    sum.weight += weight;
  });
  if (sum.weight) Object.assign(point, { x: sum.x / sum.weight, y: sum.y / sum.weight });
}

/** Turns the points so that they spread most from left to right, as screens do. */
function level(points: Point[]): void {
  const mean = (value: (point: Point) => number) =>
    points.reduce((sum, point) => sum + value(point), 0) / points.length;
  const [x, y] = [mean((point) => point.x), mean((point) => point.y)];
  const slant = mean((point) => (point.x - x) * (point.y - y));
  const angle =
    Math.atan2(
      2 * slant,
      mean((point) => (point.x - x) ** 2 - (point.y - y) ** 2),
    ) / 2;
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  for (const point of points)
    Object.assign(point, { x: point.x * cos + point.y * sin, y: point.y * cos - point.x * sin });
}

/** Places rooms about one unit apart for each door between them. */
export function arrange(ids: number[], doors: Door[]): Map<number, Point> {
  const indexes = new Map(ids.map((id, index) => [id, index]));
  const neighbours = ids.map((): number[] => []);
  for (const [from, to] of doors.map((door) => door.map((id) => indexes.get(id) ?? 0) as Door)) {
    neighbours[from]?.push(to);
    neighbours[to]?.push(from);
  }
  const spiral = (index: number) => ({
    x: Math.sqrt(index) * Math.cos(index * GOLDEN_ANGLE),
    y: Math.sqrt(index) * Math.sin(index * GOLDEN_ANGLE) * 0.7,
  });
  const points = ids.map((_, index) => spiral(index + 1));
  const steps = ids.length > MOST_TO_ARRANGE ? [] : ids.map((_, index) => stepsFrom(index, neighbours));
  for (let round = 0; round < Math.min(MOST_ROUNDS, WORK / ids.length ** 2); round++) {
    steps.forEach((row, index) => relax(points[index] as Point, points, row));
  }
  level(points);
  return new Map(ids.map((id, index) => [id, points[index] as Point]));
}
