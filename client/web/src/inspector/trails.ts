import type { Client } from "troupe-client";
import { type Child, element, fold } from "../dom.js";
import { askWhy, type Trail, type WhyQuestion } from "../minds/report.js";

interface Traced {
  /** What the latest question was about. */
  version?: string;
  isAsking: boolean;
  answer?: Trail | Error;
}

/**
 * The trails that a panel shows. For each, the server simulates the past again, so one is asked for only while it is
 * unfolded, and again only when its version changes.
 */
export class Trails {
  private readonly unfolded = new Set<string>();
  private readonly traced = new Map<string, Traced>();

  constructor(
    private readonly client: Client,
    private readonly redraw: () => void,
  ) {}

  fold(key: string, summary: Child, inside: () => Child): HTMLElement {
    const made = fold(key, summary, this.unfolded.has(key) && inside());
    made.open = this.unfolded.has(key);
    (made.firstChild as HTMLElement).onclick = () => {
      if (!this.unfolded.delete(key)) this.unfolded.add(key);
      // Unfolding is also how to try again.
      for (const [question, { answer }] of this.traced)
        if (answer instanceof Error) this.traced.delete(question);
      this.redraw();
    };
    return made;
  }

  view(question: WhyQuestion, version: string, show: (trail: Trail) => Child): Child {
    const key = JSON.stringify(question);
    const traced = this.traced.get(key) ?? { isAsking: false };
    this.traced.set(key, traced);
    if (traced.version !== version && !traced.isAsking) void this.trace(traced, question, version);
    if (traced.answer instanceof Error) return element("p", "refusal", traced.answer.message);
    return traced.answer ? show(traced.answer) : element("p", "muted", "Tracing…");
  }

  private async trace(traced: Traced, question: WhyQuestion, version: string): Promise<void> {
    Object.assign(traced, { version, isAsking: true });
    traced.answer = await askWhy<Trail>(this.client, question).then(
      ({ report }) => report,
      (error: Error) => error,
    );
    traced.isAsking = false;
    this.redraw();
  }
}
