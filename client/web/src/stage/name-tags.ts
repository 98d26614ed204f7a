import type { Box, Point } from "./camera.js";
import { FONT } from "./scene.js";
import { shortened } from "./text.js";

const HEIGHT = 16;
const WIDEST = 150;
const MOST_TAGS = 60;

export interface NameTag extends Point {
  text: string;
  color: string;
}

export function overlaps(a: Box, b: Box): boolean {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

/** Each hangs from its point on the screen. One that would cover an earlier one is left out. */
export function drawNameTags<Named>(
  context: CanvasRenderingContext2D,
  all: Named[],
  tagOf: (named: Named) => NameTag,
): void {
  const taken: Box[] = [];
  context.font = `600 11px ${FONT}`;
  context.textAlign = "center";
  context.textBaseline = "middle";
  for (const { x, y, text, color } of all.slice(0, MOST_TAGS).map(tagOf)) {
    const shown = shortened(context, text, WIDEST);
    const width = context.measureText(shown).width + 10;
    const box = { x: x - width / 2, y, width, height: HEIGHT };
    if (taken.some((other) => overlaps(box, other))) continue;
    taken.push(box);
    context.fillStyle = "#0b0e14b8";
    context.beginPath();
    context.roundRect(box.x, y, width, HEIGHT, HEIGHT / 2);
    context.fill();
    context.fillStyle = color;
    context.fillText(shown, x, y + HEIGHT / 2 + 0.5);
  }
}
