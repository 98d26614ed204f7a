import type { App } from "../app.js";
import { element, fill } from "../dom.js";
import { iconButton } from "../icons.js";

function legend(): HTMLElement {
  const keys = Object.entries({ believed: "out of sight", false: "false", truth: "the truth" });
  return element("span", "legend", ...keys.map(([key, meaning]) => element("span", `key-${key}`, meaning)));
}

/** Says whose view the stage shows, and leads back to the host's own. */
export function viewBar(app: App): HTMLElement {
  const { client, viewing } = app;
  const view = element("div", "view-bar");
  app.onChange(() => {
    const { believer, outlook, problem } = viewing;
    const name = believer ?? client.status.view;
    if (!name) return fill(view);
    fill(
      view,
      element("b", {}, `As ${outlook?.wording.title(name) ?? name} ${believer ? "believes" : "sees"} it`),
      outlook ? legend() : problem && element("span", "refusal", problem),
      iconButton("close", "See everything", () => app.give("view")),
    );
  });
  return view;
}
