import type { Entity } from "troupe-client";
import type { Box, Camera, Point } from "./camera.js";
import type { NameTag } from "./name-tags.js";

export interface Scene {
  /** Takes in the mirror as it is now. */
  update(now: number, camera: Camera): void;
  /** Moves what is drawn on towards where it belongs. Returns whether anything is still moving. */
  glide(now: number, camera: Camera): boolean;
  /** Points the camera at what matters, until the user takes it over. */
  frame(camera: Camera): void;
  draw(context: CanvasRenderingContext2D, camera: Camera): void;
  /** The names to write over it, the most wanted first. */
  nameTags?(camera: Camera): NameTag[];
  pick(point: Point, camera: Camera): Entity | undefined;
  /** The point above an entity at which its speech appears, if it is drawn. */
  anchor(id: number): Point | undefined;
  /** Where an entity is drawn, if it is drawn itself. */
  boxOf(id: number): Box | undefined;
}

export const ACCENT = "#f2b84b";
export const FALSEHOOD = "#ff7b7b";
/** How opaque something is that a mind believes to be there, and does not see. */
export const FADED = 0.68;
export const BACKGROUND = "#0e1116";
export const FONT = "system-ui, sans-serif";

/** A point that goes to its target at an even pace. */
export class Glide implements Point {
  target: Point;
  private from: Point;
  private start = 0;
  private duration = 0;

  constructor(
    public x: number,
    public y: number,
  ) {
    this.from = this.target = { x, y };
  }

  aim(target: Point, now: number, duration: number): void {
    this.from = { x: this.x, y: this.y };
    this.target = target;
    this.start = now;
    this.duration = duration;
  }

  /** How far it has come, from 0 to 1. */
  progress(now: number): number {
    return now >= this.start + this.duration ? 1 : Math.max(now - this.start, 0) / this.duration;
  }

  /** Returns whether it is still on its way. */
  advance(now: number): boolean {
    if (this.x === this.target.x && this.y === this.target.y) return false;
    const share = this.progress(now);
    if (share === 1) this.from = this.target;
    this.x = this.from.x + (this.target.x - this.from.x) * share;
    this.y = this.from.y + (this.target.y - this.from.y) * share;
    return share < 1;
  }
}

export function glideAll(all: Iterable<Glide>, now: number): boolean {
  let moving = false;
  for (const glide of all) moving = glide.advance(now) || moving;
  return moving;
}

// The browser's own colours of these names are too dark against the stage.
const LIGHTER = new Map([
  ["red", "#f0595e"],
  ["green", "#46a758"],
  ["blue", "#5a9cff"],
  ["black", "#5c6370"],
  ["purple", "#a07ce8"],
  ["brown", "#b9793a"],
]);

export function colorOf(entity: Entity, otherwise = "#d7dce5"): string {
  const color = ((entity.fields.color as string | undefined) || otherwise).toLowerCase();
  return LIGHTER.get(color) ?? color;
}
