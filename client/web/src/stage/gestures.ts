import type { Camera, Point } from "./camera.js";

const TAP_PIXELS = 10;
const ZOOM_PER_WHEEL_PIXEL = 0.002;

function gap(a: Point, b: Point): number {
  return Math.hypot(a.x - b.x, a.y - b.y);
}

/** Dragging pans, the wheel and pinching zoom, and anything shorter is a tap. */
export function followGestures(
  canvas: HTMLElement,
  camera: Camera,
  onMove: () => void,
  onTap: (point: Point) => void,
): void {
  const pointers = new Map<number, Point>();
  const pointOf = (event: MouseEvent): Point => ({ x: event.offsetX, y: event.offsetY });
  let travelled = 0;
  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    travelled = pointers.size ? Infinity : 0;
    pointers.set(event.pointerId, pointOf(event));
  };
  canvas.onpointermove = (event) => {
    const before = pointers.get(event.pointerId);
    if (!before) return;
    const now = pointOf(event);
    const other = [...pointers.values()].find((point) => point !== before);
    pointers.set(event.pointerId, now);
    travelled += gap(before, now);
    if (travelled < TAP_PIXELS) return;
    camera.pan((now.x - before.x) / pointers.size, (now.y - before.y) / pointers.size);
    if (other)
      camera.zoom(gap(now, other) / Math.max(gap(before, other), 1), {
        x: (now.x + other.x) / 2,
        y: (now.y + other.y) / 2,
      });
    onMove();
  };
  canvas.onpointerup = canvas.onpointercancel = (event) => pointers.delete(event.pointerId);
  // A finger's click comes after it has lifted, and would press a button that the tap had put there by then.
  canvas.onclick = (event) => travelled < TAP_PIXELS && onTap(pointOf(event));
  canvas.onwheel = (event) => {
    event.preventDefault();
    camera.zoom(Math.exp(-event.deltaY * ZOOM_PER_WHEEL_PIXEL), pointOf(event));
    onMove();
  };
}
