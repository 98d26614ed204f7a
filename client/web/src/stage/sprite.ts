import type { Entity, Position } from "troupe-client";
import { colorOf, Glide } from "./scene.js";

const LONGEST_GLIDE = 3;
const FIRST_MS_A_TILE = 200;
/** A longer time between two steps is a rest, and says nothing of the pace. */
const SLOWEST_MS_A_TILE = 550;
/** Steps arrive unevenly. Trailing a little keeps the next one from being late. */
const TRAIL = 1.12;

/** An entity on the map. A step is sent as it begins, so it is drawn at the pace of the step before. */
export class Sprite extends Glide {
  /** Kept here, since a frame may draw ten thousand. */
  color = "";
  private writtenColor: unknown = NaN;
  hasWalked = false;
  facesLeft = false;
  private msATile = FIRST_MS_A_TILE;
  private steppedAt = -Infinity;
  private stepLength = 1;

  constructor(public entity: Entity) {
    super(...(entity.fields.pos as Position));
  }

  follow(entity: Entity, now: number): void {
    const { 0: x, 1: y } = entity.fields.pos as Position;
    const { target } = this;
    this.entity = entity;
    if (entity.fields.color !== this.writtenColor) this.color = colorOf(entity);
    this.writtenColor = entity.fields.color;
    if (x === target.x && y === target.y) return;
    const length = Math.hypot(x - target.x, y - target.y);
    const pace = (now - this.steppedAt) / this.stepLength;
    if (pace < SLOWEST_MS_A_TILE) this.msATile = (this.msATile + pace) / 2;
    if (x !== target.x) this.facesLeft = x < target.x;
    this.hasWalked = true;
    this.steppedAt = now;
    this.stepLength = length;
    this.aim({ x, y }, now, length > LONGEST_GLIDE ? 0 : length * this.msATile * TRAIL);
  }
}
