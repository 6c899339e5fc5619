import { distance } from 'fastest-levenshtein';

/** The candidate closest in spelling, whatever the letter case. */
export function nearest(word: string, candidates: readonly string[]): string | undefined {
  const gap = (candidate: string): number => distance(word.toLowerCase(), candidate.toLowerCase());
  // By edit distance alone, "interval" would be nearer to "reveal" than to "intervalMinutes".
  const containing = candidates.filter(
    (candidate) => word.length > 2 && candidate.toLowerCase().includes(word.toLowerCase()),
  );
  return (containing.length > 0 ? containing : candidates).toSorted((a, b) => gap(a) - gap(b))[0];
}
