// The scope's own row: when its history starts, how its scans went, and whether its baseline has been sent.
import { NOTHING_FOUND, type Observation } from '../../core/rules/observation';
import { type Failure, isAbout, observeFailure } from '../../core/rules/scan-incomplete';
import type { Policy } from '../../core/settings/policy';
import { stableJson } from '../../core/util/json';
import { HOUR, MINUTE } from '../../core/util/time';
import type { Bookmarks } from '../../scan/survey';
import { SCOPE_KEY } from '../state/keys';
import { NO_ALERTS, type ScopeRow } from '../state/rows';
import type { ScopeState } from '../state/scope-state';
import { evaluated, type WatchContext } from './context';
import type { RowEvaluation } from './lifecycle';
import { waitingIn } from './outbox';

/** A first scan that takes longer than this holds its findings back no more. */
const MAX_BASELINE_WAIT = HOUR;

export interface ScanProgress {
  readonly bookmarks: Bookmarks;
  readonly tookInNewFamilies: boolean;
}

/** The time of the first scan, and of a change of filter, must be stored before anything is judged by it. */
export async function beginScan(state: ScopeState, policy: Policy, now: number): Promise<ScopeRow> {
  const { families } = policy.settings;
  let row: ScopeRow = state.scopeRow ?? {
    type: 'scope',
    ...NO_ALERTS,
    firstScanAt: now,
    baseline: 'collecting',
    filter: { now: families },
    bookmarks: {},
  };
  if (stableJson(row.filter.now) !== stableJson(families)) {
    row = { ...row, filter: { now: families, before: row.filter.now, changedAt: now } };
  }
  await state.save(SCOPE_KEY, row);
  return row;
}

/** A scan short of time is no trouble while it is taking in new families, or if the next few make up for it. */
function evaluateFailures({ state, failures }: WatchContext, row: ScopeRow, isCatchingUp: boolean): RowEvaluation {
  const withGrace = (failure: Failure): Observation => ({
    ...observeFailure(state.scope, failure),
    grace: failure.cause === 'time' ? { duration: 30 * MINUTE, about: 'time' } : undefined,
  });
  const reported = failures.all.filter(({ cause }) => cause !== 'time' || !isCatchingUp);
  const stillFailing = row.conditions.filter(({ finding }) =>
    failures.all.some(({ part }) => part === 'account' || isAbout(finding, part)),
  );
  const undecidedKeys = stillFailing.map(({ finding }) => finding.key);
  return { ...NOTHING_FOUND, conditions: reported.map(withGrace), undecidedKeys };
}

export async function finishScan(context: WatchContext, progress: ScanProgress, isHome: boolean): Promise<void> {
  const { state, now, resolutions } = context;
  const failures = context.failures.all;
  const complete = failures.length === 0;
  const isCatchingUp = progress.tookInNewFamilies && failures.some(({ cause }) => cause === 'time');
  const stored = state.scopeRow ?? context.scopeRow;
  const row = evaluated(context, SCOPE_KEY, stored, evaluateFailures(context, stored, isCatchingUp));

  const inOtherRows = (kind: 'baseline' | 'findings'): number =>
    waitingIn(state, kind).filter(({ rowKey }) => rowKey !== SCOPE_KEY).length;
  const heldCount = inOtherRows('baseline') + row.outbox.length;
  let { baseline } = row;
  if (baseline === 'collecting' && (!isCatchingUp || now - row.firstScanAt >= MAX_BASELINE_WAIT)) {
    baseline = isHome && heldCount === 0 ? 'due' : 'released';
  }
  const sendableCount = (baseline === 'collecting' ? 0 : heldCount) + inOtherRows('findings') + resolutions.length;
  await state.save(SCOPE_KEY, {
    ...row,
    baseline,
    bookmarks: progress.bookmarks,
    lastScan: { at: now, complete },
    completeAt: complete ? now : row.completeAt,
    catchingUpAt: isCatchingUp && failures.every(({ cause }) => cause === 'time') ? now : undefined,
    // Set before sending and cleared after, so that a crash in between counts as undelivered too.
    undelivered: baseline === 'due' || sendableCount > 0,
  });
}

export async function markDelivered(state: ScopeState): Promise<void> {
  if (state.scopeRow) await state.save(SCOPE_KEY, { ...state.scopeRow, undelivered: false });
}
