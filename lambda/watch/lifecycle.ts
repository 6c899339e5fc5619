// When an alert is sent. Pure: it takes a row's conditions and outbox, and gives them back as they should be stored.
import type { AlertFinding } from '../../core/findings/alert';
import { type Finding, rank, shouldAlert } from '../../core/findings/finding';
import type { Evaluation } from '../../core/rules/observation';
import type { GracePeriod } from '../../core/rules/rule';
import type { Policy } from '../../core/settings/policy';
import { digest } from '../../core/util/json';
import { DAY } from '../../core/util/time';
import { brief } from '../notify/shorten';
import type { AlertState, Condition, FiringCondition, OutboxEntry } from '../state/rows';
import { addToOutbox } from './outbox-size';

export interface LifecycleContext {
  readonly now: number;
  readonly policy: Policy;
  /** The scope's first scan is not over. */
  readonly isBaseline: boolean;
}

export interface RowEvaluation extends Evaluation {
  /** The keys of further conditions that may still be true. */
  readonly undecidedKeys?: readonly string[];
}

export interface LifecycleResult extends AlertState {
  /** Resolutions hold for this scan only: an all-clear is never sent on old knowledge. */
  readonly resolutions: readonly AlertFinding[];
}

interface Transition {
  readonly condition?: Condition;
  readonly alert?: AlertFinding;
}

function needsAlert(finding: Finding, { lastAlert }: FiringCondition, { now, policy }: LifecycleContext): boolean {
  if (!shouldAlert(finding, policy.minSeverity)) return false;
  if (!lastAlert || rank(finding.severity) > rank(lastAlert.severity)) return true;
  return finding.severity === 'critical' && now - lastAlert.at >= DAY;
}

function graceStart(grace: GracePeriod, stored: Condition | undefined, now: number): number {
  if (grace.since !== undefined) return grace.since;
  return stored?.state === 'pending' && stored.about === grace.about ? stored.since : now;
}

/** The next state of a condition that is true now. */
function updateFiring(
  finding: Finding,
  grace: GracePeriod | undefined,
  stored: Condition | undefined,
  context: LifecycleContext,
): Transition {
  const { now } = context;
  if (grace && (!stored || stored.state === 'pending')) {
    const since = graceStart(grace, stored, now);
    if (now - since < grace.duration) {
      return { condition: { state: 'pending', finding: brief(finding), about: grace.about, since } };
    }
  }
  // One that was resolving starts afresh, since its resolution may have been sent.
  const earlier = stored?.state === 'firing' ? stored : { openedAt: now };
  const condition: FiringCondition = { ...earlier, state: 'firing', finding: brief(finding) };
  if (!needsAlert(finding, condition, context)) return { condition };
  return {
    condition: { ...condition, lastAlert: { at: now, severity: finding.severity } },
    alert: { ...finding, id: digest([finding.key, now]), status: 'firing' },
  };
}

/** The next state of a condition that is over. Only one that was sent gets a resolution. */
function updateCleared(finding: Finding, stored: Condition): Transition {
  if (stored.state === 'pending' || !stored.lastAlert || finding.muted) return {};
  const id = digest([finding.key, stored.openedAt, 'resolved']);
  return {
    condition: { ...stored, state: 'resolving' },
    alert: { ...finding, severity: stored.lastAlert.severity, id, status: 'resolved' },
  };
}

function eventEntries({ events }: Evaluation, { now, policy }: LifecycleContext): OutboxEntry[] {
  return events.flatMap((event): OutboxEntry[] => {
    const finding = policy.apply(event.finding, now);
    if (!finding || !shouldAlert(finding, policy.minSeverity)) return [];
    return [{ finding: { ...finding, id: event.id, status: 'firing' } }];
  });
}

function isUndecided({ rule, key }: Finding, { undecided, undecidedKeys = [] }: RowEvaluation): boolean {
  return undecided.includes(rule) || undecidedKeys.includes(key);
}

export function applyEvaluation(
  state: AlertState,
  evaluation: RowEvaluation,
  context: LifecycleContext,
): LifecycleResult {
  const { now, policy, isBaseline } = context;
  const unseen = new Map(state.conditions.map((condition) => [condition.finding.key, condition]));
  const conditions: Condition[] = [];
  const added = eventEntries(evaluation, context);
  const resolutions: AlertFinding[] = [];
  const withdrawnKeys = new Set<string>();

  for (const observation of evaluation.conditions) {
    const finding = policy.apply(observation.finding, now);
    if (!finding) continue;
    const { condition, alert } = updateFiring(finding, observation.grace, unseen.get(finding.key), context);
    unseen.delete(finding.key);
    if (condition) conditions.push(condition);
    if (!alert) continue;
    withdrawnKeys.add(finding.key);
    added.push(isBaseline ? { finding: alert, baseline: true } : { finding: alert });
  }

  for (const [key, stored] of unseen) {
    const { muted, ...unmuted } = stored.finding;
    const finding = policy.apply(unmuted, now);
    if (finding && isUndecided(finding, evaluation)) {
      conditions.push(stored);
    } else if (isBaseline) {
      // Nobody has heard of it yet.
      withdrawnKeys.add(key);
    } else if (finding) {
      const { condition, alert } = updateCleared(finding, stored);
      if (condition) conditions.push(condition);
      if (alert) resolutions.push(alert);
    }
  }

  const waiting = state.outbox.filter(({ finding }) => !withdrawnKeys.has(finding.key));
  return { conditions, outbox: addToOutbox(waiting, added), resolutions };
}
