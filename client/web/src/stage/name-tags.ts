import type { Box, Camera, Point } from "./camera.js";
import { FONT } from "./scene.js";
import { shortened } from "./text.js";

export const TAG_HEIGHT = 16;
const WIDEST = 150;
const WIDEST_OF_A_BELIEF = 280;
export const MOST_TAGS = 60;
/** By how many lines a tag that has a `shift` may give way. */
const SHIFTS = [1, 2];

export interface NameTag extends Point {
  text: string;
  color?: string;
  /** It tells of a false belief. */
  isFalse?: boolean;
  /** It tells of a belief, so it may be longer, and gives way upwards or downwards. */
  shift?: -1 | 1;
  /** What it names, on the screen. With no room below that, it goes above or beside it. */
  around?: Box;
}

export function overlaps(a: Box, b: Box): boolean {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

/** The best first. */
function placesFor({ x, y, shift, around }: NameTag, width: number): Point[] {
  const shifted = shift
    ? SHIFTS.map((lines) => ({ x: x - width / 2, y: y + lines * shift * (TAG_HEIGHT + 1) }))
    : [];
  const nearby = around && [
    { x: x - width / 2, y: around.y - TAG_HEIGHT - 1 },
    { x: around.x + around.width, y: around.y + around.height - TAG_HEIGHT },
    { x: around.x - width, y: around.y + around.height - TAG_HEIGHT },
  ];
  return [{ x: x - width / 2, y }, ...(nearby ?? []), ...shifted];
}

/** Each hangs from its point on the screen. One that can only cover a face or an earlier one is left out. */
export function drawNameTags(
  context: CanvasRenderingContext2D,
  camera: Camera,
  tags: NameTag[],
  faces: Box[],
): void {
  if (!tags.length) return;
  const taken = [...faces];
  context.font = `600 11px ${FONT}`;
  context.textAlign = "center";
  context.textBaseline = "middle";
  for (const tag of tags) {
    const { x, y, text, color = "#f3f5f9", isFalse, shift } = tag;
    if (x < 0 || x > camera.width || y < -TAG_HEIGHT || y > camera.height) continue;
    const shown = shortened(context, isFalse ? `× ${text}` : text, shift ? WIDEST_OF_A_BELIEF : WIDEST);
    const width = context.measureText(shown).width + 10;
    const box = placesFor(tag, width)
      .map(({ x, y }) => ({
        x: Math.max(Math.min(x, camera.width - width), 0),
        y,
        width,
        height: TAG_HEIGHT,
      }))
      .find((place) => !taken.some((other) => overlaps(place, other)));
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
