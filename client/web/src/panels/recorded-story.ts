// Asks a recording what was said before some tick, so that the story makes sense after a seek.
import type { Client, WorldEvent } from "troupe-client";
import { TICKS_PER_SECOND } from "../pace.js";

const ENOUGH_LINES = 30;
const FIRST_SPAN = 10 * TICKS_PER_SECOND;
const EVENTS = ["tell", "say", "chat"];

export interface Found {
  events: WorldEvent[];
  next?: number | null;
}

/** One answer to `search`. Unlike the events of a tick, those that it finds come without their actors' titles. */
export async function search(client: Client, query: object): Promise<Found> {
  const { mirror } = client;
  const found = await client.ask<Found>("search", { ...query, language: mirror.schema.languages[0] });
  const names = new Set(found.events.map(({ actor }) => actor));
  const actors = [...mirror.entities.values()].filter(({ name }) => names.has(name));
  const titles = new Map(actors.map((actor) => [actor.name, mirror.title(actor)]));
  for (const event of found.events) event.actor_title = titles.get(event.actor ?? "");
  return found;
}

async function searchAll(client: Client, query: object, from: number, isWanted: () => boolean) {
  const all: WorldEvent[] = [];
  for (let next: Found["next"] = from; typeof next === "number" && isWanted();) {
    const found = await search(client, { ...query, from: next });
    all.push(...found.events);
    next = found.next;
  }
  return all;
}

/** A search runs forwards, so this looks back over spans that double until it has enough. */
export async function linesBefore(
  client: Client,
  tick: number,
  isWanted: () => boolean,
): Promise<WorldEvent[]> {
  const { first } = client.status;
  let lines: WorldEvent[] = [];
  for (
    let to = tick - 1, span = FIRST_SPAN;
    to >= first && lines.length < ENOUGH_LINES;
    to -= span, span *= 2
  ) {
    const from = Math.max(to - span + 1, first);
    const found = await Promise.all(EVENTS.map((event) => searchAll(client, { event, to }, from, isWanted)));
    lines = [...found.flat().sort((a, b) => a.tick - b.tick), ...lines];
  }
  return lines;
}
