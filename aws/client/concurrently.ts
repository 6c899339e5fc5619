import pMap from 'p-map';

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
