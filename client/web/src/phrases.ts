// The viewer's own words in the reader's language. As on the server, a phrase is named by its English.
import type { Link } from "troupe-client";

const known = new Map<string, string>();

export function usePhrases(language: string | undefined, phrases: Record<string, string> = {}): void {
  known.clear();
  for (const [english, own] of Object.entries(phrases)) known.set(english, own);
  document.documentElement.lang = language ?? "en";
}

/** The form to join comes before any connection, and so before the schema. */
export async function fetchPhrases({ origin, key = "" }: Link, language: string): Promise<void> {
  const response = await fetch(
    `${origin}/phrases/${encodeURIComponent(language)}?${new URLSearchParams({ key })}`,
  );
  if (!response.ok) return;
  const answer = (await response.json()) as { language?: string; phrases: Record<string, string> };
  usePhrases(answer.language, answer.phrases);
}

export function phrase(english: string, what = ""): string {
  return (known.get(english) ?? english).split("$what").join(what);
}
