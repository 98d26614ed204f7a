// The canvas, which is drawn only while something on it changes.
import type { App } from "../app.js";
import { button, element, fill, select } from "../dom.js";
import { Camera } from "./camera.js";
import { followGestures } from "./gestures.js";
import { HeatMap } from "./heat-map.js";
import { MapScene } from "./map-scene.js";
import { RoomScene } from "./room-scene.js";
import type { Scene } from "./scene.js";
import { phrase } from "../phrases.js";

const GLIDE_MS = 90;
const FRAME_MS = 16;

export function stage(app: App, subtitles: HTMLElement): HTMLElement {
  const { client } = app;
  const canvas = element("canvas", { ariaLabel: phrase("The world"), role: "img" });
  const context = canvas.getContext("2d", { alpha: false }) as CanvasRenderingContext2D;
  const tools = element("div", "tools");
  const camera = new Camera();
  const heatMap = new HeatMap(client, camera, () => redraw());
  let scene: Scene | undefined;
  let framing = true;
  let stale = true;
  let lastDrawn: number | undefined;

  const draw = (now: number) => {
    if (stale) scene?.update();
    stale = false;
    const moving = scene?.glide(1 - Math.exp(-Math.max(now - (lastDrawn ?? now), FRAME_MS) / GLIDE_MS));
    if (framing) scene?.frame(camera);
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    context.fillStyle = "#0e1116";
    context.fillRect(0, 0, camera.width, camera.height);
    scene?.draw(context, camera);
    lastDrawn = moving ? now : undefined;
    if (moving) requestAnimationFrame(draw);
  };
  const redraw = () => {
    if (lastDrawn === undefined) requestAnimationFrame(draw);
    lastDrawn ??= performance.now();
  };
  const setFraming = (on: boolean) => {
    framing = on;
    heatMap.refresh();
    redraw();
  };

  client.on("snapshot", () => {
    const { map, layers } = client.mirror.schema;
    scene = map ? new MapScene(app, map, heatMap) : scene instanceof RoomScene ? scene : new RoomScene(app);
    const options = layers.map((name): [string, string] => [name, name]);
    fill(
      tools,
      layers.length > 0 &&
        select(phrase("Layer"), [["", phrase("No layer")], ...options], (name) => heatMap.show(name)),
      button(phrase("Recentre"), () => setFraming(true)),
    );
  });
  app.onChange(() => {
    stale = true;
    heatMap.refresh();
    redraw();
  });
  followGestures(
    canvas,
    camera,
    () => setFraming(false),
    (point) => app.select(scene?.pick(camera.toScene(point))?.id),
  );
  new ResizeObserver(() => {
    camera.width = Math.max(canvas.clientWidth, 1);
    camera.height = Math.max(canvas.clientHeight, 1);
    canvas.width = camera.width * devicePixelRatio;
    canvas.height = camera.height * devicePixelRatio;
    redraw();
  }).observe(canvas);
  return element("section", "stage", canvas, tools, subtitles);
}
