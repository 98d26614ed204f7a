// Elements are made only here, and take strings only as text, so nothing from a world or a player becomes markup.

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

export function button(label: string, onclick: () => void, className = ""): HTMLButtonElement {
  return element("button", { type: "button", onclick, className }, label);
}

/** Shows the first items, and says how many others there are. */
export function firstOf<Item>(items: Item[], most: number, show: (item: Item) => Child): Child[] {
  const others = items.length - most;
  return [...items.slice(0, most).map(show), others > 0 && element("span", "muted", `and ${others} more`)];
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

/** Keeps the nodes that would look the same, so that focus, a selection or a click under way is not lost. */
export function fill(parent: Element, ...children: Child[]): void {
  const wanted = present(children).map((child) => (typeof child === "string" ? new Text(child) : child));
  wanted.forEach((node, index) => {
    const old = parent.childNodes[index];
    if (!old) parent.append(node);
    else if (!old.isEqualNode(node)) old.replaceWith(node);
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild?.remove();
}
