// Finds when ECS last made a task for any of some launchers.
import type { LauncherSnapshot } from '../../core/launcher/change';
import { readPages, readResource } from '../../core/reads/reader';
import { launchCluster } from '../../core/task/refusal';
import type { TaskCoverage } from '../../core/task/runs';
import { fitsStarter } from '../../core/task/starter';
import { readStoppedTask, type StoppedTask } from '../../core/task/stopped-task';
import { groupBy, unique } from '../../core/util/collections';
import { asObjects, asTexts } from '../../core/util/json';
import { latest } from '../../core/util/time';
import type { ScanContext } from '../client/scope-client';
import { type TaskQuery, type TaskReading, tasksIn } from './task-reading';

/** With more families in one cluster, it is cheaper to list all its tasks. */
const MAX_FAMILY_QUERIES = 5;

export interface Starts {
  readonly lastStartAt?: number;
  /** No read failed. */
  readonly areKnown: boolean;
}

function queriesFor(launchers: readonly LauncherSnapshot[]): TaskQuery[] {
  return [...groupBy(launchers, launchCluster)].flatMap(([cluster, inCluster]) => {
    if (cluster === undefined) return [];
    const families = unique(inCluster.map(({ reference }) => reference?.family));
    if (families.length > MAX_FAMILY_QUERIES || families.includes(undefined)) return [{ cluster }];
    return families.map((family) => ({ cluster, family }));
  });
}

function mayHaveStarted(launcher: LauncherSnapshot, { starter, family, cluster }: StoppedTask): boolean {
  if (!starter || !fitsStarter(starter, { kind: launcher.kind, address: launcher.resource })) return false;
  return (launcher.reference?.family ?? family) === family && (launchCluster(launcher) ?? cluster) === cluster;
}

export function latestStartIn(
  tasks: readonly StoppedTask[],
  launchers: readonly LauncherSnapshot[],
): number | undefined {
  const own = tasks.filter((task) => launchers.some((launcher) => mayHaveStarted(launcher, task)));
  return latest(own.map(({ createdAt }) => createdAt));
}

/** A page at a time, with those that are still starting. */
async function* runningTasks({ aws }: ScanContext, query: TaskQuery): AsyncIterable<StoppedTask[]> {
  for await (const { items } of readPages(aws, tasksIn(query, 'RUNNING'))) {
    if (items.length === 0) continue;
    const input = { cluster: query.cluster, tasks: asTexts(items) };
    const answer = await readResource(aws, 'ecs:DescribeTasks', input, 'tasks');
    yield asObjects(answer?.tasks).flatMap((task) => readStoppedTask(task, 0, aws.scope) ?? []);
  }
}

/**
 * Reads their running tasks, and into `stopped` those that it has not listed. It stops at the first start after `enough`.
 * The running ones come first, so that a task which stops in between is not missed.
 */
export async function readStarts(
  context: ScanContext,
  stopped: TaskReading,
  launchers: readonly LauncherSnapshot[],
  enough: number,
): Promise<Starts> {
  const { aws, failures } = context;
  const queries = queriesFor(launchers);
  let lastStartAt: number | undefined;
  let areKnown = launchers.every((launcher) => launchCluster(launcher) !== undefined);
  for (const query of queries) {
    try {
      for await (const page of runningTasks(context, query)) {
        lastStartAt = latest([lastStartAt, latestStartIn(page, launchers)]);
        if ((lastStartAt ?? 0) > enough) return { lastStartAt, areKnown: true };
      }
    } catch (error) {
      failures.add('tasks', error, query.cluster);
      areKnown = false;
    }
  }

  const coverageOf = ({ cluster, family }: TaskQuery): TaskCoverage => stopped.coverageOf(cluster, family);
  await stopped.read(
    queries.filter((query) => coverageOf(query) === 'skipped'),
    aws.deadline,
  );
  return {
    lastStartAt: latest([lastStartAt, latestStartIn(stopped.tasks, launchers)]),
    areKnown: areKnown && queries.every((query) => coverageOf(query) === 'listed'),
  };
}
