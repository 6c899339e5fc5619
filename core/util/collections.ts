export type NonEmpty<T> = [T, ...T[]];

/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, NonEmpty<T>> {
  const groups = new Map<K, NonEmpty<T>>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

export const chunks = <T>(items: readonly T[], size: number): T[][] =>
  Array.from({ length: Math.ceil(items.length / size) }, (_, index) => items.slice(index * size, (index + 1) * size));

export const unique = <T>(items: Iterable<T>): T[] => [...new Set(items)];

export const sum = (numbers: readonly number[]): number => numbers.reduce((total, number) => total + number, 0);

/** The same items, starting at `index` and wrapping round. */
export const rotate = <T>(items: readonly T[], index: number): T[] =>
  index > 0 ? [...items.slice(index), ...items.slice(0, index)] : [...items];

/** The value under `key`, which is made the first time that it is asked for. */
export function remember<K, V>(cache: Map<K, V>, key: K, make: () => V): V {
  if (!cache.has(key)) cache.set(key, make());
  return cache.get(key) as V;
}
