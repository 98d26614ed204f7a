import type { Ack, Client, Mirror } from "troupe-client";
import { paced } from "../pace.js";
import { Outlook } from "./outlook.js";
import { askWhy, type Mind } from "./report.js";

const ASK_MS = 150;

interface Report {
  actor: string;
  reason: string;
  /** Null if it has none, and missing if the recording cannot be simulated again. */
  mind?: Mind | null;
}

/** The host's `view`. A player's is sent by the server, and an NPC's is made here from what `why` tells. */
export class Viewing {
  /** The NPC's name. */
  believer?: string;
  /** Why its mind cannot be shown at this tick. */
  problem = "";
  private mind?: Mind;
  private made?: Outlook;

  constructor(
    private readonly client: Client,
    private readonly onChange: () => void,
  ) {
    const refresh = paced(ASK_MS, () => this.refresh());
    for (const name of ["snapshot", "tick"] as const)
      client.on(name, () => {
        this.made = undefined;
        if (this.believer) refresh();
      });
  }

  get outlook(): Outlook | undefined {
    if (this.believer && this.mind) this.made ??= new Outlook(this.client.mirror, this.believer, this.mind);
    return this.made;
  }

  /** What the stage shows. */
  get mirror(): Mirror {
    return this.outlook?.mirror ?? this.client.mirror;
  }

  /** Without a name, it shows everything again. */
  async view(name: string): Promise<Ack> {
    const ack = await this.client.command(`view ${name}`);
    if (ack.ok) {
      this.show(undefined);
      return ack;
    }
    const { actor, mind } = await this.ask(name);
    const everything = await this.client.command("view");
    this.show(actor, mind);
    return everything;
  }

  private async ask(name: string): Promise<{ actor: string; mind: Mind }> {
    const { actor, mind, reason } = (await askWhy<Report>(this.client, { actor: name, mind: true })).report;
    if (mind === undefined) throw new Error(reason);
    if (!mind) throw new Error(`${actor} has no beliefs or memories of its own: it knows everything.`);
    return { actor, mind };
  }

  private show(believer: string | undefined, mind?: Mind, problem = ""): void {
    Object.assign(this, { believer, mind, problem, made: undefined });
    this.onChange();
  }

  private async refresh(): Promise<void> {
    const { believer } = this;
    if (!believer) return;
    try {
      const { mind } = await this.ask(believer);
      if (believer === this.believer) this.show(believer, mind);
    } catch (error) {
      if (believer === this.believer) this.show(believer, undefined, (error as Error).message);
    }
  }
}
