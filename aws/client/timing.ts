// When calls are made: the clock, how long one may take, and how many run side by side.
import { setTimeout } from 'node:timers/promises';
import pMap from 'p-map';

export interface Clock {
  now(): number;
  sleep(milliseconds: number): Promise<void>;
}

export const systemClock: Clock = { now: () => Date.now(), sleep: (milliseconds) => setTimeout(milliseconds) };

/**
 * For every SDK client. Without these, one silent connection would hold a scan until Lambda stops it.
 * `requestTimeout` ends with an answer's headers, so only `socketTimeout` notices a body that stalls halfway.
 */
export const TIMEOUTS = {
  connectionTimeout: 5_000,
  requestTimeout: 10_000,
  socketTimeout: 5_000,
  throwOnRequestTimeout: true,
};

export const MAX_CONCURRENCY = 16;

/** Works through the items, several at a time. After an error it starts no more, and throws once the rest have ended. */
export async function concurrently<T>(
  items: Iterable<T>,
  work: (item: T) => Promise<unknown>,
  concurrency = MAX_CONCURRENCY,
): Promise<void> {
  const errors: unknown[] = [];
  const attempt = async (item: T): Promise<void> => {
    if (errors.length === 0) await work(item).catch((error: unknown) => errors.push(error));
  };
  await pMap(items, attempt, { concurrency });
  if (errors.length > 0) throw errors[0];
}

export async function collect<Page, T>(
  pages: AsyncIterable<Page>,
  itemsOf: (page: Page) => readonly T[] | undefined,
): Promise<T[]> {
  const items: T[] = [];
  for await (const page of pages) items.push(...(itemsOf(page) ?? []));
  return items;
}
