import { drawing, element } from "./dom.js";

const ICONS = {
  arrow: "M6 15l6-6 6 6",
  back: "M18 6v12l-9-6zM6 6v12",
  bag: "M5 9h14l1 11H4zM9 12V7a3 3 0 0 1 6 0v5",
  book: "M12 6c-2-2-6-2-9-1v13c3-1 7-1 9 1c2-2 6-2 9-1V5c-3-1-7-1-9 1v13",
  close: "M6 6l12 12M18 6L6 18",
  details: "M12 3a9 9 0 1 0 0 18a9 9 0 0 0 0-18M12 11v5M12 8v.1",
  eye: "M2 12c5-9 15-9 20 0c-5 9-15 9-20 0M12 9a3 3 0 1 0 0 6a3 3 0 0 0 0-6",
  leave: "M10 4H5v16h5M15 8l4 4-4 4M19 12H9",
  muted: "M4 9v6h4l5 4V5L8 9zM17 9l5 6M22 9l-5 6",
  recentre: "M12 6a6 6 0 1 0 0 12a6 6 0 0 0 0-12M12 2v4M12 18v4M2 12h4M18 12h4",
  send: "M4 12h15M13 6l6 6-6 6",
  sound: "M4 9v6h4l5 4V5L8 9zM16 9c2 2 2 4 0 6M19 6c4 4 4 8 0 12",
  step: "M6 6v12l9-6zM18 6v12",
  stop: "M7 7h10v10H7z",
};
export type Icon = keyof typeof ICONS;

export function icon(name: Icon): SVGSVGElement {
  return drawing("0 0 24 24", ICONS[name]);
}

export function iconButton(name: Icon, label: string, onclick?: () => unknown): HTMLButtonElement {
  const className = `icon icon-${name}`;
  return element(
    "button",
    { type: "button", onclick, className, ariaLabel: label, title: label },
    icon(name),
  );
}
