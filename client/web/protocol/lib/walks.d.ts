import type { WorldEvent } from "./messages.js";
import type { Point } from "./mirror.js";
/** What a host that owns the space is to carry out, and then answer with `finishStep` or `failStep`. */
export interface Walk {
    /** Where the actor believes its target to be. */
    to: Point;
    /** How near to there it has to come. */
    reach: number;
    /** The entity's name, or null if it leads to a position. */
    target: string | null;
    /** The action that follows. */
    then: string;
}
/** Of a `start`, `done`, `fail` or `stop` event that is about a walk; else undefined. */
export declare function walkOf(event: WorldEvent): Walk | undefined;
