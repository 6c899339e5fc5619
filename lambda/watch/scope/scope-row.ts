// What a scan writes to the scope's own row when it ends.
import { HOUR } from '../../../core/util/time';
import { SCOPE_KEY } from '../../state/keys';
import type { AlertState, ScopeRow } from '../../state/rows';
import { hasWaiting } from '../alerts/outbox';
import type { SettledRounds } from '../plan/bookmarks';
import { alertStateAfter, type WatchContext } from '../shared/context';
import { evaluateFailures, isHealthy, isShrinking, mayHideDenial } from './scope-health';

/** A first scan that takes longer than this holds its findings back no more. */
const MAX_BASELINE_WAIT = HOUR;

export interface ScanOutcome extends Partial<SettledRounds>, Pick<ScopeRow, 'rereadAfter'> {
  /** Tasks for which there was no time at all. */
  readonly backlog: number;
}

function baselineAfter(context: WatchContext, own: AlertState, backlog: number, isHome: boolean): ScopeRow['baseline'] {
  const { baseline, firstScanAt, smallestBacklog = Infinity } = context.state.own.row;
  if (baseline !== 'collecting') return baseline;
  const isCatchingUp = isShrinking(backlog, smallestBacklog);
  if (isCatchingUp && Math.abs(context.now - firstScanAt) < MAX_BASELINE_WAIT) return 'collecting';
  const isEmpty = own.outbox.length === 0 && !hasWaiting(context);
  return isHome && isEmpty ? 'due' : 'released';
}

/** A scope's history starts when its definitions are first read, which may be long after the first scan. */
function isStillUnread({ state, failures, now }: WatchContext): boolean {
  const { caughtUpAt, firstScanAt } = state.own.row;
  const blockers = failures.all.filter(
    ({ part, cause }) => cause !== 'time' && ['account', 'definitions'].includes(part),
  );
  // A throttle or an outage in the first scans does not move the start, so that what changes meanwhile is sent.
  const isLasting = blockers.some(({ cause }) => cause === 'denied' || now - firstScanAt >= MAX_BASELINE_WAIT);
  if (!isLasting || caughtUpAt.definitions !== undefined) return false;
  return [...state.summaries.values()].every(({ cursor }) => cursor === undefined);
}

export function scopeRowAfter(context: WatchContext, outcome: ScanOutcome, isHome: boolean): Partial<ScopeRow> {
  const { state, failures, now } = context;
  const { backlog, ...coverage } = outcome;
  const before = state.own.row;
  const evaluation = evaluateFailures(context, isShrinking(backlog, before.smallestBacklog));
  const alerts = alertStateAfter(context, SCOPE_KEY, before, evaluation);
  const baseline = baselineAfter(context, alerts, backlog, isHome);
  const hasAlerts = baseline === 'due' || alerts.outbox.length > 0 || hasWaiting(context);
  const isDenied = failures.deniedActions.size > 0 || (before.hasDeniedReads && mayHideDenial(context));

  return {
    ...coverage,
    ...alerts,
    baseline,
    periods: isStillUnread(context) ? [] : before.periods,
    lastScan: { at: now, complete: failures.all.length === 0, notes: failures.allNotes(context.config) },
    hasDeniedReads: isDenied ? true : undefined,
    healthyAt: isHealthy(context, alerts.conditions) ? now : before.healthyAt,
    smallestBacklog: backlog > 0 ? Math.min(backlog, before.smallestBacklog ?? Infinity) : undefined,
    // Set before sending and cleared after, so that a crash in between counts as undelivered too.
    undelivered: baseline !== 'collecting' && hasAlerts,
  };
}
