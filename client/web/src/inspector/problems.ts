import type { App } from "../app.js";
import { element, fill } from "../dom.js";

/** What keeps the world's files from being reloaded, for as long as it does. */
export function fileProblems({ client }: App): HTMLElement {
  const view = element("ul", { className: "problems", role: "alert" });
  client.on("status", ({ problems = [] }) => fill(view, ...problems.map((line) => element("li", {}, line))));
  return view;
}
