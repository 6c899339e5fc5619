// Finds where a family's history ends and its news begins. Most families take one read, and none more than a few dozen.
import type { Revision } from '../../core/revision/revision';
import type { FamilyReader } from './family-reader';

/** The end of history lies between these two revision numbers. */
export interface SearchBounds {
  /** Every revision up to this one is history. */
  readonly history: number;
  /** Every revision from this one on is news. */
  readonly news: number;
}

export const isSettled = ({ history, news }: SearchBounds): boolean => news - history <= 1;

/** The revision with this number, or else the nearest one below it. */
export async function atOrBefore(reader: FamilyReader, number: number): Promise<Revision | undefined> {
  return (await reader.describe(number)) ?? reader.before(number);
}

async function isHistory(reader: FamilyReader, number: number, historyEnd: number): Promise<boolean> {
  // Listed, yet not there: so new that ECS has not caught up with itself.
  if (reader.isListed(number) && !(await reader.describe(number))) return false;
  const revision = await atOrBefore(reader, number);
  return (revision?.registeredAt ?? 0) <= historyEnd;
}

/** Looks at one revision: ever further back from the newest, and then halfway between the bounds. */
export async function narrow(
  reader: FamilyReader,
  { history, news }: SearchBounds,
  newest: number,
  historyEnd: number,
): Promise<SearchBounds> {
  const stride = Math.max(1, newest + 1 - news);
  const probe = Math.max(news - stride, Math.ceil((history + news) / 2));
  return (await isHistory(reader, probe, historyEnd)) ? { history: probe, news } : { history, news: probe };
}
