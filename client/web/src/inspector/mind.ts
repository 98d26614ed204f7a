// Why an actor does what it does, as the server explains it: the reason and the plan first, and the rest folded away.
import type { Entity } from "troupe-client";
import type { App } from "../app.js";
import { button, type Child, element, fold, keyed, section } from "../dom.js";
import { askWhy, type Belief, type Memory, type Mind } from "../minds/report.js";
import { BeliefViews } from "./beliefs.js";
import type { Trails } from "./trails.js";

interface Goal {
  label: string;
  priority?: number;
  state: string;
  text: string;
  reason?: string;
  chain?: string[];
}

interface Step {
  label: string;
  reason?: string;
  serves?: string;
  progress?: string;
}

interface Report {
  reason?: string;
  summary?: string;
  goals?: Goal[];
  plan?: Step[];
  /** Those that the goal and the plan rest on. */
  beliefs?: (Belief | Memory)[];
  mind?: Mind | null;
  set_aside?: { label: string; until: number }[];
  /** Sentences. One that is indented belongs to the one before. */
  dialogue?: string[];
  rules?: string[];
}

const STEPS_UNFOLDED = 5;
const RESTING = new Set(["dormant", "met", "cooling"]);

function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}

function goalView({ label, priority, state, text, reason, chain = [] }: Goal): HTMLElement {
  const head = element(
    "div",
    {},
    element("span", { className: "priority", title: "priority" }, `${priority ?? "–"}`),
    element("b", {}, label),
    element("span", `state ${state}`, state),
  );
  const links = element("ol", "chain", ...chain.map((link) => element("li", {}, link)));
  const how = chain.length > 0 && fold("chain", "The chain of causes", links);
  return keyed(label, element("li", {}, head, element("div", "muted", reason ?? text), how));
}

function goalSection(goals: Goal[]): Child {
  const ranked = goals.toSorted((a, b) => (b.priority ?? 0) - (a.priority ?? 0));
  const list = (some: Goal[]) => element("ol", "goals", ...some.map(goalView));
  const resting = ranked.filter(({ state }) => RESTING.has(state));
  return (
    goals.length > 0 &&
    section(
      "goals",
      list(ranked.filter((goal) => !resting.includes(goal))),
      resting.length > 0 && fold("resting", `${count(resting.length, "goal")} at rest`, list(resting)),
    )
  );
}

function stepView({ label, reason, serves, progress }: Step): HTMLElement {
  // A reason begins with its step, in better words than the label.
  const [, deed = reason ?? label, rest = reason ? "" : serves] =
    /^(.*?), ((?:which|in order|so) .*)/.exec(reason ?? "") ?? [];
  const title = element("b", { title: label }, deed);
  const purpose = rest && element("div", "muted", rest);
  return keyed(label, element("li", {}, title, progress && element("div", "progress", progress), purpose));
}

function planSection(plan: Step[]): Child {
  const list = (steps: Step[]) => element("ol", "plan", ...steps.map(stepView));
  const later = plan.slice(STEPS_UNFOLDED);
  return (
    plan.length > 0 &&
    section(
      "plan",
      list(plan.slice(0, STEPS_UNFOLDED)),
      later.length > 0 && fold("later", count(later.length, "later step"), list(later)),
    )
  );
}

function sentences(title: string, lines: string[] = []): Child {
  const items = lines.map((line) => element("li", line.startsWith(" ") ? "detail" : "", line.trim()));
  return lines.length > 0 && fold(title, title, element("ul", "sentences", ...items));
}

function viewButton(app: App, entity: Entity): Child {
  const { viewing, client } = app;
  const isViewed = entity.name === (viewing.believer ?? client.status.view);
  const label = `See the world as ${client.mirror.title(entity)} does`;
  return !isViewed && button(label, () => app.give(`view ${entity.name}`), "view");
}

function reportView(app: App, entity: Entity, trails: Trails, report: Report, text: string): Child[] {
  const { reason = report.summary, goals = [], plan = [], beliefs = [], mind } = report;
  const { set_aside = [], dialogue = [], rules = [] } = report;
  const isInert = reason && !mind && !(goals.length + plan.length + dialogue.length + rules.length);
  if (isInert) return [];
  const views = mind ? new BeliefViews(app, trails, entity.name, mind) : undefined;
  return [
    element("p", "reason", reason ?? text),
    views && viewButton(app, entity),
    planSection(plan),
    views?.grounds(beliefs),
    views?.memories(),
    views?.otherBeliefs(beliefs),
    goalSection(goals),
    sentences(
      "Steps set aside",
      set_aside.map(({ label, until }) => `${label}, until tick ${until}`),
    ),
    sentences("Dialogue", dialogue),
    sentences("Rules", rules),
    fold("text", "As text", element("pre", {}, text)),
  ];
}

export async function mind(app: App, entity: Entity, trails: Trails): Promise<Child[]> {
  // The server follows one actor at a time, and would simulate the past again for every question about another.
  const { outlook } = app.viewing;
  if (outlook && outlook.believer !== entity.name)
    return [new BeliefViews(app, trails, outlook.believer, outlook.mind).about(entity)];
  try {
    const { text, report } = await askWhy<Report>(app.client, { actor: entity.name, mind: true });
    return reportView(app, entity, trails, report, text);
  } catch (error) {
    return [element("p", "refusal", (error as Error).message)];
  }
}
