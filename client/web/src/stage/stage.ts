// The canvas, which is drawn only while something on it changes.
import type { Entity } from "troupe-client";
import type { App } from "../app.js";
import { element } from "../dom.js";
import { iconButton } from "../icons.js";
import type { Choices } from "../panels/choices.js";
import type { Speech } from "../panels/speech.js";
import type { ThingMenu } from "../panels/thing-menu.js";
import type { Walking } from "../panels/walking.js";
import { phrase } from "../phrases.js";
import { placeBubbles } from "./bubbles.js";
import { type Box, Camera, type Point } from "./camera.js";
import { followGestures } from "./gestures.js";
import { HeatMap } from "./heat-map.js";
import { MapScene } from "./map-scene.js";
import { markMistakes } from "./mistakes.js";
import { drawNameTags } from "./name-tags.js";
import { Pictures } from "./pictures.js";
import { RoomScene } from "./room-scene.js";
import { BACKGROUND, type Scene } from "./scene.js";

interface Parts {
  /** What lies over the picture. */
  overlay: HTMLElement;
  speech: Speech;
  choices: Choices;
  walking: Walking;
  menu: ThingMenu;
}

export function stage(app: App, { overlay, speech, choices, walking, menu }: Parts): HTMLElement {
  const { client } = app;
  const canvas = element("canvas", { ariaLabel: phrase("The world"), role: "img" });
  const context = canvas.getContext("2d", { alpha: false }) as CanvasRenderingContext2D;
  const camera = new Camera();
  let scene: Scene | undefined;
  let framing = true;
  let stale = true;
  let isFrameDue = false;
  let ownPlace = "";
  let pointer: Point | undefined;
  let pointedAt: Entity | undefined;
  /** What the last choices had to leave in view. It holds until the player moves, or the view would jump at each line. */
  let talk: { speakers: Box[]; covered: number } | undefined;

  const frame = (scene: Scene) => {
    const { speakerId, view } = choices;
    if (speakerId !== undefined) {
      const speakers = [speakerId, client.mirror.you?.id ?? 0].flatMap((id) => scene.boxOf(id) ?? []);
      // On a low screen they lie beside the stage.
      const covered = view.offsetParent === overlay ? camera.height - view.offsetTop : 0;
      talk = { speakers, covered };
    }
    scene.frame(camera);
    if (talk) camera.reveal(talk.speakers, talk.covered);
  };
  const pick = (point?: Point) => point && scene?.pick(camera.toScene(point), camera);

  const draw = () => {
    if (!scene) return;
    const now = performance.now();
    if (stale) scene.update(now, camera);
    stale = false;
    const moving = scene.glide(now, camera);
    if (framing) frame(scene);
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    context.fillStyle = BACKGROUND;
    context.fillRect(0, 0, camera.width, camera.height);
    scene.draw(context, camera);
    const { outlook } = app.viewing;
    const notes = outlook
      ? markMistakes(context, camera, { scene, outlook, selectedId: app.selected?.id })
      : [];
    pointedAt = pick(pointer);
    const tags = [...(scene.nameTags?.(camera, pointedAt) ?? []), ...notes];
    drawNameTags(context, camera, tags, scene.faces?.(camera) ?? []);
    placeBubbles(speech.shown, scene, camera);
    if (moving) redraw();
  };
  const redraw = () => {
    if (isFrameDue || !scene) return;
    isFrameDue = true;
    requestAnimationFrame(() => {
      isFrameDue = false;
      draw();
    });
  };
  const heatMap = new HeatMap(client, camera, redraw);
  const pictures = new Pictures(client.link, redraw);
  const recentre = iconButton("recentre", phrase("Recentre"), () => {
    camera.chosenScale = talk = undefined;
    setFraming(true);
  });
  const setFraming = (on: boolean) => {
    framing = on;
    recentre.hidden = on && !camera.chosenScale;
    heatMap.refresh();
    redraw();
  };
  const tap = (point: Point) => {
    const spot = camera.toScene(point);
    const thing = pick(point);
    const tile = { x: Math.floor(spot.x), y: Math.floor(spot.y) };
    const wasOpen = menu.close();
    if (client.role !== "player") app.select(thing?.id);
    else if (thing) menu.open(thing, point).catch(console.warn);
    else if (!wasOpen && walking.isOnMap && tile.x >= 0 && tile.y >= 0) walking.goTo(tile).finally(redraw);
    redraw();
  };

  client.on("snapshot", () => {
    const { map } = client.mirror.schema;
    if (!map) scene = scene instanceof RoomScene ? scene : new RoomScene(app, pictures);
    else if (!(scene instanceof MapScene) || scene.terrain !== map)
      scene = new MapScene(app, map, { pictures, heatMap, walking });
  });
  app.onChange(() => {
    // A player who has looked around is followed again as soon as they move.
    const { at, pos } = client.mirror.you?.fields ?? {};
    const place = `${at} ${pos}`;
    stale = true;
    if (place !== ownPlace) talk = undefined;
    setFraming(framing || place !== ownPlace);
    ownPlace = place;
  });
  // A gesture stops the camera from following, so it must first catch up if a frame is late.
  canvas.addEventListener("pointerdown", () => isFrameDue && draw());
  followGestures(
    canvas,
    camera,
    () => {
      menu.close();
      setFraming(false);
    },
    tap,
  );
  canvas.onmousemove = canvas.onmouseleave = ({ type, offsetX: x, offsetY: y }) => {
    pointer = type === "mousemove" ? { x, y } : undefined;
    if (pick(pointer) !== pointedAt) redraw();
  };
  // Resizing clears a canvas, so it is drawn again before that can be seen.
  new ResizeObserver(() => {
    camera.width = Math.max(canvas.clientWidth, 1);
    camera.height = Math.max(canvas.clientHeight, 1);
    canvas.width = camera.width * devicePixelRatio;
    canvas.height = camera.height * devicePixelRatio;
    stale = true;
    draw();
  }).observe(canvas);
  recentre.hidden = true;
  return element(
    "section",
    "stage",
    canvas,
    overlay,
    element("div", "tools", heatMap.view, recentre),
    menu.view,
  );
}
