export type Role = "player" | "spectator" | "host";
export interface ValueType {
    base: "bool" | "int" | "number" | "word" | "text" | "entity" | "position";
    kind?: number;
    words?: number[];
    /** What players read for each of `words`, where that is not its name. */
    labels?: (string | null)[];
}
export interface Field {
    name: string;
    kind: number;
    shape: "single" | "set" | "table";
    type: ValueType;
    key?: ValueType;
    min?: number;
    max?: number;
    label?: string;
    /** If any field of a kind is, players are shown only those that are. */
    labelled?: boolean;
    seen_by: "all" | "self" | "host";
}
export interface Schema {
    kinds: {
        name: string;
        label?: string;
        parent?: number | null;
    }[];
    /** One that this client may not see has only `kind`. */
    fields: (Field | {
        kind: number;
        name?: undefined;
        labelled?: boolean;
    })[];
    words: (string | null)[];
    languages: string[];
    layers: string[];
    /** The world's wording of the engine's and the clients' own words, by their English. */
    phrases?: Record<string, string>;
    map?: {
        width: number;
        height: number;
        walls?: Uint8Array | null;
        art?: string;
    } | null;
    /** Only where the host owns the space: its bounds, and what positions are rounded to. */
    space?: {
        from: number[];
        to: number[];
        precision: number;
    };
}
/** A part of a text, such as `[b]…[/b]`, counted in Unicode characters. */
export interface Markup {
    name: string;
    range: [start: number, end: number];
    properties?: Record<string, string | number | boolean>;
}
export interface Choice {
    name: string;
    number?: number;
    text: string;
    markup?: Markup[];
    tags?: string[];
}
export interface WorldEvent {
    tick: number;
    event: string;
    actor?: string;
    actor_id?: number;
    actor_title?: string;
    text?: string;
    ticks?: number;
    audio?: string;
    dialogue?: string;
    /** The speaker's name, as a Yarn line gives it. */
    name?: string;
    markup?: Markup[];
    tags?: string[];
    /** The line stays until `next`. */
    waits?: boolean;
    choices?: Choice[];
    unavailable?: Choice[];
    /** For a host: the players whom a line or a choice is for. */
    listeners?: string[];
    [detail: string]: unknown;
}
export interface Status {
    mode: "live" | "replay";
    paused: boolean;
    speed: number;
    tick: number;
    first: number;
    last: number;
    /** How many saves the server has loaded. */
    loads?: number;
    view?: string | null;
    /** For the host: what keeps the world's files from being reloaded. It is empty if they are good. */
    problems?: string[];
}
export interface Ack {
    id: number;
    tick: number;
    command: string;
    ok: boolean;
    error?: string;
    /** What a `spawn` has made. */
    entity?: string;
    entity_id?: number;
}
export type Entered = [
    gap: number,
    id: number | null,
    kind: number,
    name: string | number,
    sight: number,
    ...cells: unknown[]
];
export type Patch = [
    texts: string[],
    gone: number[],
    entered: Entered[],
    steps: number[],
    columns: unknown[]
];
export type Delta = [tick: number, events: WorldEvent[], ...patches: Patch[]];
export type Message = {
    type: "welcome";
    role: Role;
    last_command: number;
    window: number;
    session?: string;
    loads?: number;
} | ({
    type: "status";
} & Status) | {
    type: "schema";
    schema: Schema;
} | {
    type: "snapshot";
    tick: number;
    you?: number | null;
    patches: Patch[];
} | ({
    type: "ack";
} & Ack) | {
    type: "answer";
    id: number;
    value?: unknown;
    error?: string;
} | {
    type: "ping" | "pong";
    id?: unknown;
    tick?: number;
} | {
    type: "error";
    code: string;
    message: string;
    retry: boolean;
};
