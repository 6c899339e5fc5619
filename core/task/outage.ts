// When failed tasks, or too few running ones, amount to an outage, and when that is over. Pure.
import { sameMeaning } from '../definition/schema/canonical';
import type { Finding } from '../findings/finding';
import type { Launcher } from '../launcher/launcher';
import { isShort, runsItsCount, type ServiceState } from '../launcher/service-state';
import { referenceName } from '../util/arn';
import { groupBy } from '../util/collections';
import { MINUTE } from '../util/time';
import { type FailedRun, FAILURE_WINDOW, failuresOf, type Health, MAX_FAILURES, openRevision } from './runs';
import type { FailureType } from './stopped-task';

const MIN_SERVICE_FAILURES = 3;
const MIN_JOB_FAILURES = 2;
const SHORT_PERIOD = 15 * MINUTE;
const STALLED_PERIOD = 30 * MINUTE;

/** The next run of a job would lack the same thing. */
const ENOUGH_FOR_A_JOB: readonly FailureType[] = ['pull', 'secret', 'logs', 'initialisation'];

/** Healthy software does these now and then. */
const NEVER_ENOUGH_ALONE: readonly FailureType[] = ['exit', 'load balancer check', 'health check', 'aws'];

/** A revision whose tasks fail. */
export interface Failing {
  readonly revision: string;
  /** Newest first. Empty where only the service's description shows them. */
  readonly failures: readonly FailedRun[];
  /** If not, it is an outage only if a recent change fits. */
  readonly isEnough: boolean;
}

/** The failure that stands for them all: the newest of the commonest type. AWS's own faults come last. */
export function typicalFailure(failures: readonly FailedRun[]): FailedRun | undefined {
  const own = failures.filter(({ failure }) => failure.type !== 'aws');
  const byType = [...groupBy(own, ({ failure }) => failure.type).values()];
  return byType.sort((a, b) => b.length - a.length)[0]?.[0] ?? failures[0];
}

/** The failures that can be an outage by themselves. */
export const tellingFailures = (failures: readonly FailedRun[]): FailedRun[] =>
  failures.filter(({ failure }) => !NEVER_ENOUGH_ALONE.includes(failure.type));

function failuresNeeded(state: ServiceState | undefined): number {
  const half = Math.ceil((state?.wanted ?? 0) / 2);
  return Math.min(Math.max(MIN_SERVICE_FAILURES, half), MAX_FAILURES);
}

function hasBurst(newestFirst: readonly number[], needed: number): boolean {
  return newestFirst.some((time, index) => time - (newestFirst[index + needed - 1] ?? -Infinity) <= FAILURE_WINDOW);
}

/** How many failures ECS itself counts. They stand in where the tasks cannot be listed. */
export function countedByEcs({ launch: { launcher }, now }: Health): number {
  const { state } = launcher;
  if (!state) return 0;
  const unhealthy = state.unhealthyAt.filter((time) => now - time < FAILURE_WINDOW);
  return Math.max(unhealthy.length, isShort(state.primary) ? state.primary.failedTasks : 0);
}

function hasRecovered(health: Health, failures: readonly FailedRun[]): boolean {
  const { launch, coverage, now } = health;
  const { state } = launch.launcher;
  const lastFailureAt = failures[0]?.stoppedAt;
  if (lastFailureAt === undefined) {
    return coverage !== 'failed' && coverage !== 'skipped' && runsItsCount(state) && countedByEcs(health) === 0;
  }

  if (now - lastFailureAt < FAILURE_WINDOW) return false;
  const isSteady = (state?.steadyAt ?? 0) > lastFailureAt;
  if (coverage === 'listed') return runsItsCount(state) || isSteady;
  // A service in a crash loop often runs its count. Without its tasks, only ECS's word and its silence since will do.
  const isSilent = now - (state?.lastActivityAt ?? now) >= FAILURE_WINDOW;
  return coverage === 'denied' && runsItsCount(state) && isSteady && isSilent;
}

/** Those whose failures count: the primary deployment's, or every task set's. */
function currentRevisions({ reference, state, deployedAt }: Launcher): { revision: string; since?: number }[] {
  const taskSets = state?.hasTaskSets ? [state.primary, ...state.others] : undefined;
  const current = taskSets ?? [{ reference: state?.primary.reference ?? reference, createdAt: deployedAt }];
  return current.flatMap(({ reference: own, createdAt }) =>
    own ? [{ revision: referenceName(own), since: createdAt }] : [],
  );
}

function newlyFailing(health: Health, revision: string, since = 0): Failing[] {
  const { launch, runs, coverage } = health;
  const { state } = launch.launcher;
  const needed = failuresNeeded(state);
  // What failed before this deployment may have been fixed since.
  const failures = failuresOf(runs, revision).filter(({ stoppedAt }) => stoppedAt >= since);

  const isBlind = coverage === 'denied' || coverage === 'failed';
  const isPrimary = revision === currentRevisions(launch.launcher)[0]?.revision;
  if (isBlind && isPrimary && countedByEcs(health) >= needed) return [{ revision, failures, isEnough: true }];
  if (failures.length === 0 || hasRecovered(health, failures)) return [];

  const isEnough = hasBurst(
    failures.map(({ stoppedAt }) => stoppedAt),
    needed,
  );
  return isEnough || tellingFailures(failures).length > 0 ? [{ revision, failures, isEnough }] : [];
}

function hasFailedLately({ runs, now }: Health, revision: string, since = 0): boolean {
  return failuresOf(runs, revision).some(({ stoppedAt }) => stoppedAt >= since && now - stoppedAt < FAILURE_WINDOW);
}

function failingInService(health: Health): Failing | undefined {
  const { launcher } = health.launch;
  const current = currentRevisions(launcher);
  const revision = openRevision(health);
  const open =
    revision === undefined ? undefined : { revision, failures: failuresOf(health.runs, revision), isEnough: true };
  const isCurrent = current.some((one) => one.revision === revision);
  if (open && isCurrent && !hasRecovered(health, open.failures)) return open;

  const others = current.filter((one) => one.revision !== revision);
  const found = others.flatMap((one) => newlyFailing(health, one.revision, one.since));
  const sure = found.find(({ isEnough }) => isEnough);
  // Moving to another revision is no recovery until that one runs. A crash loop may run its count, so it must not fail either.
  const isStarting = !runsItsCount(launcher.state) && degradationOf(health) === undefined;
  const isStillDown =
    !isCurrent && (isStarting || others.some((one) => hasFailedLately(health, one.revision, one.since)));
  return sure ?? (open && isStillDown ? open : found[0]);
}

/** A revision that means the same as the one that failed will fail too. */
function stillRuns({ launch: { target }, runs: { background } }: Health, revision: string): boolean {
  if (target.state !== 'found' || target.name === revision) return true;
  const failed = background?.revision === revision ? background.fingerprint : undefined;
  return failed !== undefined && target.fingerprint !== undefined && sameMeaning(failed, target.fingerprint) === true;
}

function failingInJob(health: Health): Failing | undefined {
  const { launch, runs, coverage } = health;
  const { failures, lastSuccess } = runs;
  const [last] = failures;
  if (!last) return undefined;
  const { revision } = last;
  if (!revision.startsWith(`${launch.launcher.reference?.family ?? ''}:`) || !stillRuns(health, revision)) {
    return undefined;
  }

  const hasSucceededLately = (lastSuccess?.stoppedAt ?? -Infinity) > last.stoppedAt - FAILURE_WINDOW;
  // No event tells of a success, so failures are in a row only if every task was listed.
  const isKnownInFull = coverage === 'listed' || openRevision(health) !== undefined;
  const isInARow = failures.length >= MIN_JOB_FAILURES && !hasSucceededLately && isKnownInFull;
  const ofRevision = failuresOf(runs, revision);
  const lacksSomething = ofRevision.some(({ failure }) => ENOUGH_FOR_A_JOB.includes(failure.type));
  const isEnough = isInARow || lacksSomething;
  return isEnough || tellingFailures(ofRevision).length > 0 ? { revision, failures, isEnough } : undefined;
}

/** A launcher has at most one failing revision at a time. */
export function failingRevision(health: Health): Failing | undefined {
  const { kind, enabled } = health.launch.launcher;
  if (!enabled) return undefined;
  return kind === 'service' ? failingInService(health) : failingInJob(health);
}

export interface Degradation {
  /** Its deployment is stuck, whatever its count is. */
  readonly isStuck: boolean;
  readonly since: number;
}

export function degradationOf({ launch: { launcher }, runs, open, now }: Health): Degradation | undefined {
  const { state, enabled } = launcher;
  if (!state || !enabled || runsItsCount(state)) return undefined;
  const { short, stalled } = runs;

  // A deployment may wait for days by design, in a pause or a canary step.
  const hasReason = state.obstacle !== undefined || state.primary.failedTasks > 0;
  if (stalled && hasReason && now - stalled.since >= STALLED_PERIOD) return { isStuck: true, since: stalled.since };
  if (short && now - short.since >= SHORT_PERIOD) return { isStuck: false, since: short.since };

  if (!open.some(({ rule }) => rule === 'service-degraded')) return undefined;
  return { isStuck: !short, since: (short ?? stalled)?.since ?? now };
}

const OUTAGE_RULES = ['revision-failing', 'service-degraded', 'launcher-failed-state', 'launch-refused'];

/** Whether the finding says that something is not working now. */
export const isOutage = ({ rule }: Pick<Finding, 'rule'>): boolean => OUTAGE_RULES.includes(rule);
