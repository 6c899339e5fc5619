// What changed in the day before a task failed: its revision, those before it, and the launchers that may have started it.
import type { Change, DiffConfig } from '../definition/diff/diff';
import { launcherSubject, revisionSubject } from '../findings/draft';
import type { Finding, Subject } from '../findings/finding';
import type { LauncherSnapshot } from '../launcher/change';
import { type Revision, revisionName } from '../revision/revision';
import { diffRevisions } from '../revision/step';
import { type Reference, referenceName } from '../util/arn';
import { DAY, MINUTE } from '../util/time';
import type { FailedTask } from './failed-task';

const RECENT_PERIOD = DAY;
const CLOCK_SKEW = MINUTE;

export const isRecent = (time: number | undefined, now: number): boolean =>
  time !== undefined && now - time < RECENT_PERIOD;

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

/** A launcher that may have started a task. */
export interface Suspect {
  readonly launcher: LauncherSnapshot;
  /** Newest first. */
  readonly edits: readonly PastEdit[];
  /** Its open conditions on an override of zero, the worst first. */
  readonly zeros: readonly Finding[];
}

/** Without `before`, the revision is the family's first, or those before it were deleted. */
export interface RevisionPair {
  readonly before?: Revision;
  readonly after: Revision;
}

/** What was read of a failing revision's past. The bodies hold every secret. */
export interface RevisionPast {
  readonly revision: Revision;
  /** The recent revisions up to it, newest first. */
  readonly pairs: readonly RevisionPair[];
  /** There are more recent ones than were read. */
  readonly isCutShort: boolean;
  /** Revisions that a launcher was moved away from. */
  readonly left: readonly Revision[];
}

export interface RecentChange {
  /** `move`: a launcher was pointed at the failing revision, and `changes` are against the one that it ran before. */
  readonly type: 'revision' | 'first revision' | 'move' | PastEdit['type'];
  readonly subject: Subject;
  /** What it is compared with, if that is a revision. */
  readonly from?: string;
  readonly at?: number;
  readonly by?: string;
  /** Their values are already hidden. Empty where they are not known. */
  readonly changes: readonly Change[];
}

/** The edits that can have affected the task. One that came after its start, such as a rollback, cannot. */
export function editsBefore(task: FailedTask, edits: readonly PastEdit[], now: number): PastEdit[] {
  const startedAt = task.createdAt ?? now;
  return edits.filter(({ at, isUndated }) => isRecent(at, now) && (isUndated === true || at <= startedAt + CLOCK_SKEW));
}

export function isMoveTo({ family, revision }: FailedTask, { move }: PastEdit): boolean {
  return move?.to?.family === family && (move.to.revision ?? revision) === revision;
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

function moveChange(
  subject: Subject,
  { move, at, by }: PastEdit,
  past: RevisionPast,
  config: DiffConfig,
): RecentChange[] {
  const from = move?.from && referenceName(move.from);
  const left = past.left.find((revision) => revisionName(revision) === from);
  const changes = left ? changesBetween(left, past.revision, config) : [];
  return changes ? [{ type: 'move', subject, from, at, by, changes }] : [];
}

/** Newest first, except for the moves: they come last, since most only follow a revision that says the same. */
export function recentChanges(
  task: FailedTask,
  past: RevisionPast,
  suspects: readonly Suspect[],
  config: DiffConfig,
  now: number,
): RecentChange[] {
  const direct = past.pairs.flatMap((pair) => revisionChange(pair, config));
  const moves: RecentChange[] = [];
  for (const { launcher, edits } of suspects) {
    const subject = launcherSubject(launcher);
    for (const edit of editsBefore(task, edits, now)) {
      const { type, at, by, changes } = edit;
      if (type !== 'modified' || changes.length > 0) direct.push({ type, subject, at, by, changes });
      if (isMoveTo(task, edit)) moves.push(...moveChange(subject, edit, past, config));
    }
  }
  return [...direct.sort((a, b) => (b.at ?? 0) - (a.at ?? 0)), ...moves];
}
