// The stopped tasks that a scan of hints reads, and whether further failures are worth a scan.
import { timeAfterShare } from '../../../aws/client/scope-client';
import { concurrently } from '../../../aws/client/timing';
import type { LauncherReading } from '../../../aws/inventory/launcher-reading';
import { readKind } from '../../../aws/inventory/launcher-round';
import { familyRunBy, watchedKinds } from '../../../aws/inventory/survey';
import type { TaskQuery } from '../../../aws/tasks/task-reading';
import { familyNamedBy, type HintSubject, type TaskSubject } from '../../../core/events/hint';
import { KINDS } from '../../../core/kinds';
import { pathOf } from '../../../core/kinds/shared/kind';
import type { Launcher } from '../../../core/launcher/launcher';
import { runsItsCount } from '../../../core/launcher/service-state';
import { clusterOf } from '../../../core/task/assign';
import { isOutage } from '../../../core/task/outage';
import { FAILURE_WINDOW, failuresOf } from '../../../core/task/runs';
import { mayHaveFailed } from '../../../core/task/stopped-task';
import { nameInArn, parseReference } from '../../../core/util/arn';
import { groupBy } from '../../../core/util/collections';
import { launcherKey } from '../../state/keys';
import { PARKING_PERIOD } from '../../state/parked-hints';
import type { LauncherRow } from '../../state/rows';
import type { WatchContext } from '../shared/context';

/** A failed task does not wait while a thousand new Pipes are read. */
const TIME_FOR_NEW_LAUNCHERS = 3_000;

/** Reads the new stopped tasks of each family that a hint names, and into `reading` the launchers that started them. */
export async function readHintedTasks(
  context: WatchContext,
  reading: LauncherReading,
  subjects: readonly HintSubject[],
): Promise<void> {
  const { aws, config, state, tasks } = context;
  const byFamily = groupBy(
    subjects.filter((subject) => subject.type === 'task'),
    (subject) => `${subject.cluster} ${familyNamedBy(subject) ?? ''}`,
  );
  const queries = [...byFamily.values()].map((alike) => ({
    cluster: nameInArn(alike[0].cluster),
    family: familyNamedBy(alike[0]),
    named: alike.map(({ task }) => task),
  }));
  await tasks.reading.read(queries, aws.deadline);

  // Without a trail, no event has told of a new Pipe. Its tasks name none, and the listing shows which are new or modified.
  const guessed = watchedKinds(config.settings, aws.scope.region).filter(
    (kind) =>
      KINDS[kind].tasks.isGuess &&
      tasks.reading.tasks.some((task) => task.starter?.kind === kind && mayHaveFailed(task)),
  );
  const stopAt = Math.min(timeAfterShare(aws, 0.3), aws.clock.now() + TIME_FOR_NEW_LAUNCHERS);
  await concurrently(guessed, (kind) => readKind(context, kind, { reading, versions: state.versions, stopAt }));
  await tasks.assign(reading, () => false);
}

function isTroubled({ state }: WatchContext, launcher: Launcher): boolean {
  if (state.summaries.get(launcherKey(launcher))?.hasOutage) return true;
  return launcher.kind === 'service' && (launcher.failure !== undefined || !runsItsCount(launcher.state));
}

/** Lists the tasks of each launcher that was read and is not well. They say why, and whether an outage is over. */
export async function readTasksOfTroubled(context: WatchContext, reading: LauncherReading): Promise<void> {
  const { aws, config, tasks } = context;
  const queries = new Map<string, TaskQuery>();
  for (const { launcher } of reading.all) {
    const family = familyRunBy(launcher, aws.scope);
    const cluster = launcher.state?.cluster ?? clusterOf(launcher);
    if (family === undefined || cluster === undefined || !config.watches(family)) continue;
    const isListed = tasks.reading.coverageOf(cluster, family) !== 'skipped';
    if (!isListed && isTroubled(context, launcher)) queries.set(`${cluster}/${family}`, { cluster, family });
  }
  if (queries.size === 0) return;
  await tasks.reading.read([...queries.values()], aws.deadline);
  await tasks.assign(reading, () => false);
}

/** ECS does not show its end yet, or the launcher or the definition of one of its family's tasks was not found. */
export function isUncounted({ tasks }: WatchContext, subject: TaskSubject): boolean {
  const family = familyNamedBy(subject);
  if (tasks.reading.unread.has(nameInArn(subject.task))) return true;
  return tasks.leftOver.some((task) => task.family === family && mayHaveFailed(task));
}

/** With more launchers than this, loading their rows would cost more than parking saves. */
const MAX_ROWS = 100;

/** The rows of the launchers that may start tasks like this one. Undefined if there are too many. */
async function possibleStarters({ state }: WatchContext, subject: TaskSubject): Promise<LauncherRow[] | undefined> {
  const { family, revision } = parseReference(subject.definition) ?? {};
  const keys: string[] = [];
  for (const [key, { launcher }] of state.summaries) {
    if (!launcher || launcher.family !== family || launcher.kind !== (subject.kind ?? launcher.kind)) continue;
    const isElsewhere = launcher.kind === 'service' && pathOf(launcher.address)[0] !== nameInArn(subject.cluster);
    if (!isElsewhere) keys.push(key);
  }
  if (keys.length > MAX_ROWS) return undefined;

  const rows = await Promise.all(keys.map((key) => state.loadAs('launcher', key)));
  // A task set may run another revision than its service names.
  const runsIt = (row: LauncherRow): boolean =>
    (row.revision ?? revision) === revision ||
    (row.runs !== undefined && failuresOf(row.runs, nameInArn(subject.definition)).length > 0);
  return rows.filter((row) => row !== undefined).filter(runsIt);
}

function isOpenFor({ definition }: TaskSubject, { kind, conditions }: LauncherRow): boolean {
  return conditions.some(({ state, finding }) => {
    if (state !== 'firing' || !isOutage(finding)) return false;
    if (finding.rule === 'revision-failing') return finding.resource === definition;
    return kind === 'service' && finding.severity === 'critical';
  });
}

/** Whether no further failure like this one can open a finding while its hint is parked. */
export async function isSettled(context: WatchContext, subject: TaskSubject): Promise<boolean> {
  const { config, now } = context;
  if (config.isOff('revision-failing')) return true;
  const rows = await possibleStarters(context, subject);
  if (!rows) return false;

  const failing = rows.filter((row) => isOpenFor(subject, row));
  const namedWithThem = new Set(failing.flatMap(({ runs }) => runs?.alike ?? []).map(({ resource }) => resource));
  const hasSucceededLately = ({ runs }: LauncherRow): boolean =>
    now + PARKING_PERIOD < (runs?.lastSuccess?.stoppedAt ?? -Infinity) + FAILURE_WINDOW;
  return rows.every(
    (row) =>
      failing.includes(row) ||
      namedWithThem.has(row.address) ||
      row.memory?.seen.enabled === false ||
      (!subject.failedToStart && hasSucceededLately(row)),
  );
}
