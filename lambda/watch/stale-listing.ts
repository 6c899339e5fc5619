// A listing may lag behind, and leave out a family's newest revision. Believing it would resolve what is still true.
import { FamilyReader } from '../../scan/family-reader';
import type { FamilyRow } from '../state/rows';
import type { WatchContext } from './context';
import type { FamilyTask } from './plan';

/** 0 if there is none. */
async function newestActive(reader: FamilyReader): Promise<number> {
  const revision = await reader.describe();
  return revision?.active ? (revision.number ?? 0) : 0;
}

/** Asks ECS itself when the newest revision seems to have gone, and a condition or a launcher depends on it. */
export async function openReader(context: WatchContext, task: FamilyTask, row: FamilyRow): Promise<FamilyReader> {
  const { account, failures } = context;
  const { family, active, pins } = task;
  const reader = new FamilyReader(account, family, active);
  const lastNewest = row.cached.find((revision) => revision.active)?.number ?? 0;
  const matters = row.conditions.length > 0 || pins.size > 0;
  const wouldResolveAll = active?.length === 0 && row.conditions.length > 0;
  const seemsGone = wouldResolveAll || lastNewest > (active?.[0] ?? 0);
  if (!active || !matters || !seemsGone) return reader;

  const newest = await failures.attempt('definitions', () => newestActive(reader));
  if (newest === undefined) return new FamilyReader(account, family);
  return newest > (active[0] ?? 0) ? new FamilyReader(account, family, [newest, ...active]) : reader;
}
