// Applies what the rules found to a row's conditions and outbox. Pure.
import type { Evaluation } from '../../../core/engine/evaluate';
import type { AlertFinding } from '../../../core/findings/alert';
import type { Observation } from '../../../core/findings/draft';
import { type Finding, shouldAlert, worstFirst } from '../../../core/findings/finding';
import { resolvedBy } from '../../../core/findings/signature';
import type { Config } from '../../../core/settings/config';
import { isOutage } from '../../../core/task/outage';
import { leadingWithin } from '../../../core/util/collections';
import { byteSize } from '../../../core/util/json';
import { plural } from '../../../core/util/words';
import { shorten } from '../../notify/alert/shorten';
import type { Condition } from '../../state/conditions';
import type { AlertState, OutboxEntry } from '../../state/rows';
import { type TransitionContext, updateCleared, updateFiring, withheld } from './transitions';

const OUTBOX_BYTES = 100_000;
const MIN_FINDING_BYTES = 1_500;
const MAX_FINDING_BYTES = 12_000;
const ENTRY_OVERHEAD_BYTES = 40;

/** How many more events it can hold. While alerts cannot be sent, a cursor waits rather than lose any. */
export const roomForEvents = (outbox: readonly OutboxEntry[]): number =>
  Math.max(0, Math.floor((OUTBOX_BYTES - byteSize(outbox)) / MIN_FINDING_BYTES));

/** The new entries share the room that is left. */
function addToOutbox(waiting: readonly OutboxEntry[], added: readonly OutboxEntry[]): OutboxEntry[] {
  const share = Math.floor((OUTBOX_BYTES - byteSize(waiting)) / added.length);
  const bytes = Math.min(MAX_FINDING_BYTES, Math.max(MIN_FINDING_BYTES, share) - ENTRY_OVERHEAD_BYTES);
  return [...waiting, ...added.map((entry) => ({ ...entry, finding: shorten(entry.finding, bytes) }))];
}

export interface LifecycleContext extends TransitionContext {
  /** The scope's first scan is not over. */
  readonly isBaseline: boolean;
  /** When the next hourly digest may be sent. */
  readonly digestAt: number;
  /** During a burst, resolutions wait until this time. */
  readonly holdUntil?: number;
}

export interface RowEvaluation extends Evaluation {
  /** The keys of further conditions that may still be true. */
  readonly undecidedKeys?: readonly string[];
  /** It is of a family so young that it may be one of CI's many. */
  readonly isYoung?: boolean;
  /** The change that came with it. A resolution gives that as its evidence. */
  readonly cause?: Finding;
}

export interface LifecycleResult extends AlertState {
  /** Resolutions hold for this scan only: an all-clear is never sent on old knowledge. */
  readonly resolutions: readonly AlertFinding[];
}

export const isGathered = ({ rule }: Finding, config: Config): boolean =>
  config.rules.some(({ id, gathered }) => id === rule && gathered);

function eventEntries({ events }: Evaluation, { now, config }: LifecycleContext): OutboxEntry[] {
  return events.flatMap((event): OutboxEntry[] => {
    const finding = config.apply(event.finding, now);
    if (!finding || !shouldAlert(finding, config.minSeverity)) return [];
    return [{ finding: { ...finding, id: event.id, status: 'firing' } }];
  });
}

function conditionEntry(finding: AlertFinding, { isYoung }: RowEvaluation, context: LifecycleContext): OutboxEntry {
  if (context.isBaseline) return { finding, baseline: true };
  return isYoung && isGathered(finding, context.config) ? { finding, digestAt: context.digestAt } : { finding };
}

function isUndecided(stored: Condition, { undecided, undecidedKeys = [] }: RowEvaluation): boolean {
  const { rule, key } = stored.finding;
  return stored.state !== 'resolved' && (undecided.includes(rule) || undecidedKeys.includes(key));
}

/** So that a row stays small through any number of bad deploys. Older ones go without a resolution. */
const MAX_WITHHELD = 20;

const isFiringOutage = ({ state, finding }: Condition): boolean => state === 'firing' && isOutage(finding);

export function applyEvaluation(
  state: AlertState,
  evaluation: RowEvaluation,
  context: LifecycleContext,
): LifecycleResult {
  const { now, config, isBaseline, digestAt, holdUntil = 0 } = context;
  const unseen = new Map(state.conditions.map((condition) => [condition.finding.key, condition]));
  const conditions: Condition[] = [];
  const added = eventEntries(evaluation, context);
  const resolutions: AlertFinding[] = [];
  const withdrawnKeys = new Set<string>();

  for (const observation of evaluation.conditions) {
    const finding = config.apply(observation.finding, now);
    if (!finding) continue;
    const { condition, alert } = updateFiring(finding, observation.grace, unseen.get(finding.key), context);
    unseen.delete(finding.key);
    if (condition) conditions.push(condition);
    if (!alert) continue;
    withdrawnKeys.add(finding.key);
    added.push(conditionEntry(alert, evaluation, context));
  }

  // An outage that gives way to another, as when the next revision fails too, is not over. Its resolution waits for theirs.
  const undecided = [...unseen.values()].filter(
    (stored) => isUndecided(stored, evaluation) && config.apply(stored.finding, now),
  );
  const isStillDown = [...conditions, ...undecided].some(isFiringOutage);
  const givenWay: Condition[] = [];

  for (const [key, stored] of unseen) {
    const { muted, ...unmuted } = stored.finding;
    const finding = config.apply(unmuted, now);
    const isUnheard = isBaseline && state.outbox.some((entry) => entry.baseline && entry.finding.key === key);
    if (undecided.includes(stored)) {
      conditions.push(stored);
    } else if (isUnheard) {
      withdrawnKeys.add(key);
    } else if (finding) {
      const notBefore = Math.max(holdUntil, isGathered(finding, config) ? digestAt : 0);
      const { condition, alert } = updateCleared(finding, stored, notBefore, now);
      if (alert && isStillDown && isOutage(finding)) {
        givenWay.push(withheld(stored, now));
        continue;
      }
      if (condition) conditions.push(condition);
      if (alert) resolutions.push(evaluation.cause ? resolvedBy(alert, evaluation.cause) : alert);
    }
  }

  conditions.push(...givenWay.slice(0, MAX_WITHHELD));

  const waiting = state.outbox.filter(({ finding }) => !withdrawnKeys.has(finding.key));
  return { conditions, outbox: addToOutbox(waiting, added), resolutions };
}

const MAX_BYTES_PER_LAUNCHER = 90_000;

/** Keeps each rule's first finding, so that no rule falls silent, and then the worst of the rest that fit. */
export function withinSizeLimit(conditions: readonly Observation[]): readonly Observation[] {
  const firsts = conditions.filter(({ finding }, index) => finding.rule !== conditions[index - 1]?.finding.rule);
  const rest = conditions.filter((condition) => !firsts.includes(condition));
  if (rest.length === 0) return conditions;
  rest.sort((a, b) => worstFirst(a.finding, b.finding));
  const fitting = leadingWithin(rest, MAX_BYTES_PER_LAUNCHER - byteSize(firsts));
  const dropped = rest.slice(fitting.length);

  const kept = conditions.filter((condition) => !dropped.includes(condition));
  return kept.map((condition) => {
    const { finding } = condition;
    const count = dropped.filter((other) => other.finding.rule === finding.rule).length;
    if (count === 0 || !firsts.includes(condition)) return condition;
    const evidence = [...finding.evidence, `${plural(count, 'more finding')} of this rule did not fit.`];
    return { ...condition, finding: { ...finding, evidence } };
  });
}
