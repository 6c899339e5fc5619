// A listing may lag behind, and leave out a family's newest revision. Believing it would resolve what is still true.
import { FamilyReader } from '../../scan/family-reader';
import { launcherKey } from '../state/keys';
import type { FamilyRow } from '../state/rows';
import { newestInMark } from './checked';
import type { WatchContext } from './context';
import type { FamilyTask } from './plan';

/** 0 if there is none. */
async function newestActive(reader: FamilyReader): Promise<number> {
  const revision = await reader.describe();
  return revision?.active ? (revision.number ?? 0) : 0;
}

/** A scan that died may have stored a launcher that it judged by a newer revision, and not the family. */
function lastNewestSeen({ state }: WatchContext, { launchers, family }: FamilyTask, row: FamilyRow): number {
  const summaries = launchers.map((launcher) => state.summaries.get(launcherKey(launcher)));
  const ofFamily = summaries.filter((summary) => summary?.launcher?.family === family);
  const seenByLaunchers = ofFamily.map((summary) => newestInMark(summary?.checked?.listing));
  return Math.max(row.cached.find((revision) => revision.active)?.number ?? 0, ...seenByLaunchers);
}

/** Asks ECS itself when the newest revision seems to have gone, and a condition or a launcher depends on it. */
export async function openReader(context: WatchContext, task: FamilyTask, row: FamilyRow): Promise<FamilyReader> {
  const { account, failures } = context;
  const { family, active, pins } = task;
  const reader = new FamilyReader(account, family, active);
  const lastNewest = lastNewestSeen(context, task, row);
  const matters = row.conditions.length > 0 || pins.size > 0;
  const wouldResolveAll = active?.length === 0 && row.conditions.length > 0;
  const seemsGone = wouldResolveAll || lastNewest > (active?.[0] ?? 0);
  if (!active || !matters || !seemsGone) return reader;

  const newest = await failures.attempt('definitions', () => newestActive(reader));
  if (newest === undefined) return new FamilyReader(account, family);
  return newest > (active[0] ?? 0) ? new FamilyReader(account, family, [newest, ...active]) : reader;
}
