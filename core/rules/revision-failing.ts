import type { Result, Rule, RuleConfig } from '../engine/rule';
import type { Need } from '../engine/snapshot';
import { type About, type Draft, type Line, revisionSubject, tagged } from '../findings/draft';
import { launcherLabel } from '../kinds';
import { type Launcher, launcherId } from '../launcher/launcher';
import { countsSentence, runningInOthers, runsItsCount } from '../launcher/service-state';
import { asAffected } from '../launcher/usage';
import { causeOf, describeLack } from '../references';
import type { RecentChange } from '../task/background';
import { countedByEcs, type Failing, failingRevision, tellingFailures, typicalFailure } from '../task/outage';
import { failuresOf, type Health, MAX_FAILURES, openRevision } from '../task/runs';
import type { FailureType, TaskFailure } from '../task/stopped-task';
import { arnIn, parseReference, referenceName } from '../util/arn';
import { digest } from '../util/json';
import { duration, iso, timestamp } from '../util/time';
import { plural } from '../util/words';
import { explainFailure } from './shared/failure-explanation';

export const STOPPED_TASKS: Need = { noun: 'stopped tasks', actions: ['ecs:DescribeTasks', 'ecs:ListTasks'] };

export const revisionFailing: Rule<'revision-failing'> = {
  id: 'revision-failing',
  kind: 'condition',
  severity: 'critical',
  exceptions:
    "warning while a service's old tasks serve in full and ECS will roll back by itself, and still when that deployment then starts all its tasks",
  meaning:
    "A launcher's tasks keep failing: they cannot start, crash, run out of memory or fail a health check. For a service, that is three tasks in 30 minutes, and at least half its count. For any other launcher, it is the last two runs, with no success in the 30 minutes before the last. One failure is enough if a change of the last 24 hours fits it, or if a job cannot get its image, a secret or its log group. The finding names the likeliest change since it last worked.",
  why: 'ECS replaces a failed task for ever, and tells nobody. A job that a Pipe or schedule started is lost silently.',
  howToFix:
    "Go back with the command in the finding, or undo the change that it names. It leaves out ECS's own reason, which may quote a secret, and gives a command that shows it. Run that soon: ECS keeps a stopped task for about an hour.",
  needs: [STOPPED_TASKS],
  check: ({ health = [] }, config) => health.flatMap((one) => checkLauncher(one, config)),
};

interface Wording {
  /** Follows the revision's name. */
  readonly symptom: string;
  /** Follows "3 tasks". */
  readonly happened: string;
}

const WORDINGS: Readonly<Record<FailureType, Wording>> = {
  exit: { symptom: 'keeps crashing', happened: 'exited' },
  memory: { symptom: 'runs out of memory', happened: 'ran out of memory' },
  'load balancer check': { symptom: 'fails its health check', happened: "failed the load balancer's health check" },
  'health check': { symptom: 'fails its health check', happened: "failed a container's health check" },
  pull: { symptom: 'cannot pull its image', happened: 'could not pull an image' },
  secret: { symptom: 'cannot get its secrets', happened: 'could not get a secret' },
  logs: { symptom: 'cannot reach its log group', happened: 'could not reach a log group' },
  volume: { symptom: 'cannot mount a volume', happened: 'could not mount a volume' },
  initialisation: { symptom: 'fails to start', happened: 'failed to initialise' },
  container: { symptom: 'fails to start', happened: 'could not start a container' },
  start: { symptom: 'fails to start', happened: 'failed to start' },
  aws: { symptom: 'fails to start', happened: "failed to start for a fault or a lack of room on AWS's side" },
};

/** A service whose tasks fail in these ways often runs its count all the same. */
const FAILURES_AFTER_START: readonly FailureType[] = ['exit', 'memory', 'load balancer check', 'health check'];

/** `exited with code 1`, to follow a number of tasks. */
export function failureInWords({ type, exitCode }: TaskFailure): string {
  const { happened } = WORDINGS[type];
  return type === 'exit' && exitCode !== undefined ? `${happened} with code ${exitCode}` : happened;
}

function symptomOf({ type, exitCode }: TaskFailure, { kind }: Launcher): string {
  if (type !== 'exit') return WORDINGS[type].symptom;
  if (kind !== 'service') return 'keeps failing';
  return exitCode === 0 ? 'keeps exiting' : WORDINGS.exit.symptom;
}

/** Where no task could be read, ECS's events may still say how they fail. */
function failureByEcs({ state }: Launcher): TaskFailure {
  return { type: state?.obstacle?.type === 'unhealthy' ? 'health check' : 'start', containers: [] };
}

function serviceLines(health: Health, { failures, revision }: Failing, failure: TaskFailure): string[] {
  const { state, reference } = health.launch.launcher;
  const lines: string[] = [];
  const [last] = failures;
  if (last) {
    const alike = failures.filter((run) => run.failure.type === failure.type);
    const count = `${failures.length >= MAX_FAILURES ? 'At least ' : ''}${plural(alike.length, 'task')}`;
    const span = duration(health.now - (alike.at(-1) ?? last).stoppedAt);
    const others = failures.length - alike.length;
    const rest = others > 0 ? `, and ${others} more failed in other ways` : '';
    lines.push(`${count} ${failureInWords(failure)} in the last ${span.replace(/^1 /, '')}${rest}.`);
  } else if (countedByEcs(health) > 0) {
    lines.push(`ECS counts ${plural(countedByEcs(health), 'failed task')}. They could not be read.`);
  }

  const next = state?.hasTaskSets === false && reference ? referenceName(reference) : revision;
  if (next !== revision) lines.push(`The service has moved to ${next}, which is not yet healthy.`);
  return state ? [...lines, countsSentence(state)] : lines;
}

function jobLines({ launch, runs }: Health, { failures }: Failing, failure: TaskFailure): Line[] {
  const { lastSuccess, alike = [] } = runs;
  const label = launcherLabel(launch.launcher);
  const count = failures.length === 1 ? 'run' : `${failures.length} runs`;
  const areAlike = failures.every((run) => run.failure.type === failure.type);
  const outcome = areAlike ? failureInWords(failure) : `failed. One ${failureInWords(failure)}`;
  const lines: Line[] = [`The last ${count} of ${label} ${outcome}.`];
  if (lastSuccess) lines.push(`It last succeeded at ${timestamp(new Date(lastSuccess.stoppedAt).toISOString())}.`);
  if (alike.length > 0) lines.push(tagged('Its tasks do not say which of several launchers started them.', 'several'));
  return lines;
}

function errorLines({ type, error, containers, exitCode }: TaskFailure, { runs }: Health): Line[] {
  const names = containers.map((name) => `"${name}"`).join(', ');
  const which = `${containers.length === 1 ? 'container' : 'containers'} ${names}`;
  if (error === undefined) {
    if (names === '' || exitCode === undefined) return [];
    const isOnlyContainer = runs.background?.facts.containers.length === 1;
    if (type === 'exit' && isOnlyContainer) return [];
    const line =
      type === 'exit' ? `It was ${which} that exited.` : `Before that, ${which} exited with code ${exitCode}.`;
    return [tagged(line, containers, exitCode)];
  }
  if (names === '') return [tagged(`ECS stopped the task with ${error}.`, error)];
  return [tagged(`ECS ${type === 'memory' ? 'killed' : 'stopped'} ${which} with ${error}.`, error, containers)];
}

function willRollBack({ state }: Launcher): boolean {
  return state?.rollsBack === true && state.primary.rollout === 'IN_PROGRESS' && runningInOthers(state) >= state.wanted;
}

/** A deployment whose tasks could not start has got over that and runs its count. That is no reason to wake anyone now. */
function startsAfterAll(launcher: Launcher, { type }: TaskFailure): boolean {
  return launcher.kind === 'service' && !FAILURES_AFTER_START.includes(type) && runsItsCount(launcher.state);
}

const isOpenAsWarning = ({ open }: Health): boolean =>
  open.some(({ rule, severity }) => rule === 'revision-failing' && severity === 'warning');

const isOpenOnlyAsDegraded = (health: Health): boolean =>
  openRevision(health) === undefined && health.open.some(({ rule }) => rule === 'service-degraded');

function aboutFailing({ launch: { launcher }, runs }: Health, { revision }: Failing, source?: RecentChange): About {
  const { scope, file } = launcher;
  const { family = revision, revision: number } = parseReference(revision) ?? {};
  const first = runs.background?.revision === revision ? runs.background.firstRevision : revision;
  return {
    id: `${first}/${launcherId(launcher)}`,
    scope,
    file,
    resource: scope ? arnIn(scope, 'ecs', `task-definition/${revision}`) : revision,
    subject: revisionSubject({ family, number }),
    family,
    by: source?.by,
    at: iso(source?.at),
    affected: [{ ...asAffected(launcher), revision: number ?? 'newest' }, ...(runs.alike ?? [])],
  };
}

/** Sets apart the findings of launchers that run one family, and not those of launchers that are named after theirs. */
function launcherMark({ name, targetId, state, reference }: Launcher): string {
  return digest([name.replaceAll(reference?.family ?? name, ''), targetId, state?.cluster], 6);
}

function checkLauncher(health: Health, config: RuleConfig): Result[] {
  const failing = failingRevision(health);
  if (!failing) return [];
  const { launcher } = health.launch;
  const isService = launcher.kind === 'service';

  const own = failuresOf(failing, failing.revision);
  const run = typicalFailure(failing.isEnough ? own : tellingFailures(own));
  const failure = run?.failure ?? failureByEcs(launcher);
  const hasStarted = startsAfterAll(launcher, failure);
  if (hasStarted && isOpenOnlyAsDegraded(health)) return [];
  const { remark, source, changes, omitted, evidence, fix, isEnough } = explainFailure(
    { health, failing, run, failure },
    config,
  );
  if (!failing.isEnough && !isEnough) return [];

  const { lack } = health.runs;
  const isUndoneByEcs = willRollBack(launcher);
  const counts = isService ? serviceLines(health, failing, failure) : jobLines(health, failing, failure);
  const draft: Draft = {
    severity: isUndoneByEcs || (hasStarted && isOpenAsWarning(health)) ? 'warning' : 'critical',
    title: `${failing.revision} ${lack ? 'cannot start' : symptomOf(failure, launcher)}${remark.text}`,
    phrasing: lack && {
      shortTitle: `${failing.revision} cannot start: its ${lack.needed.type} ${describeLack(lack).predicate}`,
    },
    cause: lack && causeOf(lack.needed),
    signature: [failure.type, failure.exitCode, launcherMark(launcher), ...remark.values],
    changes,
    omitted,
    evidence: [
      ...counts,
      ...(isUndoneByEcs ? ['ECS will roll it back by itself.'] : []),
      ...errorLines(failure, health),
      ...evidence,
    ],
    fix,
    outageOf: isService ? launcherId(launcher) : undefined,
  };
  return [{ about: aboutFailing(health, failing, source), draft }];
}
