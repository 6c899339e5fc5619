import { eachFailedTask } from '../engine/checks';
import type { Rule } from '../engine/rule';
import type { FailedTaskDraft, FailedTaskInput, Need } from '../engine/snapshot';
import { type Line, tagged } from '../findings/draft';
import { revisionName } from '../revision/revision';
import type { FailedTask, FailureType, TaskFailure } from '../task/failed-task';
import { nameInArn } from '../util/arn';
import { asObjects } from '../util/json';
import { contextLines, explainFailure } from './shared/failure-explanation';

export const STOPPED_TASKS: Need = { noun: 'stopped tasks', actions: ['ecs:DescribeTasks'] };

export const revisionFailing: Rule<'revision-failing'> = {
  id: 'revision-failing',
  kind: 'event',
  severity: 'critical',
  exceptions: 'info when neither the revision nor its launcher changed in the last 24 hours',
  meaning:
    'A task fails to start or runs out of memory. The alert starts with the likeliest cause among the changes of the last 24 hours: lowered memory, a new image for a failed pull, changed secrets or roles for a failed initialisation, or an override of zero in a launcher that may have started the task. A revision identical in meaning to the one before it does not count as a change, nor does switching a launcher on or scaling it. One alert is sent for each revision. If that alert was info, one more is sent if the launcher then changes. Finished jobs, other exits, Spot interruptions and normal stops are not reported. Only the deployed watch reports this, and only where it receives events.',
  why: 'ECS reports that a task stopped, but not what changed just before. A job that a Pipe or schedule started is lost silently.',
  howToFix:
    "Undo the change that the alert names, in the code that made it. The alert leaves out ECS's own reason, which may quote a secret, and gives a command that shows it. Run that soon: ECS keeps a stopped task for about an hour.",
  needs: [STOPPED_TASKS],
  check: eachFailedTask((input) => (diedOfSomethingElse(input) ? [] : [failureDraft(input)])),
};

const SYMPTOMS: Readonly<Record<FailureType, string>> = {
  memory: 'runs out of memory',
  pull: 'cannot pull its image',
  initialisation: 'fails to start',
  container: 'fails to start',
  start: 'fails to start',
};

/** A container that is not essential does not end its task, which may be a job that finished. */
function diedOfSomethingElse({ task: { failure }, past }: FailedTaskInput): boolean {
  if (failure.type !== 'memory' || failure.containers.length === 0) return false;
  const defined = asObjects(past.revision.body.containerDefinitions);
  // One that others wait for keeps the task from starting.
  const awaited = defined.flatMap(({ dependsOn }) => asObjects(dependsOn)).map(({ containerName }) => containerName);
  const optional = defined.filter(({ name, essential }) => essential === false && !awaited.includes(name));
  return failure.containers.every((killed) => optional.some(({ name }) => name === killed));
}

function errorLines({ type, error, containers }: TaskFailure): Line[] {
  if (error === undefined) return [];
  const names = containers.map((name) => `"${name}"`).join(', ');
  if (names === '') return [tagged(`ECS stopped the task with ${error}.`, error)];
  const noun = containers.length === 1 ? 'container' : 'containers';
  return [tagged(`ECS ${type === 'memory' ? 'killed' : 'stopped'} ${noun} ${names} with ${error}.`, error, containers)];
}

function reasonCommand({ task, cluster }: FailedTask, region: string | undefined): string {
  const command = `aws ecs describe-tasks --cluster ${nameInArn(cluster)} --tasks ${nameInArn(task)}`;
  return `ECS keeps its own reason for about an hour:\n${command}${region ? ` --region ${region}` : ''}`;
}

function failureDraft(input: FailedTaskInput): FailedTaskDraft {
  const { task, past, recent } = input;
  const name = revisionName(past.revision);
  const { remark, source, changes, evidence, fix } = explainFailure(input);
  const severity = recent.length > 0 ? 'critical' : 'info';
  return {
    severity,
    part: severity,
    title: `${name} ${SYMPTOMS[task.failure.type]}${remark.text}`,
    signature: [task.failure.type, ...remark.values],
    changes,
    evidence: [...errorLines(task.failure), ...evidence, ...contextLines(input, source)],
    fix: `${fix}\n${reasonCommand(task, past.revision.scope?.region)}`,
    by: source?.by,
    at: source?.at,
  };
}
