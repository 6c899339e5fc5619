// What a scan writes to the scope's own row when it ends.
import { HOUR } from '../../../core/util/time';
import { SCOPE_KEY } from '../../state/keys';
import type { AlertState, ScopeRow } from '../../state/rows';
import type { ScopeRowChanges } from '../../state/scope-row-store';
import { hasWaiting } from '../alerts/outbox';
import type { SettledRounds } from '../plan/bookmarks';
import { alertStateAfter, type WatchContext } from '../shared/context';
import { evaluateFailures, isHealthy, isShrinking, mayHideDenial } from './scope-health';

/** A first scan that takes longer than this holds its findings back no more. */
const MAX_BASELINE_WAIT = HOUR;

export interface ScanOutcome extends Partial<SettledRounds>, Pick<ScopeRow['progress'], 'rereadAfter'> {
  /** Tasks for which there was no time at all. */
  readonly backlog: number;
}

function baselineAfter(
  context: WatchContext,
  own: AlertState,
  backlog: number,
  isHome: boolean,
): ScopeRow['delivery']['baseline'] {
  const { baseline } = context.state.own.row.delivery;
  const { firstScanAt } = context.state.own.row.history;
  const { smallestBacklog = Infinity } = context.state.own.row.progress;
  if (baseline !== 'collecting') return baseline;
  const isCatchingUp = isShrinking(backlog, smallestBacklog);
  if (isCatchingUp && Math.abs(context.now - firstScanAt) < MAX_BASELINE_WAIT) return 'collecting';
  const isEmpty = own.outbox.length === 0 && !hasWaiting(context);
  return isHome && isEmpty ? 'due' : 'released';
}

/** A scope's history starts when its definitions are first read, which may be long after the first scan. */
function isStillUnread({ state, failures, now }: WatchContext): boolean {
  const { caughtUpAt } = state.own.row.progress;
  const { firstScanAt } = state.own.row.history;
  const blockers = failures.all.filter(
    ({ part, cause }) => cause !== 'time' && ['account', 'definitions'].includes(part),
  );
  // A throttle or an outage in the first scans does not move the start, so that what changes meanwhile is sent.
  const isLasting = blockers.some(({ cause }) => cause === 'denied' || now - firstScanAt >= MAX_BASELINE_WAIT);
  if (!isLasting || caughtUpAt.definitions !== undefined) return false;
  return [...state.summaries.values()].every(({ cursor }) => cursor === undefined);
}

export function scopeRowAfter(context: WatchContext, outcome: ScanOutcome, isHome: boolean): ScopeRowChanges {
  const { state, failures, now } = context;
  const { backlog, ...coverage } = outcome;
  const before = state.own.row;
  const evaluation = evaluateFailures(context, isShrinking(backlog, before.progress.smallestBacklog));
  const alerts = alertStateAfter(context, SCOPE_KEY, before, evaluation);
  const baseline = baselineAfter(context, alerts, backlog, isHome);
  const hasAlerts = baseline === 'due' || alerts.outbox.length > 0 || hasWaiting(context);
  const isDenied = failures.deniedActions.size > 0 || (before.health.hasDeniedReads && mayHideDenial(context));

  return {
    ...alerts,
    history: { periods: isStillUnread(context) ? [] : before.history.periods },
    progress: {
      ...coverage,
      smallestBacklog: backlog > 0 ? Math.min(backlog, before.progress.smallestBacklog ?? Infinity) : undefined,
    },
    health: {
      lastScan: { at: now, complete: failures.all.length === 0, notes: failures.allNotes(context.config) },
      healthyAt: isHealthy(context, alerts.conditions) ? now : before.health.healthyAt,
      hasDeniedReads: isDenied ? true : undefined,
      // Set before sending and cleared after, so that a crash in between counts as undelivered too.
      undelivered: baseline !== 'collecting' && hasAlerts,
    },
    delivery: { baseline },
  };
}
