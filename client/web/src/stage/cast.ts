import type { Entity, Mirror } from "troupe-client";

/** Not one such as `tree_7`, whose title, if it has one, is that of all its kind. */
export function hasOwnName(entity: Entity): boolean {
  return !/_\d+$/.test(entity.name);
}

/** Tells people from furniture. A world does not say which is which, so this goes by who has been seen to act. */
export class Cast {
  private readonly kinds = new Set<number>();
  /** Those that share a top-level kind with one of them. */
  private readonly relatives = new Set<number>();

  add({ kind }: Entity, mirror: Mirror): void {
    if (this.kinds.has(kind)) return;
    const topOf = (each: number) => mirror.lineage({ kind: each }).at(-2);
    this.kinds.add(kind);
    for (const other of mirror.schema.kinds.keys())
      if (topOf(other) === topOf(kind)) this.relatives.add(other);
  }

  has(entity: Entity): boolean {
    if (this.kinds.has(entity.kind)) return true;
    return this.relatives.has(entity.kind) && (!!entity.fields.title || hasOwnName(entity));
  }
}
