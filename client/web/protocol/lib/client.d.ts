import { type Link } from "./link.js";
import type { Ack, Role, Status, WorldEvent } from "./messages.js";
import { Mirror } from "./mirror.js";
import { type Datum } from "./writes.js";
export interface ClientOptions {
    /** The default is `host` with the host's link and no name, `player` with a name, else `spectator`. */
    role?: Role;
    name?: string;
    /** A name belongs to the token that first joined with it, so keep this one. */
    token?: string;
    language?: string;
    /** A larger frame closes the connection. The default is the protocol's limit, 1 GiB. */
    maxFrameBytes?: number;
}
export type Command = string | {
    action: string;
    with?: Record<string, string | number>;
};
export type Connection = "connecting" | "connected" | "reconnecting" | "closed";
export interface Listeners {
    connection: (connection: Connection, reason: string) => void;
    status: (status: Status) => void;
    /** The mirror was replaced: on joining, and after a seek or a reload. */
    snapshot: () => void;
    /** Comes before the snapshot of a loaded save: forget all steps, lines and entity ids that you keep. */
    loaded: () => void;
    /** The mirror has moved on by a tick. */
    tick: (events: WorldEvent[]) => void;
}
/** A connection that comes back by itself, and carries each command out once. */
export declare class Client {
    private readonly options;
    readonly mirror: Mirror;
    readonly link: Link;
    role: Role;
    connection: Connection;
    /** It stays the same while the server goes on with one session, also after a restart. */
    session?: string;
    status: Status;
    private readonly token;
    private readonly listeners;
    private unsent;
    private readonly unacknowledged;
    private readonly writes;
    private openWrites;
    private unsentUrgent;
    /** The server's count of loads for the session that the mirror and the caller's ids belong to. */
    private knownLoads?;
    private readonly questions;
    private socket?;
    private timer?;
    private retryMs;
    private spokeAt;
    private window;
    private lastCommand;
    private lastQuestion;
    constructor(link: string, options?: ClientOptions);
    static newToken(): string;
    on<Name extends keyof Listeners>(name: Name, listener: Listeners[Name]): void;
    /** Takes what a person would type, or an action with its parameters. A refusal is an ack, not an error. */
    command(command: Command): Promise<Ack>;
    /** For a host: a command of the player with that name or id, who needs no connection. Begin with `join`. */
    commandAs(player: string | number, command: Command): Promise<Ack>;
    /**
     * For a host: writes a value, or with a key one cell of a set or table, at the start of the next tick. A cell's
     * latest wins. There is no ack: one that does not fit is reported by a `warning` event.
     */
    set(entity: number, field: string, value: Datum, key?: Datum): void;
    /** For a host. A set or table takes a list of [key, value]. The ack has `entity_id`. */
    spawn(kind: string, fields?: Record<string, Datum | [Datum, Datum][]>): Promise<Ack>;
    remove(entity: number): Promise<Ack>;
    /** For a host that owns the space: whether a viewer with `sight: host` sees the target from now on. */
    setSight(viewer: number, target: number, sees: boolean): void;
    /** Likewise, what a way costs. A negative cost says that there is none, and 0 brings the straight line back. */
    setWayCost(walker: number, target: number, cost: number): void;
    /** For a host: ends a step that `takes: host`, or a walk. */
    finishStep(id: number): Promise<Ack>;
    /** The same, with a reason that `stuck` and `why` show. */
    failStep(id: number, reason?: string): Promise<Ack>;
    /** For a host: the session as bytes, with the writes and commands that were given before. */
    save(): Promise<Uint8Array>;
    /**
     * For a host: replaces the session with a saved one, also under patched files. What is given before `loaded`
     * comes is meant for the old session: writes are dropped, and commands refused, but for controls such as `resume`.
     */
    load(save: Uint8Array, { acceptLosses }?: {
        acceptLosses?: boolean | undefined;
    }): Promise<Ack>;
    /** Answers a `choices` event. If the offer has changed meanwhile, it is refused, and never taken for another. */
    choose(dialogue: string | undefined, name: string): Promise<Ack>;
    /** Ends the line that is being said to this player. */
    next(): Promise<Ack>;
    ask<Answer>(what: string, details?: object): Promise<Answer>;
    audioUrl(hash: string): string;
    close(reason?: string): void;
    private dropCommands;
    private connect;
    /** After a frame or a patch that cannot be read, nothing more can be trusted, so the mirror is emptied too. */
    private orClose;
    private applyPatches;
    private expectTraffic;
    private setConnection;
    private hangUp;
    private retry;
    private send;
    private order;
    /** Makes a command of the writes so far, as must be done before any other, to keep their order. */
    private sealWrites;
    /** A paused session acknowledges nothing, so `resume` must be able to pass those that wait for the window. */
    private takeSendable;
    /** All that was given until now was meant for the session before. The server refuses what has been sent. */
    private noteLoad;
    private sendCommands;
    private takeDelta;
    private take;
}
