// The list of who and what there is, by kind.
import type { Entity, Mirror } from "troupe-client";
import type { App } from "../app.js";
import { button, element, fill, keyed } from "../dom.js";
import { paced } from "../pace.js";
import { phrase } from "../phrases.js";
import { entityLink } from "./fields.js";
import { deedKind } from "./rumour.js";

const LIST_MS = 150;
const FIRST_OF_A_KIND = 12;
const MORE_OF_A_KIND = 100;

/** Without a query, those that are somewhere, and the deeds. */
function findByKind(mirror: Mirror, query: string): Map<number, Entity[]> {
  const kinds = new Map<number, Entity[]>();
  const deed = deedKind(mirror);
  const isDeed = mirror.schema.kinds.map((_, kind) => mirror.lineage({ kind }).includes(deed));
  for (const entity of mirror.entities.values()) {
    const matches = query
      ? `${entity.name} ${mirror.title(entity)} ${mirror.kindLabel(entity)}`.toLowerCase().includes(query)
      : entity.fields.pos || entity.fields.at || isDeed[entity.kind];
    if (!matches || !entity.inSight) continue;
    const alike = kinds.get(entity.kind);
    if (alike) alike.push(entity);
    else kinds.set(entity.kind, [entity]);
  }
  return kinds;
}

export function directory(app: App): HTMLElement {
  const { mirror } = app.client;
  const search = element("input", {
    type: "search",
    placeholder: phrase("Find someone or something"),
    ariaLabel: phrase("Find"),
  });
  const list = element("div", "directory");
  const view = element("div", {}, search, list);
  const lengths = new Map<number, number>();
  /** The kinds that have been seen doing something, which come first. */
  const active = new Set<number>();

  const kindView = (kind: number, entities: Entity[]) => {
    const length = lengths.get(kind) ?? FIRST_OF_A_KIND;
    const showMore = () => {
      lengths.set(kind, length + MORE_OF_A_KIND);
      show();
    };
    const more = button(phrase("and $what more", `${entities.length - length}`), showMore, "more");
    const title = element(
      "h3",
      {},
      mirror.kindLabel(entities[0] as Entity),
      element("span", "count", `${entities.length}`),
    );
    const links = entities.slice(0, length).map((entity) => entityLink(app, entity));
    return keyed(
      kind,
      element(
        "section",
        {},
        title,
        element("div", "chips", ...links, entities.length > length && keyed("more", more)),
      ),
    );
  };
  const show = paced(LIST_MS, () => {
    if (view.hidden) return;
    const kinds = [...findByKind(mirror, search.value.trim().toLowerCase())];
    // The order stays while the pointer is over the list.
    if (!list.matches(":hover"))
      for (const [kind, entities] of kinds)
        if (!active.has(kind) && entities.slice(0, FIRST_OF_A_KIND).some(({ fields }) => fields.doing))
          active.add(kind);
    kinds.sort(([a], [b]) => Number(active.has(b)) - Number(active.has(a)) || a - b);
    fill(list, ...kinds.map(([kind, entities]) => kindView(kind, entities)));
  });
  search.oninput = show;
  app.onChange(show);
  return view;
}
