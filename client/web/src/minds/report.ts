// What the server tells of a mind, as docs/why.md gives it.
import type { Client } from "troupe-client";
import type { Senses } from "../stage/sight.js";

export interface Belief {
  entity: string;
  field: string;
  /** As in a dump, so an entity is its name. */
  value: unknown;
  truth: unknown;
  true: boolean;
  how: "sees" | "saw" | "told" | "start" | "unknown" | "common";
  tick: number | null;
  source: string | null;
}

export interface Memory {
  deed: string;
  title: string;
  remembered: boolean;
  true: boolean;
  source: string | null;
}

export interface Mind {
  sees: string[];
  unplaced: string[];
  beliefs: Belief[];
  deeds: Memory[];
  sight?: Senses;
}

export interface Teller {
  tick: number;
  text: string;
  name: string;
  source: string | null;
  how: string;
}

/** How a belief or a deed came to an actor. */
export interface Trail {
  /** The latest first. */
  tellers: Teller[];
  holders?: { name: string; source: string | null }[];
}

export interface WhyQuestion {
  actor: string;
  mind?: boolean;
  belief?: string;
  deed?: string;
}

/** About the tick that is shown. */
export function askWhy<Report>(client: Client, question: WhyQuestion) {
  const tick = client.status.mode === "replay" ? client.mirror.tick : undefined;
  return client.ask<{ text: string; report: Report }>("why", { ...question, tick });
}

export function isPlace({ field }: Belief): boolean {
  return field === "pos" || field === "at";
}
