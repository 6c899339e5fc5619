// What came before a revision's failures: when it last worked, what has changed since, and what to go back to. Pure.
import { type Facts, literalName } from '../definition/analysis/facts';
import type { Change, DiffConfig } from '../definition/diff/diff';
import { sameMeaning } from '../definition/schema/canonical';
import { launcherSubject, revisionSubject } from '../findings/draft';
import type { Subject } from '../findings/finding';
import type { Launcher } from '../launcher/launcher';
import { logGroupOf } from '../references/log-group';
import { factsOfRevision, type Revision, revisionName, traceOf } from '../revision/revision';
import { diffRevisions } from '../revision/step';
import { parseReference, type Reference, referenceName } from '../util/arn';
import { leadingWithin } from '../util/collections';
import { asObjects, byteSize, digest } from '../util/json';
import { DAY, MINUTE } from '../util/time';
import { clip } from '../util/words';
import type { Failing } from './outage';
import { FAILURE_WINDOW, type Health } from './runs';

/** A change this recent can explain a failure although tasks have worked since, as a cut in memory can. */
export const RECENT_PERIOD = DAY;

const CLOCK_SKEW = MINUTE;
const MAX_SOURCES = 8;
const MAX_BYTES_PER_SOURCE = 3_000;
const MAX_CHANGE_BYTES = 1_000;

/** A change to a launcher, as the watch remembers it. */
export interface PastEdit {
  /** `unseen`: AWS dates it before the watch first saw the launcher. */
  readonly type: 'created' | 'modified' | 'unseen';
  readonly at: number;
  /** `at` is only when the watch noticed it. */
  readonly isUndated?: boolean;
  readonly by?: string;
  /** A few of the settings that changed. */
  readonly changes: readonly Change[];
  readonly move?: { readonly from?: Reference; readonly to?: Reference };
}

/** Without `before`, the revision is the family's first, or those before it were deleted. */
export interface RevisionPair {
  readonly before?: Revision;
  readonly after: Revision;
}

/** What was read of a failing revision's past. The bodies hold every secret. */
export interface RevisionPast {
  readonly revision: Revision;
  /** The revisions up to it that were registered since `Inquiry.from`, newest first. */
  readonly pairs: readonly RevisionPair[];
  /** There are more of those than were read. */
  readonly isCutShort: boolean;
  /** The inquiry's `left` and `good`, if they exist. */
  readonly others: readonly Revision[];
}

export interface RecentChange {
  /** `move`: the launcher was pointed at the failing revision, and `changes` are against the one that it ran before. */
  readonly type: 'revision' | 'first revision' | 'move' | PastEdit['type'];
  readonly subject: Subject;
  /** What it is compared with, if that is a revision. */
  readonly from?: string;
  readonly at?: number;
  readonly by?: string;
  /** Their values are already hidden. Empty where they are not known. */
  readonly changes: readonly Change[];
  /** How many more there were. */
  readonly omitted?: number;
}

export interface LogGroup {
  readonly container: string;
  readonly name: string;
  readonly region?: string;
}

/** It holds no hidden value, so it may be stored. */
export interface Background {
  /** The `id` of the inquiry that it answers. */
  readonly id: string;
  readonly revision: string;
  /** Absent if the revision was deleted. */
  readonly fingerprint?: string;
  /** The revision that these failures began with. A later one that means the same carries them on. */
  readonly firstRevision: string;
  readonly facts: Facts;
  readonly logGroups: readonly LogGroup[];
  readonly workedAt: number;
  readonly firstFailureAt: number;
  /** Newest first, except for moves: they come last, since most only follow a revision that says the same. */
  readonly recent: readonly RecentChange[];
  readonly isCutShort: boolean;
  /** Another revision that is known to have worked. */
  readonly good?: { readonly revision: string; readonly isActive: boolean };
}

/** What has to be read to explain a failing revision. */
export interface Inquiry extends Pick<Background, 'id' | 'revision' | 'workedAt' | 'firstFailureAt'> {
  /** Changes after this time are of interest. */
  readonly from: number;
  readonly edits: readonly PastEdit[];
  /** The revision that the launcher was moved away from, if it was. */
  readonly left?: string;
  readonly good?: string;
}

/** Up to when changes are known to have done no harm, and on which other revision. */
function lastWorked({ launch, runs }: Health, revision: string, firstFailureAt: number): { at: number; good?: string } {
  const { settled, lastSuccess, since } = runs;
  const { launcher, abandoned = [] } = launch;
  const dayBefore = firstFailureAt - RECENT_PERIOD;
  if (launcher.kind !== 'service') {
    if (!lastSuccess) return { at: Math.min(since, dayBefore) };
    return { at: lastSuccess.createdAt, good: lastSuccess.revision === revision ? undefined : lastSuccess.revision };
  }

  const wasLeft = (name: string): boolean => abandoned.includes(parseReference(name)?.revision ?? 0);
  const earlier = settled?.filter((one) => one.revision !== revision && one.since <= firstFailureAt);
  const good = earlier?.find((one) => !one.hasFailed && !wasLeft(one.revision));
  // ECS calls a deployment complete although its tasks will crash a few minutes later.
  const provenUntil = firstFailureAt - FAILURE_WINDOW;
  const hasWorked = settled?.some((one) => one.revision === revision && one.since < provenUntil);
  if (hasWorked) return { at: provenUntil, good: good?.revision };
  return { at: good?.since ?? (launcher.deployedAt ?? firstFailureAt) - RECENT_PERIOD, good: good?.revision };
}

const nameOf = (reference: Reference | undefined): string | undefined =>
  reference?.revision === undefined ? undefined : referenceName(reference);

function isMoveTo(revision: string, { move }: PastEdit): boolean {
  const to = move?.to;
  if (!to) return false;
  return to.revision === undefined ? revision.startsWith(`${to.family}:`) : referenceName(to) === revision;
}

/** `version` changes with whatever changes how a diff is shown. */
export function inquiryInto(health: Health, failing: Failing, allEdits: readonly PastEdit[], version: string): Inquiry {
  const { revision, failures } = failing;
  const stored = health.runs.background;
  const firstKnownAt = failures.at(-1)?.stoppedAt ?? health.now;
  const firstFailureAt = stored?.revision === revision ? Math.min(stored.firstFailureAt, firstKnownAt) : firstKnownAt;
  const { at: workedAt, good } = lastWorked(health, revision, firstFailureAt);
  const from = Math.min(workedAt, firstFailureAt - RECENT_PERIOD);

  // An edit that came after the last task was started, such as a rollback, cannot have affected it.
  const lastStartAt = failures[0]?.createdAt ?? health.now;
  const edits = allEdits.filter(
    ({ at, isUndated }) => at > from && (isUndated === true || at <= lastStartAt + CLOCK_SKEW),
  );
  const left = nameOf(edits.find((edit) => isMoveTo(revision, edit))?.move?.from);
  const id = digest([revision, version, edits.map(({ at }) => at), health.runs.lastSuccess?.createdAt], 11);
  return { id, revision, workedAt, firstFailureAt, from, edits, left, good };
}

/** Undefined if they mean the same, or differ only in what the settings ignore. */
function changesBetween(before: Revision, after: Revision, config: DiffConfig): readonly Change[] | undefined {
  const { verdict, changes } = diffRevisions(before, after, config).diff;
  return verdict === 'equivalent' ? undefined : changes;
}

function revisionChange({ before, after }: RevisionPair, config: DiffConfig): RecentChange[] {
  const common = { subject: revisionSubject(after), at: after.registeredAt, by: after.registeredBy };
  if (!before) return [{ ...common, type: after.number === 1 ? 'first revision' : 'revision', changes: [] }];
  const changes = changesBetween(before, after, config);
  return changes ? [{ ...common, type: 'revision', from: revisionName(before), changes }] : [];
}

const otherNamed = ({ others }: RevisionPast, name: string | undefined): Revision | undefined =>
  others.find((other) => revisionName(other) === name);

function moveChange(subject: Subject, edit: PastEdit, past: RevisionPast, config: DiffConfig): RecentChange[] {
  const { move, at, by } = edit;
  const from = move?.from && referenceName(move.from);
  const left = otherNamed(past, from);
  const changes = left ? changesBetween(left, past.revision, config) : [];
  return changes ? [{ type: 'move', subject, from, at, by, changes }] : [];
}

/** A revision may change hundreds of variables. The few other changes, and the removals, are likelier to matter. */
function bounded(source: RecentChange): RecentChange {
  const isRoutine = ({ path, kind }: Change): boolean => path.includes('.environment[') && kind !== 'removed';
  const likeliestFirst = source.changes
    .toSorted((a, b) => Number(isRoutine(a)) - Number(isRoutine(b)))
    .map((change): Change =>
      byteSize(change) <= MAX_CHANGE_BYTES ? change : { path: clip(change.path, 300), kind: change.kind, hidden: true },
    );
  const changes = leadingWithin(likeliestFirst, MAX_BYTES_PER_SOURCE);
  return { ...source, changes, omitted: source.changes.length - changes.length || undefined };
}

function recentChanges(launcher: Launcher, inquiry: Inquiry, past: RevisionPast, config: DiffConfig): RecentChange[] {
  const subject = launcherSubject(launcher);
  const direct = past.pairs.flatMap((pair) => revisionChange(pair, config));
  const moves: RecentChange[] = [];
  for (const edit of inquiry.edits) {
    const { type, at, by, changes } = edit;
    if (type !== 'modified' || changes.length > 0) direct.push({ type, subject, at, by, changes });
    if (isMoveTo(inquiry.revision, edit)) moves.push(...moveChange(subject, edit, past, config));
  }
  return [...direct.sort((a, b) => (b.at ?? 0) - (a.at ?? 0)), ...moves].slice(0, MAX_SOURCES).map(bounded);
}

const MAX_LOG_GROUP_BYTES = 3_000;

function logGroupsOf({ body }: Revision): LogGroup[] {
  const groups = asObjects(body.containerDefinitions).flatMap((container): LogGroup[] => {
    const group = logGroupOf(container);
    return group ? [{ ...group, container: literalName(container.name) ?? '?' }] : [];
  });
  return leadingWithin(groups, MAX_LOG_GROUP_BYTES);
}

export function backgroundOf(health: Health, inquiry: Inquiry, past: RevisionPast, config: DiffConfig): Background {
  const { id, revision, workedAt, firstFailureAt } = inquiry;
  const isDeleted = past.revision.body.containerDefinitions === undefined;
  const own = isDeleted ? undefined : traceOf(past.revision).fingerprint;
  const meansTheSame = (other: string | undefined): boolean =>
    own !== undefined && other !== undefined && sameMeaning(own, other) === true;

  const stored = health.runs.background;
  const carriesOn = stored?.revision === revision || meansTheSame(stored?.fingerprint);
  const good = otherNamed(past, inquiry.good);
  const isUseful = good !== undefined && !meansTheSame(traceOf(good).fingerprint);
  return {
    id,
    revision,
    fingerprint: own,
    firstRevision: stored && carriesOn ? stored.firstRevision : revision,
    facts: factsOfRevision(past.revision),
    logGroups: logGroupsOf(past.revision),
    workedAt,
    firstFailureAt,
    recent: recentChanges(health.launch.launcher, inquiry, past, config),
    isCutShort: past.isCutShort,
    good: isUseful ? { revision: revisionName(good), isActive: good.active } : undefined,
  };
}
