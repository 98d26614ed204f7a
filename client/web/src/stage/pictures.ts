import { imageUrl, type Link } from "troupe-client";
import { element } from "../dom.js";
import type { Box } from "./camera.js";

const LONGEST_SIDE = 4096;
/** A server admits only so many connections a second from one address, so a burst of images may need these. */
const RETRY_MS = [500, 1500, 4000, 10000, 30000];

/** The least power of two that is not smaller. */
export function levelFor(scale: number): number {
  return 2 ** Math.ceil(Math.log2(scale));
}

export function newCanvas(
  width: number,
  height: number,
): [OffscreenCanvas, OffscreenCanvasRenderingContext2D] {
  const canvas = new OffscreenCanvas(Math.max(Math.round(width), 1), Math.max(Math.round(height), 1));
  return [canvas, canvas.getContext("2d") as OffscreenCanvasRenderingContext2D];
}

/** An image, or a part of one. */
export class Picture {
  readonly width: number;
  readonly height: number;
  private readonly levels = new Map<number, OffscreenCanvas>();

  constructor(
    private readonly file: HTMLImageElement,
    private readonly part: Box,
  ) {
    ({ width: this.width, height: this.height } = part);
  }

  /** A copy that is at least so many times its size. SVG stays sharp, pixel art keeps its edges, and both draw fast. */
  at(scale: number): OffscreenCanvas {
    const { x, y, width, height } = this.part;
    const level = Math.min(levelFor(scale), LONGEST_SIDE / Math.max(width, height));
    const known = this.levels.get(level);
    if (known) return known;
    const [canvas, context] = newCanvas(width * level, height * level);
    context.imageSmoothingEnabled = level < 1;
    context.drawImage(this.file, x, y, width, height, 0, 0, canvas.width, canvas.height);
    this.levels.set(level, canvas);
    return canvas;
  }
}

/** Fetches a file of the world, again and again if the server turns it away. */
export async function persistently<Result>(attempt: () => Promise<Result>): Promise<Result> {
  for (const pause of RETRY_MS) {
    try {
      return await attempt();
    } catch {
      await new Promise((resume) => setTimeout(resume, pause));
    }
  }
  return attempt();
}

/** The world's images, each fetched when it is first wanted. */
export class Pictures {
  /** Goes up whenever one arrives. */
  generation = 0;
  private readonly files = new Map<string, Promise<HTMLImageElement>>();
  private readonly pictures = new Map<string, Picture | undefined>();

  constructor(
    readonly link: Link,
    readonly onArrival: () => void,
  ) {}

  /** Undefined until it has arrived. */
  get(address: string): Picture | undefined {
    if (address && !this.pictures.has(address)) {
      this.pictures.set(address, undefined);
      this.load(address).catch(console.warn);
    }
    return this.pictures.get(address);
  }

  private file(url: string): Promise<HTMLImageElement> {
    const fetchFile = async () => {
      const image = element("img", { src: url });
      await image.decode();
      return image;
    };
    const file = this.files.get(url) ?? persistently(fetchFile);
    this.files.set(url, file);
    return file;
  }

  private async load(address: string): Promise<void> {
    const file = await this.file(imageUrl(this.link, address));
    const [x = 0, y = 0, width = file.width, height = file.height] =
      address.split("#xywh=")[1]?.split(",").map(Number) ?? [];
    this.pictures.set(address, new Picture(file, { x, y, width, height }));
    this.generation++;
    this.onArrival();
  }
}
