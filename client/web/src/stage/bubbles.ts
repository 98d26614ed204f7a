import type { WorldEvent } from "troupe-client";
import type { Box, Camera } from "./camera.js";
import { overlaps } from "./name-tags.js";
import type { Scene } from "./scene.js";

const MARGIN = 6;
const TAIL = 9;

/** Puts each line above its speaker, as a bubble. One whose speaker is not in the picture stays a subtitle. */
export function placeBubbles(lines: Map<WorldEvent, HTMLElement>, scene: Scene, camera: Camera): void {
  const taken: Box[] = [];
  for (const [line, view] of lines) {
    const anchor = scene.anchor(line.actor_id ?? 0);
    const isInView = !!anchor && overlaps({ ...anchor, width: 0, height: 0 }, camera.visible);
    view.classList.toggle("bubble", isInView);
    if (!isInView) continue;
    const { offsetWidth: width, offsetHeight: height } = view;
    const tip = { x: camera.toScreenX(anchor.x), y: camera.toScreenY(anchor.y) };
    const x = Math.max(Math.min(tip.x - width / 2, camera.width - width - MARGIN), MARGIN);
    const box = { x, y: tip.y - height - TAIL, width, height };
    for (const other of taken) if (overlaps(box, other)) box.y = other.y - height - MARGIN;
    box.y = Math.max(box.y, MARGIN);
    taken.push(box);
    view.style.setProperty("--x", `${Math.round(box.x)}px`);
    view.style.setProperty("--y", `${Math.round(box.y)}px`);
    view.style.setProperty("--tail", `${Math.round(tip.x - box.x)}px`);
  }
}
