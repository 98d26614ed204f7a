import type { Client } from "troupe-client";
import { paced } from "../pace.js";
import type { Box, Camera } from "./camera.js";
import { type Rgba, Tiles } from "./tiles.js";

const REFRESH_MS = 250;
const LONGEST_SIDE = 512;

function heat(share: number): Rgba | undefined {
  const strength = Math.sqrt(Math.abs(share));
  if (share < 0) return [70, 140, 255, 200 * strength];
  return share ? [235 + 20 * strength, 60 + 140 * share, 50, 40 + 150 * strength] : undefined;
}

/** The part of a length, in whole tiles, that is both on the map and around the middle of the view. */
function span(from: number, length: number, limit: number): [start: number, length: number] {
  const excess = Math.max(length + 2 - LONGEST_SIDE, 0) / 2;
  const start = Math.max(Math.floor(from + excess), 0);
  return [start, Math.min(Math.ceil(from + length), limit, start + LONGEST_SIDE) - start];
}

/** The influence layer that is shown, if any. The server is asked only for the part in view. */
export class HeatMap {
  tiles?: Tiles;
  private name = "";
  readonly refresh = paced(REFRESH_MS, () => this.fetch());

  constructor(
    private readonly client: Client,
    private readonly camera: Camera,
    private readonly onChange: () => void,
  ) {}

  show(name: string): void {
    this.name = name;
    this.tiles = undefined;
    this.onChange();
    this.refresh();
  }

  private async fetch(): Promise<void> {
    const {
      name,
      camera: { visible },
    } = this;
    const { map } = this.client.mirror.schema;
    if (!name || !map) return;
    const [x, width] = span(visible.x, visible.width, map.width);
    const [y, height] = span(visible.y, visible.height, map.height);
    if (width <= 0 || height <= 0) return;
    const layer = await this.client.ask<Box & { values: number[] }>("layer", { name, x, y, width, height });
    const strongest = layer.values.reduce((most, value) => Math.max(most, Math.abs(value)), 1);
    if (name === this.name)
      this.tiles = new Tiles(layer, (index) => heat((layer.values[index] ?? 0) / strongest));
    this.onChange();
  }
}
