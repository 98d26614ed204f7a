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

/** Which part of a scene the canvas shows. */
export class Camera {
  /** The point of the scene in the middle. */
  centre: Point = { x: 0, y: 0 };
  /** CSS pixels for each unit of the scene. */
  scale = 1;
  width = 1;
  height = 1;

  toScreenX(x: number): number {
    return (x - this.centre.x) * this.scale + this.width / 2;
  }

  toScreenY(y: number): number {
    return (y - this.centre.y) * this.scale + this.height / 2;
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
    this.scale = Math.max(SMALLEST_SCALE, Math.min(LARGEST_SCALE, this.scale * factor));
    this.pan(around.x - this.toScreenX(fixed.x), around.y - this.toScreenY(fixed.y));
  }
}
