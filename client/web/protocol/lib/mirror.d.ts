import type { Field, Patch, Schema, ValueType } from "./messages.js";
export type Position = [x: number, y: number];
/** Where the host owns the space, a position has fractions, and may have a third number. */
export type Point = Position | [x: number, y: number, z: number];
/** A word or text is a string, and a reference an entity's id. */
export type Cell = boolean | number | string | Point | null;
/** A set is a map from each member to true. */
export type FieldValue = Cell | Map<Cell, Cell>;
export interface Entity {
    readonly id: number;
    readonly name: string;
    /** An index into the schema's kinds. */
    readonly kind: number;
    /** If false, the player only knows it by name. */
    readonly inSight: boolean;
    /** By the field's whole name, such as `mood.fear`. One that is unset may be missing. */
    readonly fields: Record<string, FieldValue | undefined>;
}
/** What this client may see of the world. */
export declare class Mirror {
    schema: Schema;
    readonly entities: Map<number, Entity>;
    tick: number;
    /** Goes up whenever an entity comes or goes. */
    generation: number;
    private yourId;
    private slots;
    private texts;
    get you(): Entity | undefined;
    get world(): Entity | undefined;
    title(entity: Entity): string;
    kindLabel(entity: Entity): string;
    /** What players read for a word of this type. */
    wordLabel(type: ValueType, word: string): string;
    /** What players read for its running action, or "". */
    doing(entity: Entity): string;
    /** If so, players are shown only its fields that are `labelled`. */
    hasLabelledField(entity: Entity): boolean;
    /** The address of its picture, for `imageUrl`; or "". */
    image(entity: Entity): string;
    /** What it is in, or carried by. */
    holder(entity: Entity): Entity | undefined;
    /** Its kind and that kind's ancestors, nearest first. */
    lineage(entity: Pick<Entity, "kind">): number[];
    fieldsOf(entity: Entity): Field[];
    reset(you: number): void;
    apply([texts, gone, entered, steps, columns]: Patch): void;
    private inSlot;
    private field;
    private drop;
    private enter;
    private applyColumn;
    private setCell;
    private cell;
}
