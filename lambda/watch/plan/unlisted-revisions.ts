// The listing shows only ACTIVE revisions, so it misses one that is deregistered at once. Asking every family for its next
// revision would cost a read for each in every scan, so the watch asks only where something points at one.
import type { ScopeClient } from '../../../aws/client/scope-client';
import { listNewest } from '../../../aws/revisions/definitions';
import type { FamilyReader } from '../../../aws/revisions/family-reader';
import { revisionNamedBy } from '../../../core/events/hint';
import { groupBy, unique } from '../../../core/util/collections';
import { cursorOf } from '../../state/position';
import type { FamilyRow } from '../../state/rows';
import { listingMark } from '../shared/checked';
import type { WatchContext } from '../shared/context';
import type { FamilyTask } from './plan';

/** The revisions that the followed hints name, by family. A whole scan follows none: a scan of the hints comes after it. */
export function hintedRevisions({ followed, config }: WatchContext): Map<string, (number | undefined)[]> {
  const references = followed
    .flatMap(({ subject }) => revisionNamedBy(subject) ?? [])
    .filter(({ family }) => config.watches(family));
  const byFamily = groupBy(references, ({ family }) => family);
  return new Map([...byFamily].map(([family, named]) => [family, named.map(({ revision }) => revision)]));
}

/** Whether something other than a registration that the listing shows has happened to the family. */
function mayHideRevision({ hinted }: FamilyTask, reader: FamilyReader, row: FamilyRow): boolean {
  const isListingAhead = (reader.listed?.[0] ?? 0) > (cursorOf(row.position) ?? 0);
  const hasListingChanged = row.checked?.listing !== undefined && row.checked.listing !== listingMark(reader.listed);
  return !isListingAhead && (hasListingChanged || hinted.includes(undefined));
}

/**
 * The highest revision that is known to have been registered, ACTIVE or not; 0 if there is none. An event or a launcher
 * may name one that never was, so a number counts only if ECS describes it.
 */
export async function lastRevision(
  aws: ScopeClient,
  reader: FamilyReader,
  task: FamilyTask,
  row: FamilyRow,
): Promise<number> {
  const listed = reader.listed?.[0] ?? 0;
  const known = Math.max(listed, cursorOf(row.position) ?? 0);
  const inactive = mayHideRevision(task, reader, row) ? await listNewest(aws, task.family, 'INACTIVE') : [];
  const named = unique([...task.hinted, ...task.pins, inactive[0]]).filter((number) => number !== undefined);
  for (const number of named.sort((a, b) => b - a)) {
    if (number > known && (await reader.describe(number))) return number;
  }
  return listed;
}
