// Gives each stopped task to the launcher that started it. A Pipe's or a state machine's task names none, so several may fit.
import { literalName } from '../definition/analysis/facts';
import type { ReadLauncher } from '../kinds/shared/kind';
import { type Launcher, launcherId, launchersByFamily } from '../launcher/launcher';
import { settingsOf } from '../launcher/settings';
import { nameInArn } from '../util/arn';
import { groupBy, remember } from '../util/collections';
import { stableJson } from '../util/json';
import { fitsStarter } from './starter';
import { overriddenIn, type StoppedTask } from './stopped-task';

const MAX_ALIKE = 20;

export interface AssignedTask {
  readonly task: StoppedTask;
  /** The other launchers that fit it just as well. */
  readonly alike: readonly Launcher[];
  /** Of launchers that fit equally, all count a success, and only one a failure, so that one cause is one finding. */
  readonly countsFailure: boolean;
}

/** Its name, if the launcher gives one. */
export function clusterOf({ values }: Launcher): string | undefined {
  const cluster = literalName(values?.get('cluster')?.value);
  return cluster && nameInArn(cluster);
}

/** A launcher may have been edited since it started the task, so a difference only makes it less likely. */
function likeness(launcher: Launcher, task: StoppedTask): number {
  const pin = launcher.reference?.revision ?? task.revision;
  const own = overriddenIn([...settingsOf(launcher)].map(([path, { value }]) => [path, value]));
  const shared = [...own].filter(([path, hash]) => task.overridden.get(path) === hash);
  const traits = [pin === task.revision, launcher.enabled];
  // Either trait outweighs any number of overrides.
  return traits.filter(Boolean).length + shared.length / (shared.length + 1);
}

const hasZeroMemory = ({ overrides }: Launcher): boolean => overrides.containers.some(({ memory }) => memory === 0);

/** Those that fit best. One with a fault that makes tasks fail comes first. */
function startersOf(task: StoppedTask, ofFamily: readonly ReadLauncher[]): Launcher[] {
  const { starter } = task;
  if (!starter) return [];
  const fitting = ofFamily
    .filter(({ address, launcher }) => fitsStarter(starter, { kind: launcher.kind, address }))
    .map(({ launcher }) => launcher)
    .filter((launcher) => (clusterOf(launcher) ?? task.cluster) === task.cluster);
  if (fitting.length <= 1) return fitting;

  const byLikeness = groupBy(fitting, (launcher) => likeness(launcher, task));
  const best = byLikeness.get(Math.max(...byLikeness.keys())) ?? [];
  return best.toSorted((a, b) => Number(hasZeroMemory(b)) - Number(hasZeroMemory(a))).slice(0, MAX_ALIKE);
}

/** By launcher id. A task that none of the launchers started is left out. */
export function assignTasks(
  tasks: readonly StoppedTask[],
  reads: readonly ReadLauncher[],
): Map<string, AssignedTask[]> {
  const assigned = new Map<string, AssignedTask[]>();
  if (tasks.length === 0) return assigned;

  const readOf = new Map(reads.map((read) => [read.launcher, read]));
  const byFamily = launchersByFamily([...readOf.keys()]);
  const startersByOrigin = new Map<string, Launcher[]>();
  for (const task of tasks) {
    const { family, revision, cluster, starter, overridden } = task;
    const origin = stableJson([family, revision, cluster, starter, [...overridden]]);
    const starters = remember(startersByOrigin, origin, () =>
      startersOf(
        task,
        (byFamily.get(family) ?? []).flatMap((launcher) => readOf.get(launcher) ?? []),
      ),
    );
    for (const launcher of starters) {
      const alike = starters.filter((other) => other !== launcher);
      remember(assigned, launcherId(launcher), () => []).push({ task, alike, countsFailure: launcher === starters[0] });
    }
  }
  return assigned;
}
