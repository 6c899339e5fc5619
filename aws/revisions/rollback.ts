// Reads the revisions that a rollback was between.
import type { Rollback } from '../../core/launcher/rollback';
import type { Revision } from '../../core/revision/revision';
import { pointsInto, type Reference } from '../../core/util/arn';
import type { ScanContext } from '../client/scope-client';
import type { FamilyReader } from './family-reader';

/** How many of the newest revisions are tried, when ECS no longer says which one failed. */
const MAX_CANDIDATES = 5;

async function readCandidates(reader: FamilyReader, from: Reference | undefined, pin: number): Promise<Revision[]> {
  if (from) {
    const revision = from.family === reader.family ? await reader.describe(from.revision) : undefined;
    return revision ? [revision] : [];
  }
  const newest = (await reader.newest()) ?? 0;
  return newest > pin ? reader.series(newest, Math.min(MAX_CANDIDATES, newest - pin)) : [];
}

/** The revision that the service runs, and those that it may have left. A failed read costs the alert only its details. */
export async function readRollbackRevisions(
  { aws, failures }: ScanContext,
  reader: FamilyReader,
  { from }: Rollback,
  pin: number | undefined,
): Promise<Revision[]> {
  if (pin === undefined || !pointsInto(aws.scope, from)) return [];
  const revisions = await failures.attempt('definitions', async () => {
    const candidates = await readCandidates(reader, from, pin);
    const running = candidates.length > 0 ? await reader.describe(pin) : undefined;
    return running ? [running, ...candidates] : candidates;
  });
  return revisions ?? [];
}
