// The viewer's own words in the reader's language. As on the server, a phrase is named by its English.

const known = new Map<string, string>();

export function usePhrases(language: string | undefined, phrases: Record<string, string> = {}): void {
  known.clear();
  for (const [english, own] of Object.entries(phrases)) known.set(english, own);
  document.documentElement.lang = language ?? "en";
}

export function phrase(english: string, what = ""): string {
  return (known.get(english) ?? english).split("$what").join(what);
}

/** Chinese and Japanese put no spaces. Any other wish is written in the phrase. */
function spaceFor(word: string): string {
  return /^[ \u3000-\u9fff\uff00-\uff60]| $/.test(word) ? "" : " ";
}

/** What goes before the item at `index` in a list of `count`, as on the server. */
export function listSeparator(index: number, count: number): string {
  const last = index + 1 === count ? known.get("and") : undefined;
  if (!index) return "";
  return last ? spaceFor(last) + last + spaceFor(last) : phrase(",") + spaceFor(phrase(","));
}
