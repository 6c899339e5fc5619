// What a survey needs to know of earlier scans.
import type { SurveyMemory } from '../../../aws/inventory/survey';
import { launcherIdOfKey } from '../../state/keys';
import type { ScopeState } from '../../state/scope-state';

export function surveyMemory({ own, summaries, versions }: ScopeState): SurveyMemory {
  const addressesById = new Map<string, string>();
  for (const [key, { launcher }] of summaries) {
    if (launcher) addressesById.set(launcherIdOfKey(key), launcher.address);
  }

  return { ...own.row.bookmarks, versions, addressesById };
}
