// What a scan writes to the scope's own row: its scan-incomplete conditions, its baseline, and whether it counts as healthy.
import { probeTasks } from '../../../aws/inventory/probe';
import { evaluate, findingsIn, NOTHING_FOUND } from '../../../core/engine/evaluate';
import type { GracePeriod, Observation } from '../../../core/findings/draft';
import type { Finding } from '../../../core/findings/finding';
import type { Failure } from '../../../core/reads/failure';
import { describeTagged } from '../../../core/reads/tags';
import { findingPartOf, OPTIONAL_PART } from '../../../core/rules/scan-incomplete';
import { DEFAULTS } from '../../../core/settings/values';
import { groupBy } from '../../../core/util/collections';
import { earliest, HOUR, MINUTE } from '../../../core/util/time';
import { type Condition, isOpen } from '../../state/conditions';
import { isWaitingForRole, signInGrace } from '../../state/fleet';
import { SCOPE_KEY } from '../../state/keys';
import type { AlertState, ScopeRow } from '../../state/rows';
import type { ScopeRowChanges } from '../../state/scope-row-store';
import { hasWaiting } from '../alerts/outbox';
import type { RowEvaluation } from '../lifecycle/lifecycle';
import type { SettledRounds } from '../plan/bookmarks';
import { alertStateAfter, type WatchContext } from '../shared/context';

/** How long the watch may be behind before that is reported. */
const MAX_LAG = 30 * MINUTE;

/** A backlog that shrinks by this share in each scan is being worked off, as a large account's first scans are. */
const MIN_PROGRESS = 0.02;

/** The `about` of the wait for a failed read to fail again. */
const FAILED_READ = 'failure';

const isShrinking = (backlog: number, smallest: number | undefined): boolean =>
  backlog > 0 && smallest !== undefined && backlog <= smallest * (1 - MIN_PROGRESS);

/** Optional reads are made only when there is a reason to. Once one was denied, this shows whether it still is. */
export async function retryDeniedReads(context: WatchContext, family: string | undefined): Promise<void> {
  const { aws, failures, state } = context;
  if (!state.own.row.health.hasDeniedReads) return;
  await probeTasks(context);
  if (!aws.tagReader || family === undefined) return;
  await failures.attempt('definitions', () =>
    describeTagged(aws, 'ecs:DescribeTaskDefinition', { taskDefinition: family }),
  );
}

/** A part is reported when it fails twice in a row. Parts that fail by turns are reported by the third scan. */
function failedReadGrace(part: string, { state, config }: WatchContext): GracePeriod {
  const { intervalMinutes = DEFAULTS.intervalMinutes } = config.settings;
  const pending = state.own.row.conditions.filter((condition) => condition.state === 'pending');
  const waiting = pending.filter(({ about }) => about === FAILED_READ);
  const hasFailedBefore = waiting.some(({ finding }) => finding.part === part);
  return {
    about: FAILED_READ,
    since: earliest(waiting.map(({ since }) => since)),
    duration: hasFailedBefore ? 0 : 1.5 * intervalMinutes * MINUTE,
  };
}

function graceOf(
  failures: readonly [Failure, ...Failure[]],
  context: WatchContext,
  isCatchingUp: boolean,
): GracePeriod | undefined {
  const { membership, state, config, now } = context;
  const [{ part, cause }] = failures;
  if (cause === 'time') return { duration: MAX_LAG, about: 'time', since: isCatchingUp ? now : undefined };
  if (membership && part === 'account') return signInGrace(membership, state.own.row, config.settings);
  return failures.some((failure) => failure.cause === 'denied') ? undefined : failedReadGrace(part, context);
}

/** A condition keeps the key that it opened with, so that its resolution can be matched with its alert. */
function withStoredKey({ finding }: Observation, stored: readonly Condition[]): Finding {
  const same = stored.find((condition) => condition.finding.part === finding.part);
  return same ? { ...finding, key: same.finding.key } : finding;
}

/** Whether a failure may have kept the scan from trying the optional reads. */
const mayHideDenial = ({ failures }: WatchContext): boolean =>
  (['definitions', 'service', 'tasks', 'references'] as const).some((part) => failures.leftUnread(part));

function evaluateFailures(context: WatchContext, isCatchingUp: boolean): RowEvaluation {
  const { state, failures } = context;
  const stored = state.own.row.conditions;

  const byPart = groupBy(failures.all, findingPartOf);
  const snapshot = { scope: state.scope, failures: failures.all, deniedActions: [...failures.deniedActions] };
  const conditions = evaluate(snapshot, context.config).conditions.map((observation): Observation => {
    const ofPart = byPart.get(observation.finding.part ?? '');
    return { finding: withStoredKey(observation, stored), grace: ofPart && graceOf(ofPart, context, isCatchingUp) };
  });

  // A part for which there was no time may still be as broken as it was.
  const failedParts: string[] = failures.all.map(({ part }) => part);
  const isReported = (key: string): boolean =>
    stored.some((condition) => isOpen(condition) && condition.finding.key === key);
  // While a new failure waits to be reported, a resolution would read as an all-clear.
  const hasNewFailure = conditions.some(
    ({ finding, grace }) => grace?.about === FAILED_READ && !isReported(finding.key),
  );

  function isUndecided({ finding: { part = '' }, state: conditionState }: Condition): boolean {
    if (failedParts.includes('account')) return true;
    if (conditionState === 'pending') return false;
    if (part === OPTIONAL_PART) return mayHideDenial(context);
    return hasNewFailure || failedParts.some((failed) => part === failed || part === `${failed}/time`);
  }
  return { ...NOTHING_FOUND, conditions, undecidedKeys: stored.filter(isUndecided).map(({ finding }) => finding.key) };
}

/** A failure that someone has muted or switched off must not keep the alarm on, where it would hide a death. */
export function isHealthy({ state, failures, config, now }: WatchContext, conditions: readonly Condition[]): boolean {
  return failures.all.every((failure) => {
    const [finding] = findingsIn([{ scope: state.scope, failures: [failure] }], config, now);
    if (!finding || finding.muted) return true;
    if (failure.part === 'account' && isWaitingForRole({ conditions })) return true;
    const condition = conditions.find((stored) => stored.finding.part === finding.part);
    return failure.cause === 'time' && condition?.state === 'pending';
  });
}

/** A first scan that takes longer than this holds its findings back no more. */
const MAX_BASELINE_WAIT = HOUR;

export interface ScanOutcome extends Partial<SettledRounds>, Pick<ScopeRow['progress'], 'rereadAfter' | 'references'> {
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
