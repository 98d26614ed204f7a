// Beliefs in few words, for the stage and the side panel.
import type { Entity, Mirror } from "troupe-client";
import { TICKS_PER_SECOND } from "../pace.js";
import { type Belief, isPlace } from "./report.js";

/** The mirror as it is at one moment. Reports give entities by name. */
export class Wording {
  private readonly byName = new Map<string, Entity>();

  constructor(readonly mirror: Mirror) {
    for (const entity of mirror.entities.values()) this.byName.set(entity.name, entity);
  }

  find(name: unknown): Entity | undefined {
    return this.byName.get(name as string);
  }

  title(name: string): string {
    const entity = this.find(name);
    return entity ? this.mirror.title(entity) : name;
  }

  age({ how, tick }: Belief, ending = " ago"): string {
    const seconds = Math.floor(Math.max(this.mirror.tick - (tick ?? 0), 0) / TICKS_PER_SECOND);
    if (how === "start") return "from the start";
    if (!seconds) return "just now";
    return seconds < 120 ? `${seconds} s${ending}` : `${Math.floor(seconds / 60)} min${ending}`;
  }

  believed(belief: Belief): string {
    return isPlace(belief) ? this.place(belief.value) : this.value(belief.value);
  }

  /** A belief gives the truth of only `pos` or only `at`, so a place is read from the mirror. */
  truth(belief: Belief): string {
    if (!isPlace(belief)) return this.value(belief.truth);
    const entity = this.find(belief.entity);
    return this.place(entity && (entity.fields.pos ?? this.mirror.holder(entity)?.name));
  }

  private place(value: unknown): string {
    if (Array.isArray(value)) return `at ${value.join(", ")}`;
    const holder = this.find(value);
    const isCarried = holder && this.mirror.fieldsOf(holder).some(({ name }) => name === "memories.deeds");
    return value ? `${isCarried ? "with" : "in"} ${this.title(value as string)}` : "nowhere";
  }

  private value(value: unknown): string {
    if (typeof value === "boolean") return value ? "yes" : "no";
    if (typeof value === "string") return this.title(value);
    if (Array.isArray(value)) return value.map((member) => this.value(member)).join(", ") || "none";
    if (!value || typeof value !== "object") return `${value ?? "none"}`;
    return this.value(Object.entries(value).map(([key, cell]) => `${this.title(key)} ${this.value(cell)}`));
  }
}
