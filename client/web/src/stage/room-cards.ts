// How a room, and someone or something in it, is drawn. All lengths are pixels before any zoom.
import type { Entity } from "troupe-client";
import type { App } from "../app.js";
import type { Box } from "./camera.js";
import type { Pictures } from "./pictures.js";
import { ACCENT, colorOf, FADED, FALSEHOOD, FONT, Glide } from "./scene.js";
import { shortened, wrapped } from "./text.js";

export const PADDING = 10;
export const TITLE_HEIGHT = 32;
export const LINE_HEIGHT = 19;

/** A `token` has its name below its face, and a `row` beside it. An `exit` is a room that is known only by name. */
export type Sort = "room" | "exit" | "token" | "row";

/** Its x and y are those of its top left corner. */
export class Card extends Glide implements Box {
  width = 0;
  height = 0;
  sort: Sort = "room";
  /** Of a room: how many in it have no card, and how many lines its description gets. */
  unlisted = 0;
  lines = 0;

  constructor(
    public entity: Entity,
    { x, y }: Box,
  ) {
    super(x, y);
  }
}

/** The square of a token's or a row's face, or all of a room. */
export function faceOf(card: Card): Box {
  const { x, y, width, height } = card;
  if (card.sort === "row") return { x: x + 0.5, y: y + 2.5, width: height - 5, height: height - 5 };
  const size = height - 44;
  return card.sort === "token" ? { x: x + (width - size) / 2, y: y + 4, width: size, height: size } : card;
}

function hueOf({ id }: Entity): number {
  return (id * 137.5) % 360;
}

/** The first letter after any article. */
function initial(title: string): string {
  return [...title.replace(/^\p{Ll}{1,3} (?=\p{L})/u, "")][0]?.toUpperCase() ?? "";
}

export class CardPainter {
  constructor(
    private readonly app: App,
    private readonly pictures: Pictures,
    private readonly context: CanvasRenderingContext2D,
  ) {}

  paint(card: Card, hasText: boolean): void {
    this.context.textBaseline = "middle";
    if (card.sort === "room" || card.sort === "exit") this.paintWalls(card);
    if (!hasText) return;
    this.context.globalAlpha = this.isInTheDark(card.entity) ? FADED : 1;
    if (card.sort === "room") this.paintRoomText(card);
    else if (card.sort === "exit") this.paintExitText(card);
    else if (card.sort === "token") this.paintToken(card);
    else this.paintRow(card);
    this.context.globalAlpha = 1;
  }

  /** Whether a mind is shown, and this is beyond its senses. */
  private isInTheDark({ id, fields }: Entity): boolean {
    const { outlook, mirror } = this.app.viewing;
    if (!outlook || id === mirror.you?.id) return false;
    const room = mirror.you?.fields.at;
    const isNear = (id === room || fields.at === room) && !outlook.impressions.get(id)?.place;
    return !isNear || outlook.mind.sight?.aware === false;
  }

  /** What it is doing, or how old the belief in its place is. Sets the pen. */
  private caption(entity: Entity, align: CanvasTextAlign): string {
    const { outlook, mirror } = this.app.viewing;
    const place = outlook?.impressions.get(entity.id)?.place;
    this.pen("11.5px", !place ? "#8fd4a4" : place.true ? "#e8edf5" : FALSEHOOD, align);
    return outlook && place ? outlook.wording.age(place) : mirror.doing(entity);
  }

  private pen(font: string, color: string, align: CanvasTextAlign): void {
    Object.assign(this.context, { font: `${font} ${FONT}`, fillStyle: color, textAlign: align });
  }

  private paintWalls({ entity, x, y, width, height, sort }: Card): void {
    const { context, app } = this;
    const hue = hueOf(entity);
    const isYours = entity.id === app.viewing.mirror.you?.fields.at;
    const isDark = this.isInTheDark(entity);
    context.beginPath();
    context.roundRect(x, y, width, height, 12);
    context.fillStyle = sort === "exit" ? "#1b222d" : `hsl(${hue} 22% ${isDark ? 7 : 15}%)`;
    context.fill();
    context.strokeStyle =
      entity.id === app.selected?.id
        ? ACCENT
        : sort === "exit"
          ? "#465268"
          : `hsl(${hue} 26% ${isDark ? 18 : isYours ? 46 : 30}%)`;
    context.lineWidth = 1.5;
    context.stroke();
  }

  private paintRoomText({ entity, x, y, width, unlisted, lines }: Card): void {
    const { context } = this;
    const { mirror } = this.app.client;
    const inner = width - 2 * PADDING;
    const aside = [mirror.doing(entity), unlisted && `+${unlisted}`].filter(Boolean).join(" ");
    const size = lines ? 17 : width > 160 ? 14 : 12;
    this.pen(`600 ${size}px`, `hsl(${hueOf(entity)} 45% 82%)`, "left");
    const title = shortened(context, mirror.title(entity), inner - (unlisted ? 18 : 0));
    const rest = inner - context.measureText(title).width - 6;
    context.fillText(title, x + PADDING, y + TITLE_HEIGHT / 2 + 2);
    this.pen("12px", "#a3b0c4", "right");
    const shownAside = context.measureText(aside).width <= rest ? aside : unlisted ? `+${unlisted}` : "";
    context.fillText(shownAside, x + width - PADDING, y + TITLE_HEIGHT / 2 + 2);
    if (!lines) return;
    this.pen("14px", "#b4bfd0", "left");
    wrapped(context, entity.fields.description as string, inner, lines).forEach((line, index) =>
      context.fillText(line, x + PADDING, y + TITLE_HEIGHT + (index + 0.5) * LINE_HEIGHT),
    );
  }

  private paintExitText({ entity, x, y, width, height }: Card): void {
    this.pen("600 14px", "#c3cddd", "center");
    const lines = wrapped(this.context, this.app.client.mirror.title(entity), width - PADDING, 2);
    lines.forEach((line, index) =>
      this.context.fillText(line, x + width / 2, y + height / 2 + (index - (lines.length - 1) / 2) * 17),
    );
  }

  private rimColor({ id }: Entity): string {
    const { viewing, selected } = this.app;
    if (id === selected?.id) return ACCENT;
    if (id === viewing.mirror.you?.id) return "#ffffff";
    return viewing.outlook?.impressions.get(id)?.place?.true === false ? FALSEHOOD : "#00000040";
  }

  private paintFace(card: Card): void {
    const { context, app } = this;
    const { mirror } = app.client;
    const { entity } = card;
    const { x: left, y: top, width: size } = faceOf(card);
    const [x, y] = [left + size / 2, top + size / 2];
    const picture = this.pictures.get(mirror.image(entity));
    context.beginPath();
    context.arc(x, y, size / 2, 0, 2 * Math.PI);
    context.fillStyle = picture ? "#ffffff14" : colorOf(entity, `hsl(${hueOf(entity)} 55% 68%)`);
    context.fill();
    context.lineWidth = 2.5;
    context.strokeStyle = this.rimColor(entity);
    context.stroke();
    if (picture) {
      const scale = size / Math.max(picture.width, picture.height);
      const [width, height] = [picture.width * scale, picture.height * scale];
      context.drawImage(
        picture.at(scale * context.getTransform().a),
        x - width / 2,
        y - height / 2,
        width,
        height,
      );
      return;
    }
    this.pen(`700 ${size * 0.5}px`, "#12161d", "center");
    context.fillText(
      (entity.fields.glyph as string | undefined) || initial(mirror.title(entity)),
      x,
      y + size * 0.04,
    );
  }

  private paintToken(card: Card): void {
    const { context } = this;
    const { entity, x, y, width } = card;
    const [middle, below] = [x + width / 2, y + faceOf(card).height];
    this.paintFace(card);
    const caption = this.caption(entity, "center");
    context.fillText(shortened(context, caption, width - 4), middle, below + 32);
    this.pen("600 12.5px", "#e8edf5", "center");
    const lines = wrapped(context, this.app.client.mirror.title(entity), width - 6, caption ? 1 : 2);
    lines.forEach((line, index) => context.fillText(line, middle, below + 17 + index * 15));
  }

  private paintRow(card: Card): void {
    const { context } = this;
    const { entity, x, y, width, height } = card;
    const [start, middle] = [x + height + 2, y + height / 2];
    this.paintFace(card);
    this.pen("600 12px", "#e8edf5", "left");
    const title = shortened(context, this.app.client.mirror.title(entity), x + width - start);
    const end = start + context.measureText(title).width + 5;
    context.fillText(title, start, middle);
    const caption = this.caption(entity, "left");
    if (x + width - end > 30) context.fillText(shortened(context, caption, x + width - end), end, middle);
  }
}
