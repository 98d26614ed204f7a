import type { Client } from "troupe-client";
import { paced } from "../pace.js";
import type { Camera, Point } from "./camera.js";
import { isWall, type Terrain } from "./ground.js";
import { sees, tileOf, type Viewpoint } from "./sight.js";
import { type Rgba, Tiles } from "./tiles.js";

const ASK_MS = 250;
const DARK: Rgba = [7, 10, 20, 185];
const MOST_SAMPLES_A_SIDE = 128;

/** A wall is lit where a tile beside it is, or one seen along its length would be in stripes. */
function isLit(terrain: Terrain, viewpoint: Viewpoint, x: number, y: number): boolean {
  if (sees(terrain, viewpoint, { x, y })) return true;
  const towards: Point = { x: x + Math.sign(viewpoint.x - x), y: y + Math.sign(viewpoint.y - y) };
  const beside = [towards, { x, y: towards.y }, { x: towards.x, y }];
  return (
    isWall(terrain, x, y) &&
    beside.some((tile) => !isWall(terrain, tile.x, tile.y) && sees(terrain, viewpoint, tile))
  );
}

/** The dark beyond a player's sight. */
export class Darkness {
  private senses: Partial<Viewpoint> = {};
  private tiles?: Tiles;
  private madeFor = "";
  readonly refresh = paced(ASK_MS, () => this.ask());

  constructor(
    private readonly client: Client,
    private readonly terrain: Terrain,
    private readonly onChange: () => void,
  ) {}

  draw(context: CanvasRenderingContext2D, camera: Camera): void {
    const { terrain, client } = this;
    const tile = tileOf(client.mirror, client.mirror.you);
    const { radius } = this.senses;
    const area = camera.tilesInView(terrain);
    if (!tile || radius === undefined || !area.width || !area.height) return;
    if (!terrain.walls && radius >= Math.hypot(terrain.width, terrain.height)) return;
    const viewpoint = { ...this.senses, ...tile, radius };
    const key = JSON.stringify([viewpoint, area]);
    const stride = Math.ceil(Math.max(area.width, area.height) / MOST_SAMPLES_A_SIDE);
    if (key !== this.madeFor)
      this.tiles = new Tiles(area, (x, y) => (isLit(terrain, viewpoint, x, y) ? undefined : DARK), stride);
    this.madeFor = key;
    this.tiles?.draw(context, camera, { isSoft: true });
  }

  private async ask(): Promise<void> {
    if (!this.client.mirror.you || this.client.connection !== "connected") return;
    const before = JSON.stringify(this.senses);
    this.senses = await this.client.ask<Partial<Viewpoint>>("sight");
    if (JSON.stringify(this.senses) !== before) this.onChange();
  }
}
