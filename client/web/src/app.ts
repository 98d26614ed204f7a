import type { Ack, Client, Entity } from "troupe-client";

/** What the parts of the page share. */
export interface App {
  readonly client: Client;
  /** The entity that was last clicked, if it is still there. */
  readonly selected: Entity | undefined;
  select(id: number | undefined): void;
  /** Sends a command, or takes one that is sent, and shows why if it is refused. */
  run(command: string | Promise<Ack>): void;
  /** Puts a command on the command line, to be edited. */
  propose(command: string): void;
  /** Calls back after anything changes: the mirror, the status or the selection. */
  onChange(listener: () => void): void;
}
