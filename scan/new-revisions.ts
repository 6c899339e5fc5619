// Reads the revisions after a family's cursor, and compares each with the one before it.
import { type Revision, type Trace, traceOf } from '../core/revision/revision';
import { judgeAfterDeletion, judgeStep, RECENT, type Step } from '../core/revision/step';
import type { Policy } from '../core/settings/policy';
import type { Failures } from './failures';
import type { FamilyReader } from './family-reader';

export interface Position {
  /** The last revision dealt with. It never falls. */
  readonly cursor: number;
  /** Oldest first. */
  readonly recent: readonly Trace[];
}

export interface WalkOptions {
  readonly position?: Position;
  readonly newest: number;
  /** For a family without a position: revisions registered up to this time are history. */
  readonly since: number;
  /** How many revisions to read. The rest wait for the next scan. */
  readonly limit: number;
  readonly policy: Policy;
  readonly failures: Failures;
}

export interface Walk {
  readonly position?: Position;
  readonly steps: readonly Step[];
}

/** How far a family without a cursor is followed back. */
const MAX_UNSEEN = 100;

async function startingPosition(reader: FamilyReader, newest: number, since: number): Promise<Position | undefined> {
  const isHistory = ({ registeredAt = 0 }: Revision): boolean => registeredAt <= since;
  const [oldest] = await reader.series(newest, MAX_UNSEEN, isHistory);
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
  if (before) return judgeStep(before, revision, recent, policy);
  return judgeAfterDeletion(last, await reader.before(last.number), revision, recent, policy);
}

/** A failed read ends the walk, and loses nothing that came before it. */
export async function readNewRevisions(reader: FamilyReader, options: WalkOptions): Promise<Walk> {
  const { newest, since, limit, policy, failures } = options;
  const steps: Step[] = [];
  let { position } = options;
  await failures.attempt('definitions', async () => {
    position ??= await startingPosition(reader, newest, since);
    if (!position) return;
    const end = Math.min(newest, position.cursor + limit);
    for (let cursor = position.cursor + 1; cursor <= end; cursor++) {
      const revision = await reader.describe(cursor);
      // Listed, yet not there: ECS may not have caught up with itself, so this is not taken for a deletion.
      if (!revision && reader.isListed(cursor)) return;
      if (!revision) {
        position = { cursor, recent: position.recent };
        continue;
      }
      const step = await stepTo(revision, position.recent, reader, policy);
      if (step) steps.push(step);
      position = { cursor, recent: [...position.recent, traceOf(revision)].slice(-RECENT) };
    }
  });
  return { position, steps };
}
