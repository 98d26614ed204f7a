import type { Box, Camera } from "./camera.js";
import { newCanvas } from "./pictures.js";

export type Rgba = readonly [red: number, green: number, blue: number, alpha: number];

/** A picture with a pixel for each tile of an area, or for every `stride`th. */
export class Tiles {
  private readonly picture: OffscreenCanvas;

  constructor(
    private readonly area: Box,
    colorAt: (x: number, y: number) => Rgba | undefined,
    private readonly stride = 1,
  ) {
    const image = new ImageData(Math.ceil(area.width / stride), Math.ceil(area.height / stride));
    for (let row = 0, index = 0; row < image.height; row++) {
      for (let column = 0; column < image.width; column++, index += 4) {
        const color = colorAt(area.x + column * stride, area.y + row * stride);
        if (color) image.data.set(color, index);
      }
    }
    const [picture, context] = newCanvas(image.width, image.height);
    context.putImageData(image, 0, 0);
    this.picture = picture;
  }

  draw(context: CanvasRenderingContext2D, camera: Camera): void {
    const size = this.stride * camera.scale;
    const { picture, area } = this;
    context.imageSmoothingEnabled = false;
    context.drawImage(
      picture,
      camera.toScreenX(area.x),
      camera.toScreenY(area.y),
      picture.width * size,
      picture.height * size,
    );
    context.imageSmoothingEnabled = true;
  }
}
