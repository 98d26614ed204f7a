import type { Client, Entity, Mirror } from "troupe-client";

/** By its name, or else by a title that no other has, in any letter case. */
export function entityCalled(mirror: Mirror, typed: string): Entity | undefined {
  const wanted = typed.trim().toLowerCase();
  const entities = [...mirror.entities.values()];
  const titled = entities.filter((entity) => mirror.title(entity).toLowerCase() === wanted);
  return (
    entities.find(({ name }) => name.toLowerCase() === wanted) ??
    (titled.length === 1 ? titled[0] : undefined)
  );
}

/** The entity that was last clicked. It stays selected while it is gone, since a seek may bring it back. */
export class Selection {
  /** As it was last seen. */
  known?: Entity;
  /** The tick at which it was seen to be removed. */
  removedAt?: number;

  constructor(private readonly client: Client) {
    client.on("tick", (events) => {
      const removal = events.find(({ event, entity }) => event === "remove" && entity === this.known?.name);
      this.removedAt = removal?.tick ?? this.removedAt;
    });
  }

  get entity(): Entity | undefined {
    const entity = this.client.mirror.entities.get(this.known?.id ?? 0);
    return entity?.name === this.known?.name ? entity : undefined; // another session has the same ids
  }

  select(id: number | undefined): void {
    this.known = this.client.mirror.entities.get(id ?? 0);
    this.removedAt = undefined;
  }
}
