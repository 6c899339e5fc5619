import { byText } from '../util/json';

type Clash = (a: string, b: string) => boolean;

/** Sorts by key, except that two entries whose keys clash stay in the order in which they were written. */
export function canonicalOrder<T>(written: readonly T[], keyOf: (entry: T) => string, clash?: Clash): T[] {
  if (!clash) return written.toSorted((a, b) => byText(keyOf(a), keyOf(b)));
  // An entry's depth is the longest chain of clashes before it, which no harmless reordering can alter.
  const placed: { entry: T; key: string; depth: number }[] = [];
  for (const entry of written) {
    const key = keyOf(entry);
    const depth = placed.reduce(
      (most, other) => (other.depth >= most && clash(other.key, key) ? other.depth + 1 : most),
      0,
    );
    placed.push({ entry, key, depth });
  }
  return placed.sort((a, b) => a.depth - b.depth || byText(a.key, b.key)).map(({ entry }) => entry);
}

/** Whether two keys that clash have changed places. Both lists hold the same keys. */
export function clashSwapped(before: readonly string[], after: readonly string[], clash: Clash): boolean {
  const sorted = (keys: readonly string[]): string => canonicalOrder(keys, String, clash).join('\n');
  return sorted(before) !== sorted(after);
}
