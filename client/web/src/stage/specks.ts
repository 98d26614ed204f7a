import type { Camera } from "./camera.js";
import { newCanvas } from "./pictures.js";
import type { Sprite } from "./sprite.js";

/** A speck's side on the screen. */
const GRAIN = 2;

/** A crowd from afar. Setting a pixel for each in one picture costs a fraction of drawing as many squares. */
export class Specks {
  /** By colour: its four bytes, as the picture holds them. */
  private readonly inks = new Map<string, number>();
  private image?: ImageData;
  private picture?: ReturnType<typeof newCanvas>;

  draw(context: CanvasRenderingContext2D, camera: Camera, sprites: Sprite[]): void {
    if (!sprites.length) return;
    const [width, height] = [Math.ceil(camera.width / GRAIN), Math.ceil(camera.height / GRAIN)];
    if (!this.picture || this.image?.width !== width || this.image.height !== height) {
      this.image = new ImageData(width, height);
      this.picture = newCanvas(width, height);
    }
    const pixels = new Int32Array(this.image.data.buffer).fill(0);
    for (const { x, y, color } of sprites) {
      const column = Math.floor(camera.toScreenX(x + 0.5) / GRAIN);
      const row = Math.floor(camera.toScreenY(y + 0.5) / GRAIN);
      if (column >= 0 && column < width && row >= 0 && row < height)
        pixels[row * width + column] = this.ink(color);
    }
    const [canvas, own] = this.picture;
    own.putImageData(this.image, 0, 0);
    context.imageSmoothingEnabled = false;
    context.drawImage(canvas, 0, 0, width * GRAIN, height * GRAIN);
    context.imageSmoothingEnabled = true;
  }

  private ink(color: string): number {
    let ink = this.inks.get(color);
    if (ink === undefined) {
      const [, sample] = newCanvas(1, 1);
      sample.fillStyle = color;
      sample.fillRect(0, 0, 1, 1);
      this.inks.set(color, (ink = new Int32Array(sample.getImageData(0, 0, 1, 1).data.buffer)[0] as number));
    }
    return ink;
  }
}
