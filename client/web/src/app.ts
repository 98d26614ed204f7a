import type { Ack, Client, Entity } from "troupe-client";
import type { Viewing } from "./minds/viewing.js";
import type { Selection } from "./selection.js";

/** What the parts of the page share. */
export interface App {
  readonly client: Client;
  readonly selection: Selection;
  readonly viewing: Viewing;
  /** The entity that was last clicked, if it is still there. */
  readonly selected: Entity | undefined;
  /** Aborts when the session's page is left. */
  readonly signal: AbortSignal;
  select(id: number | undefined): void;
  /** Sends a command, or takes one that is sent, and shows why if it is refused. Resolves to whether it was done. */
  run(command: string | Promise<Ack>): Promise<boolean>;
  /** Runs a command that the user has given, and puts it in the story, as `label` if there is one. */
  give(command: string, label?: string): void;
  /** Puts a command on the command line, to be edited. */
  propose(command: string): void;
  /** Calls back after anything changes: the mirror, the status, the selection or the view. */
  onChange(listener: () => void): void;
}

export function hasEnded({ status, mirror }: Client): boolean {
  return status.mode === "replay" && mirror.tick >= status.last;
}
