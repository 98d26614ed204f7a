// Events as lines to read.
import { type Markup, runs, type WorldEvent } from "troupe-client";
import { type Child, element } from "../dom.js";
import { phrase } from "../phrases.js";

const VERBS: Record<string, string> = {
  goal: "takes up",
  met: "has met",
  dropped: "drops",
  stuck: "is stuck on",
  replan: "gives up the plan for",
  start: "starts",
  done: "has done",
  fail: "fails",
  stop: "breaks off",
  cut: "is cut off in",
  spawn: "appears",
  remove: "is removed",
  rule: "fires rule",
  ack: ">",
};

const EMPHASES = [
  { tag: "em", names: ["i", "italic"] },
  { tag: "strong", names: ["b", "bold"] },
] as const;

/** The words of a line or a choice, in bold and italic where its markup says so. */
export function emphasised(marked: { text?: string; markup?: Markup[] }): Child[] {
  return runs(marked).map(({ text, markup }) => {
    let shown: Child = text;
    for (const { tag, names } of EMPHASES)
      if (markup.some(({ name }) => names.some((each) => each === name))) shown = element(tag, {}, shown);
    return shown;
  });
}

/** Lines that nobody speaks: the server's, and the story's own. */
const NARRATED = new Set(["tell", "warning", "typed", "refusal", "result"]);

export function eventLine(event: WorldEvent): Child[] {
  const who = event.actor_title ?? event.actor ?? (event.entity as string | undefined);
  if (NARRATED.has(event.event)) return emphasised(event);
  if (event.event === "join") return [phrase("$what has joined.", who)];
  if (event.event === "leave") return [phrase("$what has left.", who)];
  // A name that is only the speaker's own stands for their title.
  const speaker = event.name && event.name.toLowerCase() !== event.actor?.toLowerCase() ? event.name : who;
  if (event.text !== undefined) return [element("b", {}, speaker), " ", ...emphasised(event)];
  const values = Object.values(event.with ?? {}).join(", ");
  const what = `${event.goal ?? event.action ?? event.rule ?? event.dialogue ?? event.command ?? ""}${values && `(${values})`}`;
  const cause = event.reason ?? event.error;
  return [`${who ?? "host"} ${VERBS[event.event] ?? event.event} ${what}`.trim(), !!cause && `: ${cause}`];
}
