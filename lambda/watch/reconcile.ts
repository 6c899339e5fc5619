// Deals with the stored rows that a scan did not evaluate. Only what the scan covered can resolve.
import { NOTHING_FOUND } from '../../core/rules/observation';
import { concurrently } from '../../scan/concurrently';
import { watchedKinds } from '../../scan/read-launchers';
import type { Survey } from '../../scan/survey';
import { familyOfKey, launcherKey } from '../state/keys';
import { commit, type WatchContext } from './context';

/** A deleted launcher's conditions resolve. What is no longer watched goes without a word, but for unsent alerts. */
export async function reconcileUnseen(context: WatchContext, survey: Survey | undefined): Promise<void> {
  const { state, policy, evaluatedKeys } = context;
  const kinds = watchedKinds(policy.settings, state.scope.region);
  const readKeys = new Set(survey?.reading.launchers.map(launcherKey));
  const unseen = state.entries().filter(([key]) => !evaluatedKeys.has(key));

  await concurrently(unseen, async ([key, row]) => {
    if (row.type === 'family' && !policy.watches(familyOfKey(key))) {
      await state.save(key, { type: 'family', conditions: [], outbox: row.outbox, cached: [], recurrences: [] });
    }
    if (row.type !== 'launcher') return;
    if (readKeys.has(key) || !kinds.includes(row.kind)) await state.save(key, { ...row, conditions: [] });
    else if (survey?.reading.covers(row.kind, row.resource)) await commit(context, key, row, NOTHING_FOUND);
  });
}
