import { type Entity, Mirror, type Position } from "troupe-client";
import { type Belief, isPlace, type Mind } from "./report.js";
import { Wording } from "./wording.js";

/** What a mind believes of one entity that it does not see. */
export interface Impression {
  /** Undefined if where it is needs no learning. */
  place?: Belief;
  /** The false ones of its other beliefs. */
  mistakes: Belief[];
}

/** The world as one mind believes it, made from the host's mirror of the truth. */
export class Outlook {
  /** Its `you` is the believer. */
  readonly mirror = new Mirror();
  /** By the entity's id. */
  readonly impressions = new Map<number, Impression>();
  readonly wording: Wording;

  constructor(
    truth: Mirror,
    readonly believer: string,
    readonly mind: Mind,
  ) {
    const { mirror } = this;
    this.wording = new Wording(truth);
    mirror.reset(this.wording.find(believer)?.id ?? 0);
    mirror.schema = truth.schema;
    mirror.tick = truth.tick;
    const unplaced = new Set(mind.unplaced);
    for (const entity of truth.entities.values())
      if (!unplaced.has(entity.name)) mirror.entities.set(entity.id, entity);
    for (const belief of mind.beliefs) {
      const entity = this.wording.find(belief.entity);
      if (entity && mirror.entities.has(entity.id)) this.take(entity, belief);
    }
  }

  private take(entity: Entity, belief: Belief): void {
    const impression = this.impressions.get(entity.id) ?? { mistakes: [] };
    this.impressions.set(entity.id, impression);
    if (!isPlace(belief)) {
      if (!belief.true) impression.mistakes.push(belief);
    } else if (belief.value) {
      const pos = belief.field === "pos" ? (belief.value as Position) : null;
      const at = this.wording.find(belief.value)?.id ?? null;
      const fields = Object.assign(Object.create(null), entity.fields, { pos, at });
      this.mirror.entities.set(entity.id, { ...entity, fields });
      impression.place = belief;
    } else {
      this.mirror.entities.delete(entity.id);
      this.impressions.delete(entity.id);
    }
  }
}

/** It and what holds it, from the inside out. Beliefs of different ages may put two things in each other. */
export function withHolders(mirror: Mirror, entity: Entity | undefined): Entity[] {
  const all: Entity[] = [];
  for (; entity && !all.includes(entity); entity = mirror.holder(entity)) all.push(entity);
  return all;
}
