/** A word or text is a string, an entity its id, and a position two or three numbers. */
export type Datum = boolean | number | string | readonly number[] | null;

type Run = [field: string, entities: number[], values: Datum[], keys?: Datum[]];

/** The host's writes that have not been sent yet. Only a cell's latest is kept. */
export class Writes {
  private readonly cells = new Map<string, { entity: number; field: string; value: Datum; key?: Datum }>();

  get isEmpty(): boolean {
    return this.cells.size === 0;
  }

  add(entity: number, field: string, value: Datum, key?: Datum): void {
    // Setting `at` or `pos` clears the other, so they count as one cell.
    const cell = `${entity} ${field === "at" ? "pos" : field} ${JSON.stringify(key)}`;
    this.cells.set(cell, { entity, field, value: Array.isArray(value) ? [...value] : value, key });
  }

  /** Empties it into the `write` of a command. */
  take(): Run[] {
    const runs: Run[] = [];
    for (const { entity, field, value, key } of this.cells.values()) {
      let run = runs.at(-1);
      if (run?.[0] !== field || !run[3] !== (key === undefined))
        runs.push((run = key === undefined ? [field, [], []] : [field, [], [], []]));
      run[1].push(entity);
      run[2].push(value);
      run[3]?.push(key ?? null);
    }
    this.cells.clear();
    return runs;
  }
}
