// The part of a scan that evaluates the tasks which events name, and raises each failing revision once.
import { outboxFull } from '../../../aws/client/failures';
import { concurrently } from '../../../aws/client/timing';
import type { LauncherReading } from '../../../aws/inventory/launcher-reading';
import { FamilyReader } from '../../../aws/revisions/family-reader';
import { evaluate, type EventObservation, needsOf, NOTHING_FOUND } from '../../../core/engine/evaluate';
import type { TaskSubject } from '../../../core/events/hint';
import { worstFirst } from '../../../core/findings/finding';
import type { Affected } from '../../../core/launcher/usage';
import { STOPPED_TASKS } from '../../../core/rules/revision-failing';
import type { FailedTask } from '../../../core/task/failed-task';
import { editsBefore, isMoveTo, recentChanges, type Suspect } from '../../../core/task/recent-change';
import { groupBy } from '../../../core/util/collections';
import { stableJson } from '../../../core/util/json';
import { familyKey } from '../../state/keys';
import type { FamilyRow } from '../../state/rows';
import { loadFamily } from '../family/family-row';
import { applyEvaluation, roomForEvents } from '../lifecycle/lifecycle';
import type { WatchContext } from '../shared/context';
import { readRevisionPast, readTasks, type TaskReading } from './read-tasks';
import { loadSuspects, readStarters } from './task-launchers';

const MAX_FAILING_REVISIONS = 20;

const markOf = ({ failing = [] }: FamilyRow, revision: number): NonNullable<FamilyRow['failing']>[number] | undefined =>
  failing.find((mark) => mark.revision === revision);

/** The first of each set of tasks that failed alike, as those of a crash loop do. */
function distinct(tasks: readonly FailedTask[]): FailedTask[] {
  const latestFirst = tasks.toSorted((a, b) => (b.createdAt ?? 0) - (a.createdAt ?? 0));
  const alike = groupBy(latestFirst, ({ definition, cluster, failure, starter }) =>
    stableJson([definition, cluster, failure, starter]),
  );
  return [...alike.values()].flatMap((group) => group.slice(0, 1));
}

/** Reads the tasks, and into `reading` the launchers that may have started those that failed. */
export async function readFailedTasks(
  context: WatchContext,
  reading: LauncherReading,
  subjects: readonly TaskSubject[],
): Promise<TaskReading> {
  if (!needsOf(context.config).includes(STOPPED_TASKS)) return { failed: [], unread: new Set() };
  const tasks = await readTasks(context, subjects);
  const unraised: FailedTask[] = [];
  await concurrently(
    groupBy(distinct(tasks.failed), ({ family }) => family),
    async ([family, failed]) => {
      const row = await loadFamily(context.state, familyKey(family));
      unraised.push(...failed.filter(({ revision }) => markOf(row, revision)?.severity !== 'critical'));
    },
  );
  await readStarters(context, reading, unraised);
  return tasks;
}

function asAffected({ launcher: { kind, name, resource, reference } }: Suspect): Affected {
  return { kind, name, resource, revision: reference?.revision ?? 'newest' };
}

async function evaluateTask(
  context: WatchContext,
  row: FamilyRow,
  reader: FamilyReader,
  task: FailedTask,
): Promise<readonly EventObservation[]> {
  const { aws, config, now } = context;
  const suspects = await loadSuspects(context, task);
  const edits = suspects.flatMap((suspect) => editsBefore(task, suspect.edits, now));
  // A revision cannot change, so only its launcher can make more of one that was raised as info.
  if (markOf(row, task.revision) && edits.length === 0) return [];

  const traces = row.position?.state === 'following' ? row.position.recent : [];
  const left = edits.find((edit) => isMoveTo(task, edit))?.move?.from;
  const past = await readRevisionPast(aws, task, { traces, left, now }, reader);
  const recent = recentChanges(task, past, suspects, config, now);
  const affected = suspects.filter(({ launcher }) => launcher.reference?.family === task.family).map(asAffected);
  return evaluate({ failedTask: { task, past, suspects, recent }, affected }, config).events;
}

/** The row with the revision's alert in its outbox, if one is due. Throws a ReadError if it cannot tell. */
async function raiseRevision(
  context: WatchContext,
  row: FamilyRow,
  reader: FamilyReader,
  revision: number,
  tasks: readonly FailedTask[],
): Promise<FamilyRow> {
  const mark = markOf(row, revision);
  if (mark?.severity === 'critical') return row;
  const events: EventObservation[] = [];
  for (const task of distinct(tasks)) {
    events.push(...(await evaluateTask(context, row, reader, task)));
    if (events.some(({ finding }) => finding.severity === 'critical')) break;
  }
  const [event] = events.sort((a, b) => worstFirst(a.finding, b.finding));
  if (!event || event.finding.severity === mark?.severity) return row;
  // It is not marked, so that it is sent if it still fails when the mute has ended.
  if (context.config.apply(event.finding, context.now)?.muted) return row;
  if (roomForEvents(row.outbox) === 0) throw outboxFull();

  // It is given no conditions, so that it resolves none.
  const waiting = { conditions: [], outbox: row.outbox };
  const { outbox } = applyEvaluation(waiting, { ...NOTHING_FOUND, events: [event] }, context);
  const others = (row.failing ?? []).filter((other) => other !== mark);
  const failing = [{ revision, severity: event.finding.severity }, ...others].slice(0, MAX_FAILING_REVISIONS);
  return { ...row, outbox, failing };
}

/** Stores each alert with the mark that it was raised, in one write. Gives the ARNs of the tasks that could not be evaluated. */
export async function watchFailedTasks(context: WatchContext, failed: readonly FailedTask[]): Promise<Set<string>> {
  const { aws, failures, state } = context;
  const unevaluated = new Set<string>();
  const watchFamilyTasks = async ([family, tasks]: [string, FailedTask[]]): Promise<void> => {
    const key = familyKey(family);
    const reader = new FamilyReader(aws, family);
    const stored = await loadFamily(state, key);
    let row = stored;
    for (const [revision, ofRevision] of groupBy(tasks, (task) => task.revision)) {
      const raised = await failures.attempt('definitions', () =>
        raiseRevision(context, row, reader, revision, ofRevision),
      );
      if (raised) row = raised;
      else for (const { task } of ofRevision) unevaluated.add(task);
    }
    if (row !== stored) await state.save(key, row);
    state.release(key);
  };
  await concurrently(
    groupBy(failed, ({ family }) => family),
    watchFamilyTasks,
    aws.concurrency,
  );
  return unevaluated;
}
