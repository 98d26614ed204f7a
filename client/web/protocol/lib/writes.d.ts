/** A word or text is a string, an entity its id, and a position two or three numbers. */
export type Datum = boolean | number | string | readonly number[] | null;
type Run = [field: string, entities: number[], values: Datum[], keys?: Datum[]];
/** The host's writes that have not been sent yet. Only a cell's latest is kept. */
export declare class Writes {
    private readonly cells;
    get isEmpty(): boolean;
    add(entity: number, field: string, value: Datum, key?: Datum): void;
    /** Empties it into the `write` of a command. */
    take(): Run[];
}
export {};
