import type { Client } from "troupe-client";
import { element, fill, select } from "../dom.js";
import { paced } from "../pace.js";
import { phrase } from "../phrases.js";
import type { Box, Camera } from "./camera.js";
import { type Rgba, Tiles } from "./tiles.js";

const REFRESH_MS = 250;
const LONGEST_SIDE = 512;
const SCALE_STOPS = 12;

function heat(share: number): Rgba | undefined {
  const strength = Math.sqrt(Math.abs(share));
  if (share < 0) return [70, 140, 255, 200 * strength];
  return share ? [235 + 20 * strength, 60 + 140 * share, 50, 40 + 170 * strength] : undefined;
}

/** The colours from the lowest value to the highest. */
function scaleView(lowest: number, highest: number, strongest: number): HTMLElement[] {
  const stops = Array.from({ length: SCALE_STOPS + 1 }, (_, stop) => {
    const [red, green, blue, alpha] = heat(
      (lowest + ((highest - lowest) * stop) / SCALE_STOPS) / strongest,
    ) ?? [0, 0, 0, 0];
    return `rgb(${red} ${green} ${blue} / ${alpha / 255})`;
  });
  const bar = element("i");
  bar.style.background = `linear-gradient(to right, ${stops})`;
  return [element("span", {}, `${lowest}`), bar, element("span", {}, `${highest}`)];
}

/** At most so many tiles around the middle of a length. */
function middleOf(start: number, length: number): [start: number, length: number] {
  return [start + Math.floor(Math.max(length - LONGEST_SIDE, 0) / 2), Math.min(length, LONGEST_SIDE)];
}

/** The influence layer that is shown, if any, with its scale. The server is asked only for the part in view. */
export class HeatMap {
  tiles?: Tiles;
  private readonly choice = select(phrase("Layer"), [], () => this.choose());
  private readonly scale = element("div", "scale");
  readonly view = element("div", { className: "layers", hidden: true }, this.choice, this.scale);
  readonly refresh = paced(REFRESH_MS, () => this.fetch());

  constructor(
    private readonly client: Client,
    private readonly camera: Camera,
    private readonly onChange: () => void,
  ) {
    client.on("snapshot", () => {
      const { layers } = client.mirror.schema;
      const before = this.choice.value;
      const options = ["", ...layers].map((value) =>
        element("option", { value }, value || phrase("No layer")),
      );
      fill(this.choice, ...options);
      this.view.hidden = !layers.length;
      if (this.choice.value !== before) this.choose();
    });
  }

  private choose(): void {
    this.tiles = undefined;
    fill(this.scale);
    this.onChange();
    this.refresh();
  }

  private async fetch(): Promise<void> {
    const name = this.choice.value;
    const { map } = this.client.mirror.schema;
    if (!name || !map) return;
    const view = this.camera.tilesInView(map);
    const [x, width] = middleOf(view.x, view.width);
    const [y, height] = middleOf(view.y, view.height);
    if (!width || !height) return;
    const { values } = await this.client.ask<Box & { values: number[] }>("layer", {
      name,
      x,
      y,
      width,
      height,
    });
    if (name !== this.choice.value) return;
    const lowest = values.reduce((least, value) => Math.min(least, value), 0);
    const highest = values.reduce((most, value) => Math.max(most, value), 0);
    const strongest = Math.max(highest, -lowest, 1);
    const colorAt = (column: number, row: number) =>
      heat((values[(row - y) * width + column - x] ?? 0) / strongest);
    this.tiles = new Tiles({ x, y, width, height }, colorAt);
    fill(this.scale, ...scaleView(lowest, highest, strongest));
    this.onChange();
  }
}
