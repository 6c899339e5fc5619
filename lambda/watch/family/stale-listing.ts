// A listing may lag behind, and lack a new revision or show a deregistered one. Believing it would resolve what is still true.
import { FamilyReader } from '../../../aws/revisions/family-reader';
import { launcherKey } from '../../state/keys';
import type { FamilyRow } from '../../state/rows';
import type { FamilyTask } from '../plan/plan';
import { listingMark } from '../shared/checked';
import type { WatchContext } from '../shared/context';

/** A launcher may have been judged without its family: by a scan that died, or whose listing failed. */
function highestSeenByLaunchers({ state }: WatchContext, { launchers, family }: FamilyTask): number {
  const summaries = launchers.map((launcher) => state.summaries.get(launcherKey(launcher)));
  const ofFamily = summaries.filter((summary) => summary?.launcher?.family === family);
  return Math.max(0, ...ofFamily.map((summary) => summary?.highestSeen ?? 0));
}

/** Asks ECS itself when the newest revision seems to have gone, and a condition or a launcher depends on it. */
export async function openReader(context: WatchContext, task: FamilyTask, row: FamilyRow): Promise<FamilyReader> {
  const { aws, failures } = context;
  const { family, active, pins } = task;
  const reader = new FamilyReader(aws, family, active);
  const matters = row.conditions.length > 0 || pins.size > 0;
  const listedNewest = active?.[0] ?? 0;
  const seemsGone = listedNewest < Math.max(row.highestSeen ?? 0, highestSeenByLaunchers(context, task));
  if (!active || !matters || !seemsGone) return reader;

  const newest = await failures.attempt('definitions', async () => (await reader.actualNewest()) ?? 0);
  if (newest === undefined) return new FamilyReader(aws, family);
  return newest > listedNewest ? new FamilyReader(aws, family, [newest, ...active]) : reader;
}

/**
 * A scan that died may have stored a launcher, and not that a revision was deregistered. A stale listing would then agree
 * with the family's cache. So where another listing could resolve a launcher's condition, its revisions are read again.
 */
export function trustedCache(
  { state }: WatchContext,
  { due, active }: FamilyTask,
  row: FamilyRow,
): FamilyRow['cached'] {
  const couldResolve = due.some(({ launcher }) => {
    const summary = state.summaries.get(launcherKey(launcher));
    return summary?.open && summary.checked?.listing !== listingMark(active, launcher.reference?.revision);
  });
  return couldResolve && active ? [] : row.cached;
}
