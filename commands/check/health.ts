// How the launchers in saved AWS output were doing. A file does not say when it was saved, so "now" is the latest time in it.
import type { LaunchInFamily } from '../../core/engine/snapshot';
import type { Unjudged } from '../../core/findings/report';
import type { ReadLauncher } from '../../core/kinds/shared/kind';
import { type Launch, type Launcher, launcherId } from '../../core/launcher/launcher';
import { isShort, runsItsCount } from '../../core/launcher/service-state';
import { factsOfRevision, type Revision, revisionName } from '../../core/revision/revision';
import { obstacleInWords } from '../../core/rules/service-degraded';
import type { Config } from '../../core/settings/config';
import { type AssignedTask, assignTasks } from '../../core/task/assign';
import { backgroundOf, inquiryInto } from '../../core/task/background';
import { degradationOf, failingRevision } from '../../core/task/outage';
import { type EndedTask, type Health, healthAfter } from '../../core/task/runs';
import { endingOf, type StoppedTask } from '../../core/task/stopped-task';
import { arnIn, referenceName, sameScope, scopeName } from '../../core/util/arn';
import { groupBy } from '../../core/util/collections';
import { latest, timestamp } from '../../core/util/time';
import { plural, shortList } from '../../core/util/words';
import type { Contents, FileTask } from '../../iac/model/contents';
import type { CheckResult } from './result';

interface SavedLaunch {
  readonly launch: LaunchInFamily;
  readonly describedAt?: number;
}

type SavedTask = FileTask & { readonly stopped: StoppedTask };

export interface SavedHealth extends Pick<CheckResult, 'unjudged' | 'notes'> {
  readonly healthOf: ReadonlyMap<Launcher, Health>;
}

const MAX_SERVICES_NAMED = 5;

/** `list-targets-by-rule` does not print the rule's name. */
const isNameless = ({ name, file = '' }: Launcher): boolean => name === `in ${file}`;

/** A task names its launcher by an ARN, or by the end of one. An old service's ARN lacks its cluster. */
function asRead(launcher: Launcher): ReadLauncher {
  const { scope, state, name, resource } = launcher;
  if (scope && state) return { launcher, address: arnIn(scope, 'ecs', `service/${state.cluster}/${name}`) };
  return { launcher, address: scope ? resource : `/${name}` };
}

/** By launcher id. */
function assignSaved(tasks: readonly SavedTask[], launchers: readonly Launcher[]): Map<string, AssignedTask[]> {
  const all = [...groupBy(tasks, ({ scope }) => scope && scopeName(scope)).values()].flatMap((inScope) => {
    const [{ scope }] = inScope;
    const reads = launchers.filter((one) => !one.scope || !scope || sameScope(one.scope, scope)).map(asRead);
    const stopped = inScope.map((task) => task.stopped);
    const byName = assignTasks(stopped, reads);

    const taken = new Set([...byName.values()].flat().map(({ task }) => task));
    const unnamed = stopped
      .filter((task) => !taken.has(task))
      .map((task) => ({ ...task, starter: task.starter && { kind: task.starter.kind } }));
    return [
      ...byName,
      ...assignTasks(
        unnamed,
        reads.filter(({ launcher }) => isNameless(launcher)),
      ),
    ];
  });
  return new Map([...groupBy(all, ([id]) => id)].map(([id, parts]) => [id, parts.flatMap(([, own]) => own)]));
}

/** Its family's registered revisions among the files, oldest first. */
function revisionsOf({ aroundRollback = [] }: LaunchInFamily): Revision[] {
  return aroundRollback.filter(({ number }) => number !== undefined);
}

/** A task is left out if only its definition could say whether it failed, and that is not among the files. */
function endedTasks(launch: LaunchInFamily, tasks: readonly AssignedTask[]): EndedTask[] {
  const revisions = new Map(revisionsOf(launch).map((revision) => [revisionName(revision), revision]));
  return tasks.flatMap((assigned) => {
    const { task } = assigned;
    const revision = revisions.get(referenceName(task));
    const isInDoubt = !revision && !task.ending && task.exits.some(({ exitCode }) => exitCode === 0);
    return isInDoubt ? [] : [{ ...assigned, ending: endingOf(task, revision && factsOfRevision(revision)) }];
  });
}

const lastStopOf = (ended: readonly EndedTask[]): number =>
  ended.reduce((last, { task }) => Math.max(last, task.stoppedAt), 0);

function serviceHealth({ launch, describedAt }: SavedLaunch, ended: readonly EndedTask[]): Health {
  const now = describedAt ?? launch.launcher.state?.lastActivityAt ?? 0;
  const known = { launch, open: [], stops: [], now };
  // The files may hold few of its tasks or none, and that must not hide the failures that ECS counts.
  const isCountedByEcs = failingRevision(healthAfter({ ...known, coverage: 'denied' }, [])) !== undefined;
  const health = healthAfter({ ...known, coverage: isCountedByEcs ? 'denied' : 'listed' }, ended);

  // Tasks that were saved later do not show that its count stayed short.
  const runs = degradationOf(health) ? health.runs : { ...health.runs, short: undefined, stalled: undefined };
  return { ...health, runs, now: Math.max(now, lastStopOf(ended)) };
}

/** Undefined if the job has moved on from the revision that failed last. */
function jobHealth(launch: LaunchInFamily, ended: readonly EndedTask[], isWhole: boolean): Health | undefined {
  const { launcher, target, newest = 0 } = launch;
  // Its tasks may show a later revision than any among the files.
  const number =
    launcher.reference?.revision ?? ended.reduce((last, { task }) => Math.max(last, task.revision), newest);
  const current = referenceName({ family: launcher.reference?.family ?? '', revision: number });
  const isAtHand = target.state === 'found' && target.name === current;

  const own: Launch = isAtHand ? launch : { launcher, target: { state: 'unresolvable' } };
  const coverage = isWhole ? 'listed' : 'failed';
  const health = healthAfter({ launch: own, open: [], stops: [], coverage, now: lastStopOf(ended) }, ended);
  return health.runs.failures[0]?.revision === current ? health : undefined;
}

/** Explains a failing revision by the revisions among the files. */
function withBackground(health: Health, revisions: readonly Revision[], config: Config): Health {
  const failing = failingRevision(health);
  const place = revisions.findIndex((one) => revisionName(one) === failing?.revision);
  const revision = revisions[place];
  if (!failing || !revision) return health;

  const inquiry = inquiryInto(health, failing, [], config.diffVersion);
  const pairs = revisions
    .slice(0, place + 1)
    .map((after, index) => ({ before: revisions[index - 1], after }))
    .filter(({ after }) => (after.registeredAt ?? Infinity) > inquiry.from)
    .reverse();
  const background = backgroundOf(health, inquiry, { revision, pairs, isCutShort: false, others: revisions }, config);
  return { ...health, runs: { ...health.runs, background } };
}

const showsOutage = (health: Health): boolean =>
  failingRevision(health)?.isEnough === true || degradationOf(health) !== undefined;

function unevaluatedTasks(tasks: readonly SavedTask[], reason: string): Unjudged[] {
  const alike = groupBy(tasks, ({ file, stopped }) => `${file} ${referenceName(stopped)}`);
  return [...alike.values()].map(([{ file, stopped }]) => {
    return { resource: `stopped tasks of ${referenceName(stopped)}`, file, reason };
  });
}

/** One description cannot always tell a scale-out from an outage, and must not pass over the second in silence. */
function doubtsAbout(health: readonly Health[]): Pick<SavedHealth, 'unjudged' | 'notes'> {
  const unjudged: Unjudged[] = [];
  const short: string[] = [];
  for (const { launch } of health.filter((one) => !showsOutage(one))) {
    const { name, resource, file = '', state, failure } = launch.launcher;
    if (!state || failure || runsItsCount(state)) continue;
    if (state.obstacle) {
      const reason = `it was short of tasks, as ${obstacleInWords(state.obstacle.type)}, but the file does not show that this lasted; drift-watch scan can tell`;
      unjudged.push({ resource, file, reason });
    } else if (isShort(state)) short.push(`${name} (${state.running} of ${state.wanted})`);
  }
  const note = `Fewer tasks ran than were wanted, perhaps only for the moment: ${shortList(short, MAX_SERVICES_NAMED)}.`;
  return { unjudged, notes: short.length > 0 ? [note] : [] };
}

function taskNotes(stopped: number, running: number): string[] {
  if (stopped + running === 0) return [];
  const skipped = running > 0 ? `, and skipped ${running} that had not stopped` : '';
  return [`Read ${plural(stopped, 'stopped task')}${skipped}.`];
}

function timeNotes(health: readonly Health[]): string[] {
  const last = latest(health.filter(showsOutage).map(({ now }) => now));
  if (!last) return [];
  const time = timestamp(new Date(last).toISOString());
  return [`The outages are as the files show them, up to ${time}. To see how things are now, run drift-watch scan.`];
}

/** `launches` are those of `contents.launchers`, in the same order. Plans, states and templates show no health. */
export function healthInFiles(contents: Contents, launches: readonly LaunchInFamily[], config: Config): SavedHealth {
  const { launchers, tasks = [] } = contents;
  const saved = launches.flatMap((launch, index): SavedLaunch[] =>
    launch.launcher.declaration ? [] : [{ launch, describedAt: launchers[index]?.describedAt }],
  );
  const stopped = tasks.filter((task): task is SavedTask => task.stopped !== undefined);
  const watched = stopped.filter((task) => config.watches(task.stopped.family));
  const tasksOf = assignSaved(
    watched,
    saved.map(({ launch }) => launch.launcher),
  );

  const healthOf = new Map<Launcher, Health>();
  const counted = new Set<string>();
  for (const one of saved) {
    const { launch } = one;
    const own = tasksOf.get(launcherId(launch.launcher)) ?? [];
    const ended = endedTasks(launch, own);
    for (const { task } of ended) counted.add(task.id);
    const isService = launch.launcher.kind === 'service';
    const health = isService ? serviceHealth(one, ended) : jobHealth(launch, ended, ended.length === own.length);
    if (health) healthOf.set(launch.launcher, withBackground(health, revisionsOf(launch), config));
  }

  const assigned = new Set([...tasksOf.values()].flat().map(({ task }) => task.id));
  const uncounted = groupBy(
    watched.filter((task) => !counted.has(task.stopped.id)),
    (task) => assigned.has(task.stopped.id),
  );
  const health = [...healthOf.values()];
  const doubts = doubtsAbout(health);

  return {
    healthOf,
    unjudged: [
      ...unevaluatedTasks(
        uncounted.get(false) ?? [],
        'they were not evaluated, as the files hold no saved output of a launcher that started them',
      ),
      ...unevaluatedTasks(
        uncounted.get(true) ?? [],
        'they were not evaluated, as only their task definition says which containers are essential, and it is not among the files',
      ),
      ...doubts.unjudged,
    ],
    notes: [...taskNotes(stopped.length, tasks.length - stopped.length), ...doubts.notes, ...timeNotes(health)],
  };
}
