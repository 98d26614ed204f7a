import type { Entity } from "troupe-client";
import type { Camera, Point } from "./camera.js";

export interface Scene {
  /** Takes in the mirror as it is now. */
  update(): void;
  /** Moves what is drawn this share of the way to where it belongs. Returns whether anything is still moving. */
  glide(share: number): boolean;
  /** Points the camera at what matters, until the user takes it over. */
  frame(camera: Camera): void;
  draw(context: CanvasRenderingContext2D, camera: Camera): void;
  pick(point: Point): Entity | undefined;
}

/** Something that is drawn on its way to its place. */
export interface Mover extends Point {
  target: Point;
}

export const ACCENT = "#f2b84b";
export const FONT = "system-ui, sans-serif";
const ARRIVED = 0.01;

export function glideAll(movers: Iterable<Mover>, share: number): boolean {
  let moving = false;
  for (const mover of movers) {
    const dx = mover.target.x - mover.x;
    const dy = mover.target.y - mover.y;
    const arrives = Math.abs(dx) + Math.abs(dy) < ARRIVED;
    mover.x += arrives ? dx : dx * share;
    mover.y += arrives ? dy : dy * share;
    moving ||= !arrives;
  }
  return moving;
}

// The browser's own colours of these names are too dark against the stage.
const LIGHTER: Record<string, string> = {
  red: "#f0595e",
  green: "#46a758",
  blue: "#5a9cff",
  black: "#5c6370",
  purple: "#a07ce8",
  brown: "#b9793a",
};

export function colorOf(entity: Entity): string {
  const color = ((entity.fields.color as string | undefined) || "#d7dce5").toLowerCase();
  return LIGHTER[color] ?? color;
}
