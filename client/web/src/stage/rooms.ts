// Finds the rooms of a world that says only what is `at` what.
import type { Entity, Mirror } from "troupe-client";
import type { Viewing } from "../minds/viewing.js";

export type Door = [from: number, to: number];

/** A room is of the same family of kinds as something that holds things and is itself nowhere. */
export class Rooms {
  private readonly families = new Set<number | undefined>();

  constructor(private readonly viewing: Viewing) {}

  private get mirror(): Mirror {
    return this.viewing.mirror;
  }

  list(): Entity[] {
    const entities = [...this.mirror.entities.values()];
    for (const entity of entities) {
      const holder = this.mirror.holder(entity);
      if (holder?.inSight && !holder.fields.at && !holder.fields.pos) this.families.add(this.family(holder));
    }
    return entities.filter((entity) => this.families.has(this.family(entity)));
  }

  /** Each reference from one room to another, but for those of rooms that move. */
  doors(rooms: Entity[]): Door[] {
    const fixed = rooms.filter((room) => !room.fields.at);
    const ids = new Set(fixed.map(({ id }) => id));
    return fixed.flatMap((room) =>
      this.references(room)
        .filter((id) => id !== room.id && ids.has(id))
        .map((id): Door => [room.id, id]),
    );
  }

  private family(entity: Entity): number | undefined {
    return this.mirror.lineage(entity).at(-2);
  }

  private references(room: Entity): number[] {
    return this.mirror.fieldsOf(room).flatMap((field) => {
      const value = room.fields[field.name];
      if (value instanceof Map) return field.key?.base === "entity" ? ([...value.keys()] as number[]) : [];
      return field.type.base === "entity" && value ? [value as number] : [];
    });
  }
}
