import type { Box, Camera } from "./camera.js";

export type Rgba = readonly [red: number, green: number, blue: number, alpha: number];

/** A picture with a pixel for each tile of an area. */
export class Tiles {
  private readonly picture: OffscreenCanvas;

  constructor(
    private readonly area: Box,
    colorAt: (index: number) => Rgba | undefined,
  ) {
    const image = new ImageData(area.width, area.height);
    for (let index = 0; index < area.width * area.height; index++) {
      const color = colorAt(index);
      if (color) image.data.set(color, index * 4);
    }
    this.picture = new OffscreenCanvas(area.width, area.height);
    this.picture.getContext("2d")?.putImageData(image, 0, 0);
  }

  draw(context: CanvasRenderingContext2D, camera: Camera): void {
    const { x, y, width, height } = this.area;
    context.imageSmoothingEnabled = false;
    context.drawImage(
      this.picture,
      camera.toScreenX(x),
      camera.toScreenY(y),
      width * camera.scale,
      height * camera.scale,
    );
  }
}
