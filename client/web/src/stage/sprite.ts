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
  private writtenPos: unknown;
  hasWalked = false;
  facesLeft = false;
  private msATile = FIRST_MS_A_TILE;
  private steppedAt = -Infinity;
  private stepLength = 1;

  constructor(public entity: Entity) {
    super(...(entity.fields.pos as Position));
  }

  /** Returns whether it has been given a new place to go to. */
  follow(entity: Entity, now: number): boolean {
    const { pos, color } = entity.fields;
    this.entity = entity;
    if (color !== this.writtenColor) this.color = colorOf(entity);
    this.writtenColor = color;
    if (pos === this.writtenPos) return false;
    this.writtenPos = pos;
    const { 0: x, 1: y } = pos as Position;
    const { target } = this;
    if (x === target.x && y === target.y) return false;
    const length = Math.hypot(x - target.x, y - target.y);
    const pace = (now - this.steppedAt) / this.stepLength;
    if (pace < SLOWEST_MS_A_TILE) this.msATile = (this.msATile + pace) / 2;
    if (x !== target.x) this.facesLeft = x < target.x;
    this.hasWalked = true;
    this.steppedAt = now;
    this.stepLength = length;
    this.aim({ x, y }, now, length > LONGEST_GLIDE ? 0 : length * this.msATile * TRAIL);
    return true;
  }
}
