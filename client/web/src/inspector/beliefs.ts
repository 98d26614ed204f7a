// One actor's beliefs and memories. Each unfolds to show where it came from.
import type { Entity } from "troupe-client";
import type { App } from "../app.js";
import { type Child, element, section } from "../dom.js";
import { type Belief, isPlace, type Memory, type Mind, type Trail } from "../minds/report.js";
import { Wording } from "../minds/wording.js";
import { rumourTree } from "./rumour.js";
import type { Trails } from "./trails.js";

const MEMORIES_UNFOLDED = 5;
const OTHERS_A_FOLD = 100;

function tellersView({ tellers }: Trail): HTMLElement {
  if (!tellers.length) return element("p", "muted", "Nobody has told of it.");
  const items = tellers.map(({ text, how }) =>
    element("li", {}, text, how === "lied" && element("span", "flag", "lie")),
  );
  return element("ol", "tellers", ...items);
}

function headView(statement: Child[], origin: string, falsehood: string | false): HTMLElement {
  return element(
    "div",
    "",
    element("div", "statement", ...statement),
    element("div", "muted", origin),
    falsehood && element("div", "refusal", element("span", "flag", "false"), falsehood),
  );
}

export class BeliefViews {
  private readonly wording: Wording;

  constructor(
    private readonly app: App,
    private readonly trails: Trails,
    private readonly actor: string,
    private readonly mind: Mind,
  ) {
    this.wording = new Wording(app.client.mirror);
  }

  grounds(grounds: (Belief | Memory)[]): Child {
    const views = grounds.map((each) => ("deed" in each ? this.memory(each, "ground") : this.belief(each)));
    return grounds.length > 0 && section("this rests on", ...views);
  }

  /** The latest first. */
  memories(): Child {
    const { deeds } = this.mind;
    const latest = deeds.toReversed();
    const view = (memory: Memory) => this.memory(memory, "memory");
    return (
      deeds.length > 0 &&
      section(
        "remembers",
        ...latest.slice(0, MEMORIES_UNFOLDED).map(view),
        this.folded("earlier", latest.slice(MEMORIES_UNFOLDED), view),
      )
    );
  }

  /** Those that are not among the grounds, the false ones first. */
  otherBeliefs(grounds: (Belief | Memory)[]): Child {
    const { beliefs } = this.mind;
    const isGround = ({ entity, field }: Belief) =>
      grounds.some((each) => "entity" in each && each.entity === entity && each.field === field);
    const others = beliefs.filter((each) => !isGround(each)).sort((a, b) => Number(a.true) - Number(b.true));
    return (
      others.length > 0 &&
      section(
        "believes",
        this.folded("out of sight", others, (each) => this.belief(each)),
      )
    );
  }

  about({ name }: Entity): Child {
    const { beliefs, sees, unplaced, deeds } = this.mind;
    const memory = deeds.find(({ deed }) => deed === name);
    if (memory) return section(`${this.wording.title(this.actor)} remembers`, this.memory(memory, "memory"));
    const own = beliefs.filter(({ entity }) => entity === name);
    const believer = this.wording.title(this.actor);
    const remark = sees.includes(name)
      ? `${believer} sees it.`
      : unplaced.includes(name)
        ? `${believer} does not know where it is.`
        : !own.length && `${believer} has no belief about it that could be wrong.`;
    return section(
      `${believer} believes`,
      remark && element("p", {}, remark),
      ...own.map((each) => this.belief(each)),
    );
  }

  /** There may be thousands, so each fold holds some, and a fold with the rest. */
  private folded<Item extends Belief | Memory>(
    label: string,
    items: Item[],
    view: (item: Item) => Child,
  ): Child {
    const falsehoods = items.filter((item) => !item.true).length;
    const summary = `${items.length} ${label}${falsehoods ? `, ${falsehoods} false` : ""}`;
    const inside = () =>
      element(
        "div",
        {},
        ...items.slice(0, OTHERS_A_FOLD).map(view),
        this.folded(`more ${label}`, items.slice(OTHERS_A_FOLD), view),
      );
    return items.length > 0 && this.trails.fold(`${this.actor} ${label}`, summary, inside);
  }

  private origin(belief: Belief): string {
    const { wording } = this;
    if (belief.how === "told")
      return `told by ${belief.source ? wording.title(belief.source) : "someone who is gone"} · as of ${wording.age(belief)}`;
    if (belief.how === "saw") return `saw it ${wording.age(belief)}`;
    return {
      sees: "sees it",
      start: "known from the start",
      unknown: "never learned",
      common: "common knowledge",
    }[belief.how];
  }

  private belief(belief: Belief): HTMLElement {
    const { wording, actor } = this;
    const { entity, field, how, tick, source } = belief;
    const place = belief.value ? ` is ${wording.believed(belief)}` : " is somewhere unknown";
    const claim = isPlace(belief) ? place : `, ${field}: ${wording.believed(belief)}`;
    const statement = [element("b", {}, wording.title(entity)), claim];
    const head = headView(statement, this.origin(belief), !belief.true && `truly ${wording.truth(belief)}`);
    const question = { actor, belief: `${entity}.${isPlace(belief) ? "pos" : field}` };
    const version = how === "told" || how === "saw" ? `${tick} ${source}` : how;
    return this.item(`${actor} ${question.belief}`, belief, head, () =>
      this.trails.view(question, version, tellersView),
    );
  }

  private memory(memory: Memory, list: string): HTMLElement {
    const { app, trails, wording, actor } = this;
    const { deed, title, remembered, source } = memory;
    const origin = source ? `told by ${wording.title(source)}` : "at first hand";
    const head = headView(
      [title],
      remembered ? origin : "does not remember it",
      !memory.true && "it never happened",
    );
    return this.item(`${actor} ${list} ${deed}`, memory, head, () =>
      rumourTree(app, trails, wording, actor, deed),
    );
  }

  private item(key: string, held: Belief | Memory, head: Child, inside: () => Child): HTMLElement {
    return Object.assign(this.trails.fold(key, head, inside), {
      className: held.true ? "belief" : "belief false",
    });
  }
}
