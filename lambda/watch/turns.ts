// Shares a scan's time, so that no work starves other work.
import { rotate } from '../../core/util/collections';
import { MINUTE } from '../../core/util/time';

const GOLDEN_RATIO = (1 + Math.sqrt(5)) / 2;

/** Starts at another place in each scan, so that under a lasting overload it is not always the same items that wait. */
export function startAnywhere<T>(items: readonly T[], now: number): T[] {
  const fraction = ((now / MINUTE) * GOLDEN_RATIO) % 1;
  return rotate(items, Math.floor(fraction * items.length));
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
