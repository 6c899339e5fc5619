// The two ways through a family's revisions: the newest few, or all those after a cursor.
import type { Policy } from '../core/settings/policy';
import { type Revision, type Trace, traceOf } from '../core/revision/revision';
import { judgeAfterDeletion, judgeSeries, judgeStep, RECENT, type Step } from '../core/revision/step';
import type { FamilyReader } from './family-reader';

export interface Position {
  /** The last revision dealt with. It never falls or expires. */
  readonly cursor: number;
  /** Oldest first. */
  readonly recent: readonly Trace[];
}

/** A walk reports as it goes, so that a failed read loses nothing that came before it. */
export interface Advance {
  readonly position?: Position;
  readonly step?: Step;
}

export type Walk = (reader: FamilyReader, newest: number) => AsyncIterable<Advance>;

export const newestPairs = (depth: number, policy: Policy): Walk =>
  async function* (reader, newest) {
    for (const step of judgeSeries(await reader.series(newest, depth + 1), policy)) yield { step };
  };

export interface CursorOptions {
  readonly position?: Position;
  /** For a family without a position: revisions registered up to this time are history. */
  readonly since: number;
  /** How many revisions to read. The rest wait for the next scan. */
  readonly limit: number;
}

/** How far a family without a cursor is followed back. */
const MOST_UNSEEN = 100;

async function startingPosition(reader: FamilyReader, newest: number, since: number): Promise<Position | undefined> {
  const isHistory = ({ registeredAt = 0 }: Revision): boolean => registeredAt <= since;
  const [oldest] = await reader.series(newest, MOST_UNSEEN, isHistory);
  return oldest && { cursor: oldest.number ?? newest, recent: [traceOf(oldest)] };
}

async function stepTo(
  revision: Revision,
  recent: readonly Trace[],
  reader: FamilyReader,
  policy: Policy,
): Promise<Step | undefined> {
  const last = recent.at(-1);
  if (!last) return undefined;
  const before = await reader.describe(last.number);
  return before
    ? judgeStep(before, revision, recent, policy)
    : judgeAfterDeletion(last, await reader.before(last.number), revision, recent, policy);
}

export const afterCursor = (options: CursorOptions, policy: Policy): Walk =>
  async function* (reader, newest) {
    let position = options.position ?? (await startingPosition(reader, newest, options.since));
    if (!position) return;
    yield { position };
    const end = Math.min(newest, position.cursor + options.limit);
    for (let cursor = position.cursor + 1; cursor <= end; cursor++) {
      const revision = await reader.describe(cursor);
      // Listed, yet not there: ECS may not have caught up with itself, so this is not taken for a deletion.
      if (!revision && reader.isListed(cursor)) return;
      const step = revision && (await stepTo(revision, position.recent, reader, policy));
      position = {
        cursor,
        recent: revision ? [...position.recent, traceOf(revision)].slice(-RECENT) : position.recent,
      };
      yield { position, step };
    }
  };
