// Marks what a mind has wrong, on a map and in rooms alike: a line to where a thing truly is, and notes.
import type { Entity } from "troupe-client";
import { type Impression, type Outlook, withHolders } from "../minds/outlook.js";
import type { Box, Camera, Point } from "./camera.js";
import { type NameTag, TAG_HEIGHT } from "./name-tags.js";
import { FALSEHOOD, type Scene } from "./scene.js";

const MOST_NOTES = 4;
const TRUTH_RADIUS = 5;

interface Note {
  text: string;
  isFalse: boolean;
}

function middleOf({ x, y, width, height }: Box): Point {
  return { x: x + width / 2, y: y + height / 2 };
}

function truePoint({ wording, impressions }: Outlook, scene: Scene, id: number): Point | undefined {
  const truth = wording.mirror;
  for (const entity of withHolders(truth, truth.entities.get(id))) {
    const [x, y = 0] = (entity.fields.pos ?? []) as number[];
    const box = impressions.get(entity.id)?.place?.true !== false && scene.boxOf(entity.id);
    if (x !== undefined && truth.schema.map) return { x: x + 0.5, y: y + 0.5 };
    if (box) return middleOf(box);
  }
}

/** A thing that is drawn shows its own age. One that is inside another is known only by its notes there. */
function notesOn({ wording }: Outlook, entity: Entity, { place, mistakes }: Impression, isDrawn: boolean) {
  const title = wording.title(entity.name);
  const notes: Note[] = mistakes.map((belief) => ({
    text: `${isDrawn ? "" : `${title}, `}${belief.field}: ${wording.believed(belief)} · truly ${wording.truth(belief)}`,
    isFalse: true,
  }));
  if (!place) return notes;
  const lineTellsAll = isDrawn && wording.mirror.schema.map && wording.find(entity.name)?.fields.pos;
  const parts = [
    !isDrawn && `${title} · ${wording.age(place)}`,
    !place.true && !lineTellsAll && `truly ${wording.truth(place)}`,
  ];
  const text = parts.filter(Boolean).join(" · ");
  return text ? [{ text, isFalse: !place.true }, ...notes] : notes;
}

function drawLine(context: CanvasRenderingContext2D, camera: Camera, from: Point, to: Point): void {
  const [x, y] = [camera.toScreenX(to.x), camera.toScreenY(to.y)];
  context.setLineDash([4, 5]);
  context.beginPath();
  context.moveTo(camera.toScreenX(from.x), camera.toScreenY(from.y));
  context.lineTo(x, y);
  context.stroke();
  context.setLineDash([]);
  context.beginPath();
  context.arc(x, y, TRUTH_RADIUS, 0, 2 * Math.PI);
  context.fill();
  context.stroke();
}

/** Stacked above the box. */
function tagsOf(camera: Camera, box: Box, notes: Note[]): NameTag[] {
  const others = notes.splice(MOST_NOTES);
  if (others.length)
    notes.push({ text: `and ${others.length} more`, isFalse: others.some(({ isFalse }) => isFalse) });
  return notes.map(({ text, isFalse }, index) => ({
    x: camera.toScreenX(middleOf(box).x),
    y: camera.toScreenY(box.y) - (index + 1) * (TAG_HEIGHT + 1),
    text,
    isFalse,
    shift: -1,
  }));
}

/** Draws the lines, and gives the notes. */
export function markMistakes(
  context: CanvasRenderingContext2D,
  camera: Camera,
  { scene, outlook, selectedId }: { scene: Scene; outlook: Outlook; selectedId?: number },
): NameTag[] {
  const { mirror, impressions } = outlook;
  const noted = new Map<number, { box: Box; notes: Note[] }>();
  context.strokeStyle = FALSEHOOD;
  context.fillStyle = "#2a0d10";
  for (const [id, impression] of impressions) {
    const entity = mirror.entities.get(id) as Entity;
    const drawn = withHolders(mirror, entity).find((each) => scene.boxOf(each.id));
    const box = drawn && scene.boxOf(drawn.id);
    if (!box) continue;
    const truth = impression.place?.true === false && truePoint(outlook, scene, id);
    context.lineWidth = id === selectedId ? 2.5 : 1.5;
    context.globalAlpha = id === selectedId ? 1 : 0.75;
    if (truth) drawLine(context, camera, middleOf(box), truth);
    const { notes = [] } = noted.get(drawn.id) ?? {};
    notes.push(...notesOn(outlook, entity, impression, drawn === entity));
    noted.set(drawn.id, { box, notes });
  }
  context.globalAlpha = 1;
  return [...noted.values()].flatMap(({ box, notes }) => tagsOf(camera, box, notes));
}
