export interface Point {
  x: number;
  y: number;
}

export interface Box extends Point {
  width: number;
  height: number;
}

const SMALLEST_SCALE = 0.02;
const LARGEST_SCALE = 240;
/** In pixels: room for a name. */
const REVEAL_MARGIN = 28;
const MOST_SHRUNK = 2;

/** Which part of a scene the canvas shows. */
export class Camera {
  /** The point of the scene in the middle. */
  centre: Point = { x: 0, y: 0 };
  /** CSS pixels for each unit of the scene. */
  scale = 1;
  /** The scale that the user has zoomed to, which following a player keeps. */
  chosenScale?: number;
  width = 1;
  height = 1;

  toScreenX(x: number): number {
    return (x - this.centre.x) * this.scale + this.width / 2;
  }

  toScreenY(y: number): number {
    return (y - this.centre.y) * this.scale + this.height / 2;
  }

  toScreen({ x, y, width, height }: Box): Box {
    return {
      x: this.toScreenX(x),
      y: this.toScreenY(y),
      width: width * this.scale,
      height: height * this.scale,
    };
  }

  toScene({ x, y }: Point): Point {
    return {
      x: (x - this.width / 2) / this.scale + this.centre.x,
      y: (y - this.height / 2) / this.scale + this.centre.y,
    };
  }

  get visible(): Box {
    return {
      ...this.toScene({ x: 0, y: 0 }),
      width: this.width / this.scale,
      height: this.height / this.scale,
    };
  }

  /** The whole tiles of a map that are in view. */
  tilesInView(map: { width: number; height: number }): Box {
    const { visible } = this;
    const [x, y] = [Math.max(Math.floor(visible.x), 0), Math.max(Math.floor(visible.y), 0)];
    const right = Math.min(Math.ceil(visible.x + visible.width), map.width);
    const bottom = Math.min(Math.ceil(visible.y + visible.height), map.height);
    return { x, y, width: Math.max(right - x, 0), height: Math.max(bottom - y, 0) };
  }

  /** Centres on the point, as far as that shows nothing beyond the bounds. */
  follow(point: Point, bounds: Box): void {
    const { visible } = this;
    const within = (axis: "x" | "y", side: "width" | "height") => {
      const half = Math.min(visible[side], bounds[side]) / 2;
      return Math.max(bounds[axis] + half, Math.min(point[axis], bounds[axis] + bounds[side] - half));
    };
    this.centre = { x: within("x", "width"), y: within("y", "height") };
  }

  /** Zooms and pans no further than brings the boxes into view, above the pixels that are `covered`. The last one wins. */
  reveal(boxes: Box[], covered: number): void {
    const [right, bottom] = [this.width - REVEAL_MARGIN, this.height - covered - REVEAL_MARGIN];
    const span = (axis: "x" | "y", side: "width" | "height") =>
      Math.max(0, ...boxes.flatMap((a) => boxes.map((b) => a[axis] + a[side] - b[axis])));
    const fitting = Math.min(right / span("x", "width"), bottom / span("y", "height"), this.scale);
    this.scale = Math.max(fitting, this.scale / MOST_SHRUNK);
    for (const box of boxes) {
      const { x, y, width, height } = this.toScreen(box);
      this.pan(Math.max(Math.min(right - x - width, 0), -x), Math.max(Math.min(bottom - y - height, 0), -y));
    }
  }

  fit(box: Box, largestScale: number): void {
    this.centre = { x: box.x + box.width / 2, y: box.y + box.height / 2 };
    this.scale = Math.min(this.width / box.width, this.height / box.height, largestScale);
  }

  pan(dx: number, dy: number): void {
    this.centre = { x: this.centre.x - dx / this.scale, y: this.centre.y - dy / this.scale };
  }

  /** What is under the point on the screen stays there. */
  zoom(factor: number, around: Point): void {
    const fixed = this.toScene(around);
    this.scale = this.chosenScale = Math.max(SMALLEST_SCALE, Math.min(LARGEST_SCALE, this.scale * factor));
    this.pan(around.x - this.toScreenX(fixed.x), around.y - this.toScreenY(fixed.y));
  }
}
