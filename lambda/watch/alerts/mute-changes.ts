// A mute that is added or ended with no deploy changes no setting, so only the open conditions are judged again.
import { concurrently } from '../../../aws/client/timing';
import type { Config } from '../../../core/settings/config';
import { type Condition, isOpen } from '../../state/conditions';
import { openKeys } from '../../state/summary';
import type { WatchContext } from '../shared/context';

function isMutedOtherwise(condition: Condition, config: Config, now: number): boolean {
  const { muted: before, ...finding } = condition.finding;
  const after = config.apply(finding, now)?.muted;
  return Boolean(before) !== Boolean(after) || before?.until !== after?.until;
}

/** `mutesVersion` changes whenever those mutes do. */
export async function recheckMuted(
  { state, config, now }: WatchContext,
  mutesVersion: string | undefined,
): Promise<void> {
  if (state.own.row.progress.mutesVersion === mutesVersion) return;
  await concurrently(openKeys(state.summaries), async (key) => {
    const row = await state.load(key);
    const isAffected = row?.conditions.filter(isOpen).some((condition) => isMutedOtherwise(condition, config, now));
    if (row && isAffected) await state.save(key, { ...row, recheckAt: 0 });
  });
  await state.own.update({ progress: { mutesVersion } });
}
