import type { Markup } from "./messages.js";
export interface Run {
    text: string;
    /** All that covers it. */
    markup: Markup[];
}
/** Cuts a line or a choice wherever some markup begins or ends. */
export declare function runs({ text, markup }: {
    text?: string;
    markup?: Markup[];
}): Run[];
