import type { Box, Camera, Point } from "./camera.js";
import { FONT } from "./scene.js";
import { shortened } from "./text.js";

export const TAG_HEIGHT = 16;
const WIDEST = 150;
const WIDEST_OF_A_BELIEF = 280;
export const MOST_TAGS = 60;
/** How many lines a tag that has a `shift` may give way. */
const MOST_SHIFTS = 2;

export interface NameTag extends Point {
  text: string;
  color?: string;
  /** It tells of a false belief. */
  isFalse?: boolean;
  /** It tells of a belief, so it may be longer, and gives way upwards or downwards. */
  shift?: -1 | 1;
}

export function overlaps(a: Box, b: Box): boolean {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

function freePlace(wanted: Box, shift: number, taken: Box[]): Box | undefined {
  for (let lines = 0; lines <= (shift ? MOST_SHIFTS : 0); lines++) {
    const box = { ...wanted, y: wanted.y + lines * shift * (TAG_HEIGHT + 1) };
    if (!taken.some((other) => overlaps(box, other))) return box;
  }
}

/** Each hangs from its point on the screen. One that would cover an earlier one is left out. */
export function drawNameTags(context: CanvasRenderingContext2D, camera: Camera, tags: NameTag[]): void {
  if (!tags.length) return;
  const taken: Box[] = [];
  context.font = `600 11px ${FONT}`;
  context.textAlign = "center";
  context.textBaseline = "middle";
  for (const { x, y, text, color = "#f3f5f9", isFalse, shift = 0 } of tags) {
    if (x < 0 || x > camera.width || y < -TAG_HEIGHT || y > camera.height) continue;
    const shown = shortened(context, isFalse ? `× ${text}` : text, shift ? WIDEST_OF_A_BELIEF : WIDEST);
    const width = context.measureText(shown).width + 10;
    const left = Math.max(Math.min(x - width / 2, camera.width - width), 0);
    const box = freePlace({ x: left, y, width, height: TAG_HEIGHT }, shift, taken);
    if (!box) continue;
    taken.push(box);
    context.fillStyle = isFalse ? "#96262dee" : "#0b0e14b8";
    context.beginPath();
    context.roundRect(box.x, box.y, width, TAG_HEIGHT, TAG_HEIGHT / 2);
    context.fill();
    context.fillStyle = color;
    context.fillText(shown, box.x + width / 2, box.y + TAG_HEIGHT / 2 + 0.5);
  }
}
