// An actor's goals and plan, as the server explains them.
import type { Entity } from "troupe-client";
import type { App } from "../app.js";
import { type Child, element } from "../dom.js";
import { section } from "./fields.js";

interface Goal {
  label: string;
  priority?: number;
  state: string;
  text: string;
}

interface Step {
  label: string;
  serves?: string;
  effects?: string[];
  expects?: string[];
  progress?: string;
}

interface Why {
  text: string;
  report: { summary?: string; goals?: Goal[]; plan?: Step[] };
}

function goalView({ label, priority, state, text }: Goal): HTMLElement {
  const head = element(
    "div",
    {},
    element("span", "priority", `${priority ?? "–"}`),
    element("b", {}, label),
    element("span", `state ${state}`, state),
  );
  return element("li", {}, head, element("div", "muted", text));
}

function stepView({ label, serves, effects = [], expects = [], progress }: Step): HTMLElement {
  const note = (lead: string, text?: string) =>
    text && element("div", "muted", `${lead} `, element("code", {}, text));
  return element(
    "li",
    {},
    element("b", {}, label),
    progress && element("span", "state pursued", progress),
    note("makes", effects.join(", ")),
    note("expects", expects.join(", ")),
    note("to meet", serves),
  );
}

/** `shown` holds the last explanation, whose full text stays open if it was. */
export async function mind(app: App, entity: Entity, shown: HTMLElement): Promise<Child[]> {
  const { client } = app;
  const tick = client.status.mode === "replay" ? client.mirror.tick : undefined;
  try {
    const { text, report } = await client.ask<Why>("why", { actor: entity.name, tick });
    const { goals = [], plan = [] } = report;
    const open = shown.querySelector("details")?.open;
    return [
      goals.length > 0 && section("goals", element("ol", "goals", ...goals.map(goalView))),
      plan.length > 0 && section("plan", element("ol", "plan", ...plan.map(stepView))),
      element("details", { open }, element("summary", {}, "Why"), element("pre", {}, text)),
    ];
  } catch (error) {
    return [element("p", "refusal", (error as Error).message)];
  }
}
