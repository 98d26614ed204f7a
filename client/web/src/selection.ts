import type { Client, Entity } from "troupe-client";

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
