// Events as lines to read.
import type { WorldEvent } from "troupe-client";
import { type Child, element } from "../dom.js";

const VERBS: Record<string, string> = {
  goal: "takes up",
  met: "has met",
  dropped: "drops",
  stuck: "is stuck on",
  start: "starts",
  done: "has done",
  fail: "fails",
  stop: "breaks off",
  join: "joins",
  leave: "leaves",
  spawn: "appears",
  remove: "is removed",
  rule: "fires rule",
  ack: ">",
};

export function eventLine(event: WorldEvent): Child[] {
  const who = event.actor_title ?? event.actor ?? (event.entity as string | undefined);
  if (event.event === "tell" || event.event === "warning") return [event.text];
  if (event.text !== undefined) return [element("b", {}, who), " ", event.text];
  const values = Object.values(event.with ?? {}).join(", ");
  const what = `${event.goal ?? event.action ?? event.rule ?? event.command ?? ""}${values && `(${values})`}`;
  const cause = event.reason ?? event.error;
  return [`${who ?? "host"} ${VERBS[event.event] ?? event.event} ${what}`.trim(), !!cause && `: ${cause}`];
}
