import type { App } from "../app.js";
import { paced } from "../pace.js";
import type { Camera, Point } from "./camera.js";
import type { Terrain } from "./ground.js";
import { sees, type Senses, tileOf, type Viewpoint, viewpointOf } from "./sight.js";
import { type Rgba, Tiles } from "./tiles.js";

const ASK_MS = 150;
const DARK: Rgba = [7, 10, 20, 185];
const MOST_SAMPLES_A_SIDE = 128;

/** A wall is lit where a tile beside it is, or one seen along its length would be in stripes. */
function isLit(viewpoint: Viewpoint, x: number, y: number): boolean {
  if (sees(viewpoint, { x, y })) return true;
  const towards: Point = { x: x + Math.sign(viewpoint.x - x), y: y + Math.sign(viewpoint.y - y) };
  const beside = [towards, { x, y: towards.y }, { x: towards.x, y }];
  return (
    viewpoint.blocks(x, y) &&
    beside.some((tile) => !viewpoint.blocks(tile.x, tile.y) && sees(viewpoint, tile))
  );
}

function seesAll({ walls, width, height }: Terrain, { radius, cone, opaque }: Senses): boolean {
  return !walls && !cone && !opaque.length && radius >= Math.hypot(width, height);
}

/** The dark beyond the sight of a player, or of the NPC whose mind is shown. */
export class Darkness {
  private senses?: Senses;
  private tiles?: Tiles;
  private madeFor = "";
  readonly refresh = paced(ASK_MS, () => this.ask());

  constructor(
    private readonly app: App,
    private readonly terrain: Terrain,
    private readonly onChange: () => void,
  ) {}

  draw(context: CanvasRenderingContext2D, camera: Camera): void {
    const { terrain } = this;
    const { mirror, outlook } = this.app.viewing;
    const senses = outlook ? outlook.mind.sight : this.senses;
    const tile = tileOf(mirror, mirror.you);
    const area = camera.tilesInView(terrain);
    if (!tile || !senses || seesAll(terrain, senses) || !area.width || !area.height) return;
    const key = JSON.stringify([tile, senses, area]);
    if (key !== this.madeFor) {
      const viewpoint = viewpointOf(terrain, tile, senses);
      const stride = Math.ceil(Math.max(area.width, area.height) / MOST_SAMPLES_A_SIDE);
      this.tiles = new Tiles(area, (x, y) => (isLit(viewpoint, x, y) ? undefined : DARK), stride);
    }
    this.madeFor = key;
    this.tiles?.draw(context, camera, { isSoft: true });
  }

  private async ask(): Promise<void> {
    const { client } = this.app;
    if (!client.mirror.you || client.connection !== "connected") return;
    const before = JSON.stringify(this.senses);
    this.senses = (await client.ask<Senses | null>("sight")) ?? undefined;
    if (JSON.stringify(this.senses) !== before) this.onChange();
  }
}
