// Elements are made only here, and take strings only as text, so nothing from a world or a player becomes markup.
import { phrase } from "./phrases.js";

type Tags = HTMLElementTagNameMap;
type Properties<Tag extends keyof Tags> = Partial<Omit<Tags[Tag], "innerHTML" | "outerHTML" | "style">>;
export type Child = Node | string | false | undefined;

function present(children: Child[]): (Node | string)[] {
  return children.filter((child): child is Node | string => !!child);
}

/** A string in place of the properties is the class. */
export function element<Tag extends keyof Tags>(
  tag: Tag,
  properties: string | Properties<Tag> = {},
  ...children: Child[]
): Tags[Tag] {
  const made = document.createElement(tag);
  Object.assign(made, typeof properties === "string" ? { className: properties } : properties);
  made.append(...present(children));
  return made;
}

/** Tells `fill` which element of the last filling this one is. */
export function keyed<Made extends HTMLElement>(key: string | number, made: Made): Made {
  made.dataset.key = `${key}`;
  return made;
}

export function button(label: string, onclick: () => unknown, className = ""): HTMLButtonElement {
  return keyed(label, element("button", { type: "button", onclick, className }, label));
}

/** Folded at first. After that it stays as the reader leaves it. */
export function fold(key: string, summary: Child, ...children: Child[]): HTMLDetailsElement {
  return keyed(key, element("details", {}, element("summary", {}, summary), ...children));
}

export function section(title: string, ...children: Child[]): HTMLElement {
  return keyed(title, element("section", {}, element("h3", {}, title), ...children));
}

/** A picture of one line, which the style sheet colours. */
export function drawing(viewBox: string, line: string): SVGSVGElement {
  const namespace = "http://www.w3.org/2000/svg";
  const path = document.createElementNS(namespace, "path");
  path.setAttribute("d", line);
  const picture = document.createElementNS(namespace, "svg");
  picture.setAttribute("viewBox", viewBox);
  picture.setAttribute("aria-hidden", "true");
  picture.append(path);
  return picture;
}

/** Shows the first items, and says how many others there are. */
export function firstOf<Item>(
  items: Item[],
  most: number,
  show: (item: Item, index: number) => Child,
): Child[] {
  const others = items.length - most;
  return [
    ...items.slice(0, most).map(show),
    others > 0 && element("span", "muted", phrase("and $what more", `${others}`)),
  ];
}

export function select(
  label: string,
  options: [value: string, label: string][],
  onChange: (value: string) => void,
): HTMLSelectElement {
  const made = element(
    "select",
    { ariaLabel: label },
    ...options.map(([value, text]) => element("option", { value }, text)),
  );
  made.onchange = () => onChange(made.value);
  return made;
}

export function form(className: string, onSubmit: () => void, ...children: Child[]): HTMLFormElement {
  const made = element("form", className, ...children);
  made.onsubmit = (event) => {
    event.preventDefault();
    onSubmit();
  };
  return made;
}

function identity(node: Node): string {
  return node instanceof HTMLElement ? `${node.nodeName} ${node.dataset.key}` : node.nodeName;
}

/** Whether a fold is open is left to the reader. */
function copyAttributes(kept: Element, wanted: Element): void {
  for (const name of kept.getAttributeNames())
    if (name !== "open" && !wanted.hasAttribute(name)) kept.removeAttribute(name);
  for (const { name, value } of wanted.attributes) {
    if (name === "open" || kept.getAttribute(name) === value) continue;
    // The content policy forbids setting a style as an attribute.
    if (name === "style") (kept as HTMLElement).style.cssText = value;
    else kept.setAttribute(name, value);
  }
}

function morph(kept: Node, wanted: Node): void {
  if (kept instanceof Element && wanted instanceof Element) {
    copyAttributes(kept, wanted);
    (kept as HTMLElement).onclick = (wanted as HTMLElement).onclick;
    fill(kept, ...wanted.childNodes);
  } else if (kept.nodeValue !== wanted.nodeValue) {
    kept.nodeValue = wanted.nodeValue;
  }
}

/**
 * Makes the parent's children look like these new ones, by changing those that are there. So scrolling, focus,
 * open folds and a click under way all survive. Of the handlers, only `onclick` is carried over.
 */
export function fill(parent: Element, ...children: Child[]): void {
  const unused = new Map<string, ChildNode[]>();
  for (const old of [...parent.childNodes].reverse()) {
    const alike = unused.get(identity(old));
    if (alike) alike.push(old);
    else unused.set(identity(old), [old]);
  }
  const nodes = present(children).map((child) => {
    const wanted = typeof child === "string" ? new Text(child) : child;
    const kept = unused.get(identity(wanted))?.pop();
    if (kept) morph(kept, wanted);
    return kept ?? wanted;
  });
  for (const old of [...unused.values()].flat()) old.remove();
  let next = parent.firstChild;
  for (const node of nodes) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}
