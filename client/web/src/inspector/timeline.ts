// The host's control of time: pausing, stepping, and scrubbing through a recording.
import { type App, hasEnded } from "../app.js";
import { button, element, fill, select } from "../dom.js";
import { iconButton } from "../icons.js";
import { clockTime, paced } from "../pace.js";
import type { EventSearch } from "./search.js";

interface Timeline {
  first: number;
  last: number;
  marks: { tick: number; event: string; count: number }[];
}

const SPEEDS = [0.25, 0.5, 1, 2, 5, 20, 100];
const MARKS_MS = 3000;
const SEEK_MS = 40;
const MARK_POSITIONS = 400;

function markViews({ first, marks }: Timeline, last: number, only: string): HTMLElement[] {
  const positions = new Map<number, string>();
  for (const { tick, event } of marks) {
    if (!only || event === only)
      positions.set(Math.round(((tick - first) * MARK_POSITIONS) / (last - first || 1)), event);
  }
  return [...positions].map(([position, event]) => {
    const mark = element("i", `mark-${event}`);
    mark.style.left = `${(position * 100) / MARK_POSITIONS}%`;
    return mark;
  });
}

export function timeline(app: App, search: EventSearch): HTMLElement {
  const { client } = app;
  const playOrPause = () => {
    const ended = hasEnded(client);
    if (ended) void app.run(`seek ${client.status.first}`);
    void app.run(ended || client.status.paused ? "resume" : "pause");
  };
  const toggle = button("Pause", playOrPause, "primary");
  // Each waits for the one before, so that quick clicks do not all start from the same tick.
  let steppedBack = Promise.resolve(true);
  const stepBack = () => app.run("pause").then(() => app.run(`seek ${client.mirror.tick - 1}`));
  const back = iconButton("back", "Step back", () => (steppedBack = steppedBack.then(stepBack)));
  const step = iconButton("step", "Step", () => app.run("step"));
  const next = button("Next event", () => app.run(`next ${app.selected?.name}`));
  const speed = select(
    "Speed",
    SPEEDS.map((value) => [`${value}`, `${value}×`]),
    (value) => app.run(`speed ${value}`),
  );
  const slider = element("input", { type: "range", ariaLabel: "Time" });
  const marks = element("div", "marks");
  const clock = element("output", { className: "clock", ariaLive: "off" });
  let recorded: Timeline = { first: 0, last: 0, marks: [] };
  let wanted: number | undefined;

  const lastTick = () => Math.max(recorded.last, client.status.last, client.mirror.tick);
  const showMarks = () => fill(marks, ...markViews(recorded, lastTick(), search.type.value));
  const update = () => {
    const { status, mirror } = client;
    fill(toggle, hasEnded(client) ? "Play again" : status.paused ? "Resume" : "Pause");
    fill(clock, `${clockTime(mirror.tick)} · tick ${mirror.tick}`);
    back.hidden = next.hidden = slider.disabled = status.mode === "live";
    back.disabled = mirror.tick <= status.first;
    step.disabled = hasEnded(client);
    next.disabled = !app.selected;
    Object.assign(slider, { min: status.first, max: lastTick(), value: wanted ?? mirror.tick });
  };
  // One seek at a time, always to where the thumb is now.
  const seek = paced(SEEK_MS, async () => {
    const tick = wanted;
    if (tick !== undefined) await client.command(`seek ${tick}`);
    if (wanted === tick) wanted = undefined;
  });
  slider.oninput = () => {
    wanted = slider.valueAsNumber;
    seek();
  };
  client.on("status", (status) => (speed.value = `${status.speed}`));
  app.onChange(update);
  app.onChange(
    paced(MARKS_MS, async () => {
      if (client.connection !== "connected") return;
      recorded = await client.ask<Timeline>("timeline");
      showMarks();
    }),
  );
  search.type.addEventListener("change", showMarks);
  return element(
    "footer",
    {},
    toggle,
    back,
    step,
    next,
    speed,
    element("div", "track", marks, slider),
    clock,
    search.form,
  );
}
