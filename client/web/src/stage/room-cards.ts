// How a room, and someone or something in it, is drawn. All lengths are pixels before any zoom.
import type { Entity } from "troupe-client";
import type { App } from "../app.js";
import type { Box } from "./camera.js";
import type { Pictures } from "./pictures.js";
import { ACCENT, colorOf, FONT, Glide } from "./scene.js";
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
    if (card.sort === "room") this.paintRoomText(card);
    else if (card.sort === "exit") this.paintExitText(card);
    else if (card.sort === "token") this.paintToken(card);
    else this.paintRow(card);
  }

  private pen(font: string, color: string, align: CanvasTextAlign): void {
    Object.assign(this.context, { font: `${font} ${FONT}`, fillStyle: color, textAlign: align });
  }

  private paintWalls({ entity, x, y, width, height, sort }: Card): void {
    const { context, app } = this;
    const hue = hueOf(entity);
    const isYours = entity.id === app.client.mirror.you?.fields.at;
    context.beginPath();
    context.roundRect(x, y, width, height, 12);
    context.fillStyle = sort === "exit" ? "#1b222d" : `hsl(${hue} 22% 15%)`;
    context.fill();
    context.strokeStyle =
      entity === app.selected
        ? ACCENT
        : sort === "exit"
          ? "#465268"
          : `hsl(${hue} 26% ${isYours ? 46 : 30}%)`;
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

  private paintFace(entity: Entity, x: number, y: number, size: number): void {
    const { context, app } = this;
    const { mirror } = app.client;
    const picture = this.pictures.get(mirror.image(entity));
    context.beginPath();
    context.arc(x, y, size / 2, 0, 2 * Math.PI);
    context.fillStyle = picture ? "#ffffff14" : colorOf(entity, `hsl(${hueOf(entity)} 55% 68%)`);
    context.fill();
    context.lineWidth = 2.5;
    context.strokeStyle = entity === app.selected ? ACCENT : entity === mirror.you ? "#ffffff" : "#00000040";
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

  private paintToken({ entity, x, y, width, height }: Card): void {
    const { context } = this;
    const { mirror } = this.app.client;
    const face = height - 44;
    const middle = x + width / 2;
    const doing = mirror.doing(entity);
    this.paintFace(entity, middle, y + 4 + face / 2, face);
    this.pen("600 12.5px", "#e8edf5", "center");
    const lines = wrapped(context, mirror.title(entity), width - 6, doing ? 1 : 2);
    lines.forEach((line, index) => context.fillText(line, middle, y + face + 17 + index * 15));
    this.pen("11.5px", "#8fd4a4", "center");
    context.fillText(shortened(context, doing, width - 4), middle, y + face + 32);
  }

  private paintRow({ entity, x, y, width, height }: Card): void {
    const { context } = this;
    const { mirror } = this.app.client;
    const [start, middle] = [x + height + 2, y + height / 2];
    this.paintFace(entity, x + height / 2 - 2, middle, height - 5);
    this.pen("600 12px", "#e8edf5", "left");
    const title = shortened(context, mirror.title(entity), x + width - start);
    const end = start + context.measureText(title).width + 5;
    context.fillText(title, start, middle);
    this.pen("11.5px", "#8fd4a4", "left");
    if (x + width - end > 30)
      context.fillText(shortened(context, mirror.doing(entity), x + width - end), end, middle);
  }
}
