// Since when each family has been watched. What was registered before then is history, and raises no alert.
import { familyFilter } from '../../../core/settings/config';
import type { WatchSettings } from '../../../core/settings/settings';
import { stableJson } from '../../../core/util/json';
import { DAY } from '../../../core/util/time';
import type { ScopeRow } from '../../state/rows';
import type { Period } from '../../state/scope-subjects';

/**
 * A family that has no cursor is followed back this far before the last scan that saw everything. It may have had no
 * ACTIVE revision then, and so have gone unseen.
 */
export const UNSEEN_PERIOD = DAY;
const MAX_PERIODS = 20;

/** The periods with the setting of today as the last. One that starts in the future was stored by a wrong clock. */
export function periodsNow(periods: readonly Period[], families: WatchSettings['families'], now: number): Period[] {
  const past = periods.map((period) => ({ ...period, from: Math.min(period.from, now) }));
  const current = past.at(-1);
  if (current && stableJson(current.families) === stableJson(families)) return past;

  const all = [...past, { from: now, families }];
  const [oldest, second, ...rest] = all;
  if (all.length <= MAX_PERIODS || !oldest || !second) return all;
  // Joining the two oldest keeps the start of every family that has been watched throughout.
  return [{ ...second, from: oldest.from }, ...rest];
}

export interface HistoryStart {
  /** Since when the family has been watched without a break. */
  readonly watchedSince: number;
  /** If it has no cursor: revisions registered up to this time are history. */
  readonly historyEnd: number;
}

export function historyStartOf({ history, progress }: ScopeRow, family: string, now: number): HistoryStart {
  const { periods } = history;
  const lastUnwatched = periods.findLastIndex(({ families }) => !familyFilter(families)(family));
  const watchedSince = periods[lastUnwatched + 1]?.from ?? now;
  const lastSeenAll = Math.min(progress.caughtUpAt.definitions ?? -Infinity, now);
  return { watchedSince, historyEnd: Math.max(watchedSince, lastSeenAll - UNSEEN_PERIOD) };
}
