// The part of a scan that evaluates the tasks which events name, and raises each failing revision once.
import { outboxFull } from '../../../aws/client/failures';
import { timeAfterShare } from '../../../aws/client/scope-client';
import { concurrently } from '../../../aws/client/timing';
import type { LauncherReading } from '../../../aws/inventory/launcher-reading';
import { readKind } from '../../../aws/inventory/launcher-round';
import { watchedKinds } from '../../../aws/inventory/survey';
import { FamilyReader } from '../../../aws/revisions/family-reader';
import { evaluate, type EventObservation, needsOf, NOTHING_FOUND } from '../../../core/engine/evaluate';
import type { TaskSubject } from '../../../core/events/hint';
import { worstFirst } from '../../../core/findings/finding';
import { KINDS } from '../../../core/kinds';
import type { LauncherKind } from '../../../core/launcher/launcher';
import type { Affected } from '../../../core/launcher/usage';
import { STOPPED_TASKS } from '../../../core/rules/revision-failing';
import type { FailedTask } from '../../../core/task/failed-task';
import { editsBefore, isMoveTo, recentChanges, type Suspect } from '../../../core/task/recent-change';
import { fitsStarter } from '../../../core/task/starter';
import { nameInArn } from '../../../core/util/arn';
import { groupBy, unique } from '../../../core/util/collections';
import { stableJson } from '../../../core/util/json';
import { familyKey } from '../../state/keys';
import type { LauncherMemory } from '../../state/launcher-memory';
import type { FamilyRow, LauncherRow } from '../../state/rows';
import type { Summary } from '../../state/summary';
import { loadFamily } from '../family/family-row';
import { pastEdits } from '../launcher/launcher-edits';
import { memoryIn } from '../launcher/launcher-events';
import { applyEvaluation, roomForEvents } from '../lifecycle/lifecycle';
import type { WatchContext } from '../shared/context';
import { readRevisionPast, readTasks, type TaskReading } from './read-tasks';

const MAX_LAUNCHERS_PER_TASK = 20;
const MAX_READS_PER_KIND = 50;
const SHARE_OF_TIME = 0.3;

interface KnownStarter extends NonNullable<Summary['launcher']> {
  readonly key: string;
  readonly open?: true;
}

/** Those that run its family, or that it names. Those with an open condition come first. */
function knownStarters({ state }: WatchContext, { starter, family }: FailedTask): KnownStarter[] {
  if (!starter) return [];
  const isNamed = starter.address !== undefined || starter.name !== undefined;
  const known: KnownStarter[] = [];
  for (const [key, { launcher, open }] of state.summaries) {
    if (!launcher || !fitsStarter(starter, launcher)) continue;
    if (isNamed || launcher.family === family) known.push({ ...launcher, key, open });
  }
  return known.sort((a, b) => Number(b.open ?? false) - Number(a.open ?? false));
}

function addressesFor(context: WatchContext, task: FailedTask): string[] {
  if (task.starter?.address !== undefined) return [task.starter.address];
  const known = knownStarters(context, task).slice(0, MAX_LAUNCHERS_PER_TASK);
  return known.map(({ address }) => address);
}

/** Without a trail, no event has reported a launcher's change since the last scheduled scan. */
export async function readStarters(
  context: WatchContext,
  reading: LauncherReading,
  tasks: readonly FailedTask[],
): Promise<void> {
  const { aws, config, state } = context;
  const stopAt = timeAfterShare(aws, SHARE_OF_TIME);
  await concurrently(watchedKinds(config.settings, aws.scope.region), async (kind: LauncherKind) => {
    const started = tasks.filter(({ starter }) => starter?.kind === kind);
    if (started.length === 0) return;
    // Its tasks name none, and the listing shows which are new or modified.
    if (KINDS[kind].tasks.isGuess) return readKind(context, kind, { reading, versions: state.versions, stopAt });
    const addresses = unique(started.flatMap((task) => addressesFor(context, task)));
    const resources = addresses.slice(0, MAX_READS_PER_KIND).map((address) => ({ address }));
    return reading.read(kind, resources, stopAt);
  });
}

/** One that the task names by its address may have been moved on, or rolled back, since it started the task. */
function runsRevision({ family, revision }: KnownStarter, task: FailedTask): boolean {
  if (family === undefined || task.starter?.address !== undefined) return true;
  return family === task.family && (revision ?? task.revision) === task.revision;
}

function usesCluster({ seen }: LauncherMemory, task: FailedTask): boolean {
  const cluster = seen.settings?.cluster;
  return !cluster || !('value' in cluster) || cluster.value === nameInArn(task.cluster);
}

function openZeros({ conditions }: LauncherRow): Suspect['zeros'] {
  const open = conditions.filter(({ state }) => state === 'firing').map(({ finding }) => finding);
  return open.filter(({ rule }) => rule.startsWith('override-zero-')).sort(worstFirst);
}

/** From the stored rows, which the scan has brought up to date. */
export async function loadSuspects(context: WatchContext, task: FailedTask): Promise<Suspect[]> {
  const candidates = knownStarters(context, task).filter((launcher) => runsRevision(launcher, task));
  const suspects: Suspect[] = [];
  for (const { key } of candidates.slice(0, MAX_LAUNCHERS_PER_TASK)) {
    const row = await context.state.load(key);
    if (row?.type !== 'launcher') continue;
    const memory = memoryIn(context, row);
    if (!memory || !usesCluster(memory, task)) continue;
    suspects.push({ launcher: memory.seen, edits: pastEdits(memory), zeros: openZeros(row) });
  }
  return suspects;
}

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
