export const TICKS_PER_SECOND = 20;

export function clockTime(tick: number): string {
  const seconds = Math.floor(Math.max(tick, 0) / TICKS_PER_SECOND);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

/**
 * Makes a function that runs the work at once, or if it is running or has just run, once more after the pause.
 * Work that fails, as a question does while the connection is down, is done again by the next change.
 */
export function paced(pauseMs: number, work: () => void | Promise<void>): () => void {
  let busy = false;
  let wanted = false;
  const run = async () => {
    for (busy = true; wanted; await new Promise((resume) => setTimeout(resume, pauseMs))) {
      wanted = false;
      await Promise.resolve().then(work).catch(console.warn);
    }
    busy = false;
  };
  return () => {
    wanted = true;
    if (!busy) void run();
  };
}
