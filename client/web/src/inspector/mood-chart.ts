import type { Entity, Field } from "troupe-client";
import type { App } from "../app.js";
import { type Child, drawing, element, section } from "../dom.js";
import { clockTime, TICKS_PER_SECOND } from "../pace.js";
import { isNumeric } from "./fields.js";

type Sample = [tick: number, value: number];

const SPAN = 120 * TICKS_PER_SECOND;
const MOST_CHARTS = 4;

function chart(field: Field, samples: Sample[], from: number, to: number): HTMLElement {
  const values = samples.map(([, value]) => value);
  const low = field.min ?? Math.min(...values, 0);
  const range = (field.max ?? Math.max(...values)) - low || 1;
  const x = (tick: number) => ((Math.max(tick - from, 0) * 100) / (to - from || 1)).toFixed(1);
  const y = (value: number) => (95 - ((value - low) * 90) / range).toFixed(1);
  const moves = samples.map(([tick, value], index) =>
    index ? `H${x(tick)}V${y(value)}` : `M${x(tick)} ${y(value)}`,
  );
  const picture = drawing("0 0 100 100", `${moves.join("")}H100`);
  picture.setAttribute("preserveAspectRatio", "none");
  return element(
    "figure",
    "chart",
    picture,
    element("figcaption", "muted", `${field.name}, ${clockTime(from)} to ${clockTime(to)}`),
  );
}

/** How each mood has gone over the last two minutes. */
export async function moodCharts({ client }: App, entity: Entity): Promise<Child[]> {
  const to = client.mirror.tick;
  const from = Math.max(to - SPAN, client.status.first);
  const moods = client.mirror
    .fieldsOf(entity)
    .filter(({ name, shape, type }) => name.startsWith("mood.") && shape === "single" && isNumeric(type));
  const charts = moods.slice(0, MOST_CHARTS).map(async (field) => {
    const isLive = client.status.mode === "live"; // its latest ticks are not stored yet
    const { points } = await client.ask<{ points: [number, number | null][] }>("history", {
      actor: entity.name,
      field: field.name,
      from,
      to: isLive ? undefined : to,
    });
    const samples = points.filter((point): point is Sample => point[1] !== null);
    return samples.length > 0 && chart(field, samples, from, to);
  });
  const drawn = (await Promise.allSettled(charts)).map(
    (result) => result.status === "fulfilled" && result.value,
  );
  const others =
    moods.length > MOST_CHARTS && element("span", "muted", `and ${moods.length - MOST_CHARTS} more`);
  return [drawn.some(Boolean) && section("mood over time", ...drawn, others)];
}
