// A deed as a tree of who told whom.
import type { Entity, Mirror } from "troupe-client";
import type { App } from "../app.js";
import { type Child, element, firstOf, keyed, section } from "../dom.js";
import type { Teller, Trail } from "../minds/report.js";
import { Wording } from "../minds/wording.js";
import { entityLink } from "./fields.js";
import type { Trails } from "./trails.js";

const MOST_HEARERS = 30;
const ORIGINS: Record<string, string> = {
  saw: "saw it",
  did: "did it",
  lied: "made it up",
  noted: "took note of it",
  start: "had it already",
};

interface Holder {
  name: string;
  source?: string | null;
  remembers: boolean;
  /** Only those on the way to the actor who was asked about have one. */
  link?: Teller;
  hearers: Holder[];
}

/** The index of the built-in kind, or -1. A world may have a `deed` of its own. */
export function deedKind({ schema }: Mirror): number {
  const kind = schema.kinds.findIndex(({ name }) => name === "deed");
  return schema.fields.some((field) => field.kind === kind && field.name === "real") ? kind : -1;
}

function holdersOf(mirror: Mirror, deed: Entity | undefined): Entity[] {
  const holds = ({ fields }: Entity) => (fields["memories.deeds"] as Map<unknown, unknown>)?.has(deed?.id);
  return [...mirror.entities.values()].filter(holds);
}

/** Those who had it from nobody that is known, with all others below them. */
function rootsOf({ holders = [], tellers }: Trail): Holder[] {
  const all = new Map<string, Holder>();
  const holderNamed = (name: string) => {
    if (!all.has(name)) all.set(name, { name, remembers: false, hearers: [] });
    return all.get(name) as Holder;
  };
  for (const link of tellers) Object.assign(holderNamed(link.name), { link, source: link.source });
  for (const { name, source } of holders) {
    const holder = holderNamed(name);
    holder.remembers = true;
    if (!holder.link) holder.source = source;
  }
  // One who forgets and is told again may make a circle, which is cut where it would close.
  const above = new Map<Holder, Holder>();
  for (const holder of all.values()) {
    const teller = holder.source ? holderNamed(holder.source) : undefined;
    let top = teller;
    while (top && top !== holder) top = above.get(top);
    if (!teller || top) continue;
    above.set(holder, teller);
    teller.hearers.push(holder);
  }
  return [...all.values()].filter((holder) => !above.has(holder));
}

function holderList(app: App, wording: Wording, holders: Holder[], isTop: boolean): HTMLElement {
  const holderView = ({ name, source, remembers, link, hearers }: Holder) => {
    const entity = wording.find(name);
    const origin = source ? isTop && `told by ${wording.title(source)}` : remembers && "at first hand";
    const remarks = [
      ORIGINS[link?.how ?? ""] ?? origin,
      link && `tick ${link.tick}`,
      !remembers && "has forgotten",
    ];
    const head = element(
      "div",
      { title: link?.text ?? "" },
      entity ? entityLink(app, entity) : name,
      link?.how === "lied" && element("span", "flag", "lie"),
      element("span", "muted", remarks.filter(Boolean).join(" · ")),
    );
    return keyed(
      name,
      element("li", {}, head, hearers.length > 0 && holderList(app, wording, hearers, false)),
    );
  };
  return element("ul", isTop ? "rumour" : "", ...firstOf(holders, MOST_HEARERS, holderView));
}

export function rumourTree(app: App, trails: Trails, wording: Wording, actor: string, deed: string): Child {
  const version = `${holdersOf(wording.mirror, wording.find(deed)).map(({ id }) => id)}`;
  return trails.view({ actor, deed }, version, (trail) => holderList(app, wording, rootsOf(trail), true));
}

/** The panel of a deed that is selected. */
export function deedSections(app: App, entity: Entity, trails: Trails): Child[] {
  const { mirror } = app.client;
  if (!mirror.lineage(entity).includes(deedKind(mirror))) return [];
  const holder = holdersOf(mirror, entity).at(-1);
  return [
    !entity.fields.real && element("p", "notice", "This never happened."),
    holder &&
      section("who told whom", rumourTree(app, trails, new Wording(mirror), holder.name, entity.name)),
  ];
}
