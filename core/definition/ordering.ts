import { byText, equal } from '../util/json';
import type { OrderConflict } from './field';

interface Placed<T> {
  readonly entry: T;
  readonly key: string;
  /** The longest chain of conflicts before the entry, which no harmless reordering can alter. */
  readonly depth: number;
}

/** Sorts by key, except that two entries whose keys conflict stay in the order in which they were written. */
export function canonicalOrder<T>(written: readonly T[], keyOf: (entry: T) => string, conflict?: OrderConflict): T[] {
  if (!conflict) return written.toSorted((a, b) => byText(keyOf(a), keyOf(b)));

  const placed: Placed<T>[] = [];
  for (const entry of written) {
    const key = keyOf(entry);
    let depth = 0;
    for (const earlier of placed) {
      if (earlier.depth >= depth && conflict.test(earlier.key, key)) depth = earlier.depth + 1;
    }
    placed.push({ entry, key, depth });
  }
  placed.sort((a, b) => a.depth - b.depth || byText(a.key, b.key));
  return placed.map(({ entry }) => entry);
}

/** Whether two keys that conflict have changed places. Both lists hold the same keys. */
export function conflictingKeysSwapped(
  before: readonly string[],
  after: readonly string[],
  conflict: OrderConflict,
): boolean {
  return !equal(canonicalOrder(before, String, conflict), canonicalOrder(after, String, conflict));
}
