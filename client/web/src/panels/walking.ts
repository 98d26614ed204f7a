import type { App } from "../app.js";
import { element } from "../dom.js";
import { iconButton } from "../icons.js";
import { phrase } from "../phrases.js";
import type { Point } from "../stage/camera.js";
import { tileOf } from "../stage/sight.js";
import { takesKeys } from "./command-line.js";

/** A press that lasts longer goes on walking. */
const HOLD_MS = 280;
const DIRECTIONS = new Map([
  ["ArrowUp", "north"],
  ["ArrowLeft", "west"],
  ["ArrowRight", "east"],
  ["ArrowDown", "south"],
]);

/** Walking on a map: by the arrow keys, by four buttons that never move, or to a tile. */
export class Walking {
  readonly pad = element("div", { className: "pad", hidden: true });
  /** The tile that the player is on their way to. */
  goal?: Point;
  private readonly held = new Set<string>();
  private heldSince = 0;
  private stepsUnderWay = 0;

  constructor(private readonly app: App) {
    for (const direction of DIRECTIONS.values()) this.pad.append(this.padButton(direction));
    app.onChange(() => (this.pad.hidden = !this.isOnMap));
    const { signal } = app;
    addEventListener("keydown", (event) => this.onKey(event), { signal, capture: true });
    addEventListener("keyup", ({ key }) => this.held.delete(DIRECTIONS.get(key) ?? ""), { signal });
    addEventListener("blur", () => this.held.clear(), { signal });
  }

  get isOnMap(): boolean {
    const { role, mirror } = this.app.client;
    return role === "player" && !!mirror.you && !!tileOf(mirror, mirror.you);
  }

  /** Steps that waited for the world to go on would all be taken then, long after they were meant. */
  private get mayWalk(): boolean {
    return this.app.client.connection === "connected" && !this.app.client.status.paused;
  }

  async goTo(tile: Point): Promise<void> {
    if (!this.mayWalk) return;
    this.goal = tile;
    await this.app.run(`go ${JSON.stringify({ to: [tile.x, tile.y] })}`);
    if (this.goal === tile) this.goal = undefined;
  }

  private padButton(direction: string): HTMLElement {
    const made = iconButton("arrow", phrase(direction));
    made.classList.add(direction);
    made.onpointerdown = () => this.press(direction);
    made.onpointerup = made.onpointerleave = made.onpointercancel = () => this.held.delete(direction);
    made.onclick = ({ detail }) => detail === 0 && this.step(direction); // by the keyboard
    made.oncontextmenu = (event) => event.preventDefault();
    return made;
  }

  private onKey(event: KeyboardEvent): void {
    const { target } = event;
    const direction = DIRECTIONS.get(event.key);
    const isEditing = takesKeys(target) && !(target.matches(".command") && !target.value);
    if (!direction || isEditing || event.altKey || !this.isOnMap) return;
    event.preventDefault();
    if (!event.repeat) this.press(direction);
  }

  private press(direction: string): void {
    this.held.add(direction);
    this.heldSince = performance.now();
    void this.step(direction);
    setTimeout(() => this.goOn(), HOLD_MS + 1);
  }

  /** One step at a time, so that nothing is left queued when the key comes up. */
  private goOn(): void {
    const along = (ways: string[]) => [...this.held].findLast((way) => ways.includes(way)) ?? "";
    const direction = along(["north", "south"]) + along(["east", "west"]);
    if (direction && !this.stepsUnderWay && performance.now() - this.heldSince >= HOLD_MS)
      void this.step(direction);
  }

  private async step(direction: string): Promise<void> {
    if (!this.mayWalk) return;
    this.stepsUnderWay++;
    const isTaken = await this.app.run(direction);
    this.stepsUnderWay--;
    if (isTaken) this.goOn();
  }
}
