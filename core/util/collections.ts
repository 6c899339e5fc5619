import { byteSize } from './json';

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

/** Made on first use, and kept for as long as the process lives. */
export function lazy<T>(create: () => T): () => T {
  let value: T | undefined;
  return () => (value ??= create());
}

/**
 * The largest count from 0 to `max` that fits, or 0 if none does. A count that does not fit must rule out every larger one.
 * No count is tried that is over twice the answer plus one, so taking a short page from a long list is cheap.
 */
export function largestFit(max: number, fits: (count: number) => boolean): number {
  let fitting = 0;
  let tooLarge = max + 1;
  while (tooLarge - fitting > 1) {
    const doubled = fitting * 2 + 1;
    const halfway = Math.floor((fitting + tooLarge) / 2);
    const count = Math.min(doubled, halfway);
    if (fits(count)) fitting = count;
    else tooLarge = count;
  }
  return fitting;
}

/** Such a list nearly always fits whole, which is quicker to try first. */
const SHORT_LIST = 30;

/** The first items, as many as take at most `maxBytes` as JSON. */
export function leadingWithin<T>(items: readonly T[], maxBytes: number): T[] {
  if (items.length <= SHORT_LIST && byteSize(items) <= maxBytes) return [...items];
  const count = largestFit(items.length, (tried) => byteSize(items.slice(0, tried)) <= maxBytes);
  return items.slice(0, count);
}

/** The first of each queue, then the second of each, and so on. */
export function interleave<T>(queues: readonly (readonly T[])[]): T[] {
  const longest = Math.max(0, ...queues.map((queue) => queue.length));
  const all: T[] = [];
  for (let place = 0; place < longest; place++) {
    for (const queue of queues) all.push(...queue.slice(place, place + 1));
  }
  return all;
}
