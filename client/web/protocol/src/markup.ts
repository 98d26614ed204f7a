import type { Markup } from "./messages.js";

export interface Run {
  text: string;
  /** All that covers it. */
  markup: Markup[];
}

/** Cuts a line or a choice wherever some markup begins or ends. */
export function runs({ text = "", markup = [] }: { text?: string; markup?: Markup[] }): Run[] {
  const characters = [...text];
  const edges = markup.flatMap(({ range }) => range);
  const cuts = [...new Set([0, ...edges, characters.length])].sort((a, b) => a - b);
  return cuts.slice(1).map((end, index) => {
    const start = cuts[index] as number;
    return {
      text: characters.slice(start, end).join(""),
      markup: markup.filter(({ range }) => range[0] <= start && end <= range[1]),
    };
  });
}
